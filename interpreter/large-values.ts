import type { Value } from '../dsl/compiled-flow';
import { LARGE_TOKEN, mapStrings } from '../protocol/text';

// A large value lies in the blob store, and a token stands for it. Like a sealed secret, the token passes through
// templates as text, and an activity puts the value back.

/** Anything longer goes by reference. */
export const LARGE_CHARS = 16 * 1024;
const PREVIEW_CHARS = 1000;

export interface LargeValue {
  /** `data` is a list or an object, stored as JSON. `binary` is output that is not UTF-8, and is not stored. */
  kind: 'text' | 'data' | 'binary';
  hash: string;
  bytes: number;
  preview: string;
}

/** Unicode sets these two aside for a program's own use. */
const OPEN = '\ufdd0';
const CLOSE = '\ufdd1';
const TOKEN = new RegExp(LARGE_TOKEN, 'g');
const QUOTED_DATA = /"\ufdd0\\\\data:([^\ufdd1"\\]*)\ufdd1"/g;

/** Its backslash doubles each time that it is written into JSON, which tells how often to escape the value. */
export function tokenFor({ kind, hash, bytes, preview }: LargeValue): string {
  const start = encodeURIComponent(preview.slice(0, PREVIEW_CHARS).toWellFormed());
  return `${OPEN}\\${kind}:${hash}:${bytes}:${start}${CLOSE}`;
}

export function hasToken(value: Value): boolean {
  if (typeof value === 'string') return value.includes(OPEN);
  return typeof value === 'object' && value !== null && Object.entries(value).flat().some(hasToken);
}

export function standsForData(value: Value): boolean {
  return typeof value === 'string' && value.startsWith(`${OPEN}\\data:`);
}

export function isBinary(value: Value): boolean {
  return typeof value === 'string' && value.startsWith(`${OPEN}\\binary:`);
}

/** A value's text or JSON, in which each token for data has become one for that data's JSON. */
export function textWithTokens(value: Value): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (standsForData(value)) return text.replace('data', 'text');
  return typeof value === 'string' ? text : text.replace(QUOTED_DATA, `${OPEN}\\text:$1${CLOSE}`);
}

export function tokensIn(text: string): LargeValue[] {
  return text.includes(OPEN) ? [...text.matchAll(TOKEN)].map(parse) : [];
}

/** Replaces each token by its text, in one pass, so that no value is read for tokens of its own. */
export function replaceTokens(text: string, textOf: (large: LargeValue) => string | undefined): string {
  if (!text.includes(OPEN)) return text;
  return text.replace(TOKEN, (...match: string[]) => {
    let replacement = textOf(parse(match));
    if (replacement === undefined) return match[0] ?? '';
    for (let slashes = match[1]?.length ?? 1; slashes > 1; slashes /= 2)
      replacement = JSON.stringify(replacement).slice(1, -1);
    return replacement;
  });
}

/** For people, where the blob store is out of reach. */
export function previewed<T>(data: T): T {
  return mapStrings(data, (text) => replaceTokens(text, (large) => binaryNote(large) ?? `${large.preview}…`));
}

export function binaryNote({ kind, bytes }: LargeValue): string | undefined {
  return kind === 'binary' ? `(${bytes} bytes that are not UTF-8 text)` : undefined;
}

/** It looks at no more of a value than it must. */
export function isLarge(value: Value): boolean {
  let left = LARGE_CHARS;
  const overflows = (part: Value): boolean => {
    left -= typeof part === 'string' ? part.length : 1;
    if (left < 0 || typeof part !== 'object' || part === null) return left < 0;
    return Array.isArray(part) ? part.some(overflows) : Object.entries(part).flat().some(overflows);
  };
  return overflows(value);
}

function parse([, , kind, hash = '', bytes, preview = '']: (string | undefined)[]): LargeValue {
  return {
    kind: kind as LargeValue['kind'],
    hash,
    bytes: Number(bytes),
    preview: decodeURIComponent(preview),
  };
}
