import type { Value } from '../dsl/compiled-flow';

export function cut(text: string, length: number): string {
  // Half of a surrogate pair is not valid in a payload.
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function oneLine(text: string, length: number): string {
  return cut(
    text
      .slice(0, length * 4)
      .replace(/\s+/g, ' ')
      .trim(),
    length,
  );
}

/** The value itself if it is small, else the start of its text. */
export function preview(value: Value, length: number): Value {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length <= length ? value : cut(text, length);
}

/** Applies `change` to every string in a piece of JSON data. */
export function mapStrings<T>(data: T, change: (text: string) => unknown): T {
  const visit = (part: unknown): unknown => {
    if (typeof part === 'string') return change(part);
    if (Array.isArray(part)) return part.map(visit);
    if (typeof part !== 'object' || part === null) return part;
    return Object.fromEntries(Object.entries(part).map(([key, field]) => [key, visit(field)]));
  };
  return visit(data) as T;
}

/** What stands for a large value: its backslashes, kind, hash, size and start. */
export const LARGE_TOKEN = String.raw`\ufdd0(\\+)(text|data|binary):([0-9a-f]{64}):(\d+):([\w%.!~*'()-]*)\ufdd1`;

/** Replaces each key by its value in one pass, longest first, so that no replacement is read again. */
export function replacer(replacements: Map<string, string>): <T>(data: T) => T {
  if (replacements.size === 0) return (data) => data;
  const keys = [...replacements.keys()].sort((left, right) => right.length - left.length);
  const escaped = keys.map((key) => key.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  // A short key may well occur within a token, which has to stay whole.
  const pattern = new RegExp([LARGE_TOKEN, ...escaped].join('|'), 'g');
  return (data) => mapStrings(data, (text) => text.replace(pattern, (key) => replacements.get(key) ?? key));
}

export const HIDDEN = '[secret]';

export function hiding(secrets: string[]): <T>(data: T) => T {
  return replacer(new Map(secrets.map((secret) => [secret, HIDDEN])));
}

/** A shorter line of a secret, such as a bracket, tells nothing and occurs everywhere. */
const SHORTEST_SECRET_LINE = 4;

/** For the secrets of several lines. A diff puts a sign before each line, so they are not found whole there. */
export function hidingLines(secrets: string[]): <T>(data: T) => T {
  const lines = secrets.flatMap((secret) => (secret.includes('\n') ? secret.split('\n') : []));
  return hiding(lines.map((line) => line.trim()).filter((line) => line.length >= SHORTEST_SECRET_LINE));
}

/** For a text that was cut, and so may end in half of a secret. */
export function wholeLinesOf(text: string): string {
  return text.slice(0, text.lastIndexOf('\n') + 1);
}
