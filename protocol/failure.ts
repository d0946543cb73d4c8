/** Why a run, or a part of one, did not pass. */
export interface Failure {
  step: string;
  message: string;
  /** Set if it failed in an `each`. `names` are the first few that failed, and `message` is that of the first. */
  items?: { failed: number; of: number; names: string[] };
}

/** Between the name of an item and that of an item within it. */
export const WITHIN = ' › ';

/** Whether a step of `item` belongs to the item of this name. */
export function isInItem(item: string | undefined, name: string): boolean {
  return item !== undefined && (item + WITHIN).startsWith(name + WITHIN);
}

/** As in `Bash, for 2 of 200 items (a.ts, b.ts)`. */
export function whereItFailed({ step, items }: Failure): string {
  return items ? `${step}, for ${itemCount(items)} (${itemList(items)})` : step;
}

export function itemCount({ failed, of }: { failed: number; of: number }): string {
  return `${failed} of ${of} ${of === 1 ? 'item' : 'items'}`;
}

export function itemList({ failed, names }: { failed: number; names: string[] }): string {
  return names.join(', ') + (failed > names.length ? ` and ${failed - names.length} more` : '');
}
