import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import type { Answer, Decision, Result } from '../effects';

export type EffectName =
  | 'agent'
  | 'command'
  | 'mcp'
  | 'operation'
  | 'ask'
  | 'decide'
  | 'notify'
  | 'sleep'
  | 'worktree'
  | 'merge'
  | 'turn';

/** One effect of one execution. Entries are stored in histories, so their fields keep their meaning. */
export interface Entry {
  id: string;
  effect: EffectName;
  node: string;
  name: string;
  capture?: string;
  order: number[];
  /** Of what the step says and what it was given, but not of where it stands. */
  hash: string;
  /** Absent if it did not finish. */
  result?: Result | Answer | Decision | null;
  failed?: boolean;
  /** It was in a branch that lost its race. */
  lost?: boolean;
  /** It was taken over from an earlier run, and not done again. */
  kept?: boolean;
  skipped?: boolean;
  /** Whatever else the engine wants back when a later run takes this entry over. */
  details?: unknown;
}

export const JOURNAL_VERSION = 1;

export interface JournalState {
  version: number;
  /** Of this run. They are found by id. */
  entries: Entry[];
  /** Of an earlier run, whose flow may since have been edited. They are found by hash. */
  earlier: Entry[];
  available: Record<string, boolean>;
}

/** Why this version of Tenuto cannot go on from a journal, if it cannot. */
export function whyUnreadable({ version }: JournalState): string | undefined {
  if (version <= JOURNAL_VERSION) return undefined;
  return `its journal has format ${version}, from a newer Tenuto. This one reads up to format ${JOURNAL_VERSION}: upgrade it`;
}

export function hashOf(data: unknown): string {
  return bytesToHex(sha256(JSON.stringify(data)).subarray(0, 12));
}

// An order alternates between a position in a lane and the number of a branch or item.

export function compareOrders(left: Pick<Entry, 'order'>, right: Pick<Entry, 'order'>): number {
  const differing = left.order.findIndex((step, index) => step !== right.order[index]);
  if (differing < 0) return left.order.length - right.order.length;
  return (left.order[differing] ?? 0) - (right.order[differing] ?? -1);
}

/** Each lane that the entry is in, from the outermost, with its position there. */
export function placesOf({ order }: Pick<Entry, 'order'>): { lane: string; position: number }[] {
  return order.flatMap((position, index) =>
    index % 2 === 0 ? [{ lane: order.slice(0, index).join(), position }] : [],
  );
}
