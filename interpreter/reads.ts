import type { Value } from '../dsl/compiled-flow';
import { compare } from './compare';
import { asData, follow, isTruthy, itemsOf, partOf, ValueError } from './values';

/** All that the interpreter ever needs to know of a value. For a large one, an activity works it out. */
export const READS = {
  whole: (value: Value): Value => value,
  asData,
  itemsOf,
  follow: (value: Value, name: string, path: (string | number)[]): Value => follow(name, value, path),
  hasPart(value: Value, key: string | number): boolean {
    const data = asData(value);
    return typeof data === 'object' && partOf(data, key) !== undefined;
  },
  isTruthy,
  /** Null if it has no such field. */
  fieldHolds(value: Value, field: string): boolean | null {
    const part = partOf(value, field);
    return part === undefined ? null : isTruthy(part);
  },
  compare,
  hasNul: (text: string): boolean => text.includes('\0'),
};

export type ReadName = keyof typeof READS;

export interface ReadRequest {
  name: ReadName;
  args: Value[];
}

/** `fatal` is for a store that failed, and not the value. */
export type ReadResult = { value: Value } | { error: string; fatal?: boolean };

/** `args` hold no tokens. */
export function performRead({ name, args }: ReadRequest): ReadResult {
  try {
    return { value: (READS[name] as (...args: Value[]) => Value)(...args) };
  } catch (error) {
    if (error instanceof ValueError) return { error: error.message };
    throw error;
  }
}
