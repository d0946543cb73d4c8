import type { Value } from '../dsl/compiled-flow';
import { textWithTokens } from './large-values';

/** A run keeps about 2 KB in its worker's memory for each. */
const MAX_ITEMS = 1_000_000;

/** A value cannot be used as the flow asks. */
export class ValueError extends Error {}

export function isObject(value: Value | undefined): value is Record<string, Value> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asText(value: Value): string {
  return textWithTokens(value);
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** A whole number too large to hold exactly, such as a 64-bit id, is kept as text and not rounded. */
export function parseJson(text: string): Value | undefined {
  const exact = (token: string): string =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
  try {
    const value = JSON.parse(text) as Value;
    return /\d{16}/.test(text) ? (JSON.parse(text.replace(STRING_OR_NUMBER, exact)) as Value) : value;
  } catch {
    return undefined;
  }
}

/** Commands and parameters give text, which is read as JSON where the flow treats it as data. */
export function asData(value: Value): Value {
  const parsed = typeof value === 'string' ? parseJson(value) : undefined;
  return parsed === undefined ? value : parsed;
}

/** For an option whose number comes from a variable. */
export function asAmount(value: Value, option: string, least = 0): number {
  const data = asData(value);
  if (typeof data === 'number' && data >= least) return data;
  throw new ValueError(`\`${option}\` needs a number, ${least} or more, and got ${describe(value)}`);
}

export function isTruthy(value: Value): boolean {
  const data = asData(value);
  if (typeof data === 'string') return data.trim() !== '';
  return Array.isArray(data) ? data.length > 0 : Boolean(data);
}

/** The field or item, if the value has it. */
export function partOf(value: Value, key: string | number): Value | undefined {
  const data = asData(value);
  if (Array.isArray(data))
    return key === 'length' ? data.length : typeof key === 'number' ? data[key] : undefined;
  if (isObject(data) && Object.hasOwn(data, key)) return data[key];
  return key === 'length' && typeof value === 'string' ? [...value].length : undefined;
}

export function follow(name: string, value: Value, path: (string | number)[]): Value {
  let label = name;
  let current = value;
  for (const key of path) {
    const part = partOf(current, key);
    if (part === undefined) {
      const wanted = typeof key === 'number' ? `item ${key}` : `field \`${key}\``;
      throw new ValueError(`\`${label}\` has no ${wanted}: it is ${describe(current)}`);
    }
    label = labelOf(label, key);
    current = part;
  }
  return current;
}

export function labelOf(whole: string, key: string | number): string {
  return typeof key === 'number' ? `${whole}[${key}]` : `${whole}.${key}`;
}

/** The items of a JSON list, or the non-empty lines of a text. */
export function itemsOf(value: Value): Value[] {
  const items = listOrLines(value);
  if (items.length > MAX_ITEMS)
    throw new ValueError(`\`each\` takes at most ${MAX_ITEMS} items, and got ${items.length}`);
  return items;
}

function listOrLines(value: Value): Value[] {
  const data = asData(value);
  if (Array.isArray(data)) return data;
  const lines =
    typeof value === 'string' ? value.split(/\r?\n/).filter((line) => line.trim() !== '') : undefined;
  // One line that holds an object is an item, as in JSON Lines. The pieces of a longer object are not.
  if (!lines || (isObject(data) && lines.length > 1)) {
    throw new ValueError(`\`each\` needs a list or lines of text, and got ${describe(value)}`);
  }
  return lines;
}

export function describe(value: Value): string {
  const data = asData(value);
  if (Array.isArray(data)) return `a list of ${data.length}`;
  if (isObject(data)) {
    const fields = Object.keys(data).map((field) => `\`${field}\``);
    return fields.length > 0 ? `an object with ${fields.join(', ')}` : 'an empty object';
  }
  if (typeof data !== 'string') return String(data);
  return data === ''
    ? 'empty text'
    : `the text ${JSON.stringify(data.slice(0, 80))}${data.length > 80 ? '…' : ''}`;
}
