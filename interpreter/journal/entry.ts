import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import type { ActivityStep } from '../../dsl/compiled-flow';
import type { Answer, Decision, Result } from '../effects';
import type { ReadResult } from '../reads';

export type EffectName =
  | 'agent'
  | 'command'
  | ActivityStep['kind']
  | 'ask'
  | 'decide'
  | 'notify'
  | 'sleep'
  | 'event'
  // A block's clean-up has begun.
  | 'cleanup'
  | 'worktree'
  | 'commit'
  | 'merge'
  // The entry into a `serial` block. Journals hold it under this name.
  | 'turn'
  | 'race';

/** One effect of one execution. Entries are stored in histories, so their fields keep their meaning. */
export interface Entry {
  id: string;
  effect: EffectName;
  node: string;
  /** As in `Execution`. Format 1 had none. */
  slot?: string;
  name: string;
  capture?: string;
  order: number[];
  /** Of what the step says and what it was given, but not of where it stands. */
  hash: string;
  /** Absent if it did not finish. */
  result?: Result | Answer | Decision | { winner: number } | null;
  failed?: boolean;
  /** It was in a branch that lost its race. Only format 1 marks that. */
  lost?: boolean;
  /** It was taken over from an earlier run, and not done again. */
  kept?: boolean;
  skipped?: boolean;
  /** It is an agent that cannot change files. */
  isReadOnly?: boolean;
  /** It is skipped in a block that starts again, where it may be given other inputs. */
  takesAnyInputs?: boolean;
  /** For a race, as in `HeadStart`. */
  passes?: [node: string, count: number][];
  isEnding?: boolean;
  /** For a clean-up, as in `CleanUpRequest`. */
  isCutShort?: boolean;
  /** The resume in which it was done. Absent for the first run. */
  generation?: number;
  /** The last resume in which it changed files, or may have. */
  changedFilesIn?: number;
  /** Set while it is not yet known whether it changed files, with what holds if it did not. */
  watched?: { changedFilesIn?: number };
  /** Whatever else the engine wants back when a later run takes this entry over. */
  details?: unknown;
}

export const JOURNAL_VERSION = 2;

export interface JournalState {
  version: number;
  /** Of this run. They are found by id. */
  entries: Entry[];
  /** Of an earlier run, whose flow may since have been edited. They are found by place. */
  earlier: Entry[];
  available: Record<string, boolean>;
  /** What is known of large values, by the hash of the question. */
  reads?: [key: string, ReadResult][];
  /** A digest of each folder, from before this resume first worked in it. */
  files?: [folder: string, digest: string | null][];
  /** How often the run has been resumed. */
  generation?: number;
}

export const EMPTY_JOURNAL: JournalState = {
  version: JOURNAL_VERSION,
  entries: [],
  earlier: [],
  available: {},
};

/** Why this version of Tenuto cannot go on from a journal, if it cannot. */
export function whyUnreadable({ version }: JournalState): string | undefined {
  if (version <= JOURNAL_VERSION) return undefined;
  return `its journal has format ${version}, from a newer Tenuto. This one reads up to format ${JOURNAL_VERSION}: upgrade it`;
}

export function hashOf(data: unknown): string {
  return bytesToHex(sha256(JSON.stringify(data)).subarray(0, 12));
}

/** What an entry of a resumed run has in common with the one that it may take over. */
export function placeOf({ effect, node, slot, id }: Entry): string {
  return slot === undefined ? `${effect} ${id}` : `${effect} ${node} ${slot}`;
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
