import type { Context } from 'hono';
import type { z } from 'zod';
import { UsageError } from '../../index';

export async function bodyOf<T>({ req }: Context, schema: z.ZodType<T>): Promise<T> {
  const body: unknown = await req.json().catch(() => {
    throw new UsageError('the body of the request is not JSON');
  });
  return checked(body, schema);
}

export function queryOf<T>({ req }: Context, schema: z.ZodType<T>): T {
  return checked(req.query(), schema);
}

function checked<T>(given: unknown, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  throw new UsageError(error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; '));
}
