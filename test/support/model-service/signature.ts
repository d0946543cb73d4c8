import { createHash } from 'node:crypto';
import { blocksOf, type Body } from './request';

/** Binds a thinking block to its own text and to all that the model had seen before message `index`. */
export function signatureOf(thinking: string, body: Body, index: number): string {
  const earlier = body.messages.slice(0, index).map(({ role, content }) => [role, blocksOf(content)]);
  const seen = [thinking, blocksOf(body.system), body.tools ?? [], earlier];
  return createHash('sha256').update(JSON.stringify(seen, asTheModelSeesIt)).digest('base64');
}

/** Cache breakpoints, empty fields and the order of keys may change between turns. */
function asTheModelSeesIt(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key, field]) => key !== 'cache_control' && field !== null)
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  );
}
