import type { Value } from '../../dsl/compiled-flow';
import { hashOf } from '../journal/entry';
import { isObject } from '../values';

export interface Item {
  value: Value;
  index: number;
  /** What a resumed run knows it by, though the list may have changed around it. */
  key: string;
  /** What people know it by. */
  name: string;
}

/** An item is known by its `id`, or else by all of it. Equal ones are told apart by their order. */
export function keyed(values: Value[], names: string[]): Item[] {
  const seen = new Map<string, number>();
  return values.map((value, index) => {
    const hash = hashOf(isObject(value) ? (value.id ?? value) : value).slice(0, 16);
    const count = (seen.get(hash) ?? 0) + 1;
    seen.set(hash, count);
    return { value, index, name: names[index] ?? '', key: count > 1 ? `${hash}#${count}` : hash };
  });
}
