import type { StepRecord } from '../protocol/run';

/** As in `Bash · src/cart.ts`. */
export function nameWithItem({ name, item }: Pick<StepRecord, 'name' | 'item'>): string {
  return item === undefined ? name : `${name} · ${item}`;
}

/** Of one step's executions, the last for each item. A retry or a later pass replaces the one before it. */
export function latestByItem(executions: StepRecord[]): StepRecord[] {
  // In a loop, the block may have had other items before.
  const block = `${executions.at(-1)?.id.split('.')[0]}.`;
  const current = executions.filter(({ id, item }) => item === undefined || id.startsWith(block));
  return [...new Map(current.map((step) => [step.item, step])).values()];
}
