import { createHash } from 'node:crypto';
import { blocksOf, type Body } from './request';

/** Binds a thinking block to its own text and to all that the model had seen before message `index`. */
export function signatureOf(thinking: string, body: Body, index: number): string {
  return digest([thinking, prefixesOf(body)[index]]);
}

const prefixes = new WeakMap<Body, string[]>();

/** A chain, so that checking a long conversation takes linear time. */
function prefixesOf(body: Body): string[] {
  if (!prefixes.has(body)) {
    const chain = [digest([blocksOf(body.system), body.tools ?? []])];
    for (const { role, content } of body.messages)
      chain.push(digest([chain.at(-1), role, blocksOf(content)]));
    prefixes.set(body, chain);
  }
  return prefixes.get(body)!;
}

function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value, asTheModelSeesIt)).digest('base64');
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
