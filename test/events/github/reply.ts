import type { IncomingHttpHeaders } from 'node:http';

/** What GitHub sends or gets. The code under test parses it, so a test need not. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

export interface Call {
  params: Record<string, string>;
  query: Record<string, string>;
  body: Json;
  /** Whose token it came with. */
  login: string;
  headers: IncomingHttpHeaders;
}

export type Handler = (call: Call) => unknown;

export class Reply {
  constructor(
    readonly status: number,
    readonly body?: unknown,
    readonly headers: Record<string, string> = {},
  ) {}
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** More fields of the body, such as `errors`. */
    readonly more: object = {},
  ) {
    super(message);
  }
}

/** Applies `since`, `sort` and `direction` to items that are given oldest first. */
export function listed<T extends { created_at: string; updated_at: string }>(
  items: T[],
  query: Call['query'],
  usualDirection: 'asc' | 'desc',
) {
  const field = query.sort === 'updated' ? 'updated_at' : 'created_at';
  const sorted = items
    .filter(({ updated_at }) => !query.since || Date.parse(updated_at) >= Date.parse(query.since))
    .sort((a, b) => a[field].localeCompare(b[field]));
  return (query.direction ?? usualDirection) === 'desc' ? sorted.reverse() : sorted;
}

export function checkedBody(body: unknown) {
  if (typeof body !== 'string' || !body.trim()) throw new Refusal(422, 'Body cannot be blank');
  if ([...body].length > 65_536) throw new Refusal(422, 'Body is too long (maximum is 65536 characters)');
  return body;
}
