import { Hono } from 'hono';
import { z } from 'zod';
import type { Tenuto } from '../../../index';
import { queryOf } from '../input';

const querySchema = z.object({
  days: z.coerce.number().optional(),
  since: z.string().optional(),
  until: z.string().optional(),
});

export function costRoutes(tenuto: Tenuto): Hono {
  return new Hono().get('/', async (c) => c.json(await tenuto.cost(queryOf(c, querySchema))));
}
