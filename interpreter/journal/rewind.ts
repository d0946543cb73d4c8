import { isCalled, namingProblem } from '../../protocol/step-names';
import { RestartedBlocks } from './cleaned-blocks';
import { compareOrders, type Entry, placesOf } from './entry';

export interface RewindOptions {
  /** A step's id, name or capture. It and all that came after it run again. */
  from?: string;
  /** Counts what failed as passed. */
  skip?: boolean;
}

/** Whether a node is sure to run as it did, whatever has been edited. */
export type IsUnchanged = (node: string) => boolean;

export type Rewound =
  /** `redone` are the entries at which the run picks up. `again` are those of `from`, and all after them. */
  { entries: Entry[]; redone: Entry[]; again: Entry[] } | { problem: string };

/** Which of an ended run's entries the next run may take over. */
export function rewind(all: Entry[], { from, skip }: RewindOptions, isUnchanged: IsUnchanged): Rewound {
  const standing = withoutLosers(all).sort(compareOrders);
  const entries = standing.filter(({ effect }) => effect !== 'race' && effect !== 'cleanup');
  const restarts = from === undefined ? [] : named(entries, from);
  const problem = from === undefined ? undefined : namingProblem(from, restarts, entries);
  if (problem) return { problem };
  if (isInMergedWinner(restarts, entries))
    return {
      problem: `${from} is in the branch that a \`best\` block has merged, and a block merges only once. Start from a step before the block, or run the flow again`,
    };
  const restarted = new Set(restarts);
  const isEarlier = notAfter(restarts);
  const remains = (entry: Entry): boolean => isEarlier(entry) && !restarted.has(entry);
  const remaining = entries.filter(remains);

  const stops = stopsIn(entries);
  const firstStops = remaining.filter(notAfter([...stops])).filter((entry) => stops.has(entry));
  const cleaned = new RestartedBlocks(
    standing,
    (entry) => stops.has(entry) || restarted.has(entry),
    isUnchanged,
  );
  // The clean-up of a block that starts again is never skipped, as there will be something new to clean up.
  const skippable = firstStops.filter((entry) => !cleaned.isInCleanUp(entry));
  const failures = skippable.filter(({ failed }) => failed);
  const skipped = new Set(skip ? (failures.length > 0 ? failures : skippable) : []);
  if (skip && (skipped.size === 0 || [...skipped].some(({ effect }) => effect === 'decide'))) {
    return { problem: 'there is no failed step to skip' };
  }

  // An agent goes on from its last attempt, though the run picks up at the first.
  const lastAttempts = new Map([...stops].map((entry) => [attemptKey(entry), entry]));
  const kept = remaining.filter(notAfter(firstStops)).flatMap((entry): Entry | [] => {
    if (skipped.has(entry))
      return {
        ...entry,
        skipped: true,
        takesAnyInputs: cleaned.has(entry) || undefined,
        result: passedOver(entry),
      };
    if (cleaned.has(entry)) return [];
    if (!stops.has(entry)) return entry;
    return { ...entry, result: undefined, details: lastAttempts.get(attemptKey(entry))?.details };
  });
  const marks = standing.filter(
    ({ effect, result }) => (effect === 'race' && result) || effect === 'cleanup',
  );
  return {
    entries: [
      ...kept,
      ...marks.filter(notAfter([...restarts, ...firstStops])).filter((mark) => !cleaned.has(mark)),
    ],
    redone: [...restarts, ...firstStops, ...cleaned.blocks],
    again: all.filter((entry) => !remains(entry) || (from !== undefined && cleaned.has(entry))),
  };
}

/** Only a branch of a `best` block has both a commit and a merge. They share their node, and their slots end in its git branch. */
function isInMergedWinner(restarts: Entry[], entries: Entry[]): boolean {
  const keyOf = ({ node, slot = '' }: Entry): string => `${node} ${slot.split(' ').at(-1)}`;
  const merged = new Set(
    entries.filter(({ effect, result, failed }) => effect === 'merge' && result && !failed).map(keyOf),
  );
  const winners = new Set(
    entries
      .filter((entry) => entry.effect === 'commit' && merged.has(keyOf(entry)))
      .map(({ order }) => order.slice(0, -1).join()),
  );
  // A name means each pass of its step, and the run picks up at the first.
  return restarts
    .filter(notAfter(restarts))
    .some((entry) => placesOf(entry).some(({ lane }) => winners.has(lane)));
}

function withoutLosers(entries: Entry[]): Entry[] {
  const winners = new Map(
    entries.flatMap(({ order, result }) =>
      result && 'winner' in result ? [[order.join(), result.winner] as const] : [],
    ),
  );
  const hasWon = (order: number[]): boolean =>
    winners.size === 0 ||
    order.every((branch, length) => (winners.get(order.slice(0, length).join()) ?? branch) === branch);
  return entries.filter(({ lost, order }) => !lost && hasWon(order));
}

/**
 * Where the run stopped: what did not finish, and each failure that led to no other work. A failure that an
 * arm dealt with is history, so a failed deploy is not repeated because its rollback failed too.
 */
function stopsIn(entries: Entry[]): Set<Entry> {
  const stops: Entry[] = [];
  /** For each lane, the last position of any work. Stops are counted by node, since retries are not other work. */
  const later = new Map<string, Map<string | undefined, number>>();
  for (const entry of entries.toReversed()) {
    const places = placesOf(entry);
    const ledToWork = (): boolean =>
      places.some(({ lane, position }) =>
        [...(later.get(lane) ?? [])].some(([node, last]) => node !== entry.node && last > position),
      );
    const isStop = entry.result === undefined || (entry.failed === true && !ledToWork());
    if (isStop) stops.push(entry);
    if (['decide', 'notify', 'sleep', 'turn', 'commit'].includes(entry.effect)) continue;
    for (const { lane, position } of places) {
      const lasts = later.get(lane) ?? new Map<string | undefined, number>();
      const node = isStop ? entry.node : undefined;
      later.set(lane, lasts.set(node, lasts.get(node) ?? position));
    }
  }
  return new Set(stops.reverse());
}

/** A test for entries that did not wait for any of `marks`. A sibling branch or item did not. */
function notAfter(marks: Entry[]): (entry: Entry) => boolean {
  const first = new Map<string, number>();
  for (const { lane, position } of marks.flatMap(placesOf))
    first.set(lane, Math.min(position, first.get(lane) ?? Infinity));
  return (entry) => placesOf(entry).every(({ lane, position }) => position <= (first.get(lane) ?? Infinity));
}

function named(entries: Entry[], from: string): Entry[] {
  const byId = entries.filter(({ id }) => id === from);
  // A commit has the name of its block, and `best` means that block's pick.
  return byId.length > 0
    ? byId
    : entries.filter((entry) => entry.effect !== 'commit' && isCalled(entry, from));
}

function attemptKey({ node, order }: Entry): string {
  return `${node} ${order.slice(0, -1).join()}`;
}

function passedOver({ effect, result }: Entry): Entry['result'] {
  if (effect === 'ask') return { decision: 'approve', value: '' };
  if (effect === 'notify' || effect === 'sleep') return null;
  return { passed: true, output: result && 'output' in result ? result.output : '' };
}
