import { randomInt } from 'node:crypto';

// Without the letters and digits that are taken for each other.
const ALPHABET = '23456789abcdefghjkmnpqrstuvwxyz';

/** A name that needs no quotes in a shell. */
export function slug(name: string): string {
  const words = name
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? ['flow'];
  return [...words.join('-')].slice(0, 32).join('').replace(/-$/, '');
}

export function newRunId(flow: string): string {
  return `${slug(flow)}-${Array.from({ length: 6 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('')}`;
}
