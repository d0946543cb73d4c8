import type { Value } from '../../dsl/compiled-flow';
import { asText, follow, itemsOf, partOf, ValueError } from '../values';

/** Hands out the items of an `each` in order, but none before those that it names have ended. */
export class DependencyQueue {
  private readonly ready: number[] = [];
  private taken = 0;
  /** For each item, how many it still waits for. */
  private readonly awaited: number[];
  private readonly followers: number[][];
  /** For each item, those that it comes after. */
  readonly needs: number[][];

  constructor(items: Value[], after: string | undefined) {
    const needs = after === undefined ? items.map(() => []) : needsOf(items, after);
    this.needs = needs;
    this.awaited = needs.map(({ length }) => length);
    this.followers = items.map(() => []);
    for (const [index, needed] of needs.entries()) {
      if (needed.length === 0) this.ready.push(index);
      for (const other of needed) this.followers[other]?.push(index);
    }
  }

  /** Throws if some items would wait for each other for ever. */
  static checked(items: Value[], after: string | undefined): DependencyQueue {
    const trial = new DependencyQueue(items, after);
    for (let index = trial.next(); index !== undefined; index = trial.next()) trial.ended(index);
    const stuck = items.filter((_, index) => trial.awaited[index] !== 0).map(idOf);
    if (stuck.length === 0) return new DependencyQueue(items, after);
    throw new ValueError(`these items wait for each other: ${stuck.slice(0, 20).join(', ')}`);
  }

  next(): number | undefined {
    return this.taken < this.ready.length ? this.ready[this.taken++] : undefined;
  }

  ended(index: number): void {
    for (const follower of this.followers[index] ?? []) {
      this.awaited[follower] = (this.awaited[follower] ?? 0) - 1;
      if (this.awaited[follower] === 0) this.ready.push(follower);
    }
  }
}

function needsOf(items: Value[], after: string): number[][] {
  const places = new Map(items.map((item, index) => [idOf(item), index]));
  if (places.size < items.length) throw new ValueError('with `after`, no two items may have the same `id`');
  return items.map((item) =>
    itemsOf(partOf(item, after) ?? []).map((id) => {
      const place = places.get(asText(id));
      if (place === undefined)
        throw new ValueError(`${idOf(item)} waits for ${asText(id)}, which is no item`);
      return place;
    }),
  );
}

function idOf(item: Value): string {
  return asText(follow('an item', item, ['id']));
}
