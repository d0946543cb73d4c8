import type { VariableReference } from '../compiled-flow';

/** Letters of any script, digits, `_`, and `-` unless it starts an arrow. */
export const NAME = String.raw`(?:[\p{L}\p{M}\p{N}_]|-(?!>)){1,1000}`;
export const PATH = String.raw`(?:\.${NAME}|\[\d{1,9}\]){0,100}`;
export const END_OF_NAME = `(?!${NAME})`;

const WHOLE_NAME = new RegExp(`^${NAME}$`, 'u');
const EVERY_NAME = new RegExp(NAME, 'gu');

export function isName(text: string): boolean {
  return WHOLE_NAME.test(text);
}

export function namesIn(text: string): string[] {
  return text.match(EVERY_NAME) ?? [];
}

/** `.items[0]` is `['items', 0]`. */
export function parsePath(text: string): VariableReference['path'] {
  const parts = text.match(/\[\d+\]|[^.[]+/g) ?? [];
  return parts.map((part) => (part.startsWith('[') ? Number(part.slice(1, -1)) : part));
}

/** A pattern that matches only where a scanner stands, in any letter case. */
export function sticky(pattern: string): RegExp {
  return new RegExp(pattern, 'iuy');
}
