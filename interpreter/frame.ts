import type { CompiledFlow, Fallback, Node, Sequence, Value } from '../dsl/compiled-flow';
import type { Effects } from './effects';
import type { Lane } from './lane';
import type { Outcome } from './outcome';
import type { Scope } from './scope';

export interface RunOptions {
  params: Record<string, string>;
  /** What a flow with `@on` reads as `{event}`. */
  event?: Value;
  /** Nobody is watching, so fallbacks apply at once. */
  unattended?: boolean;
  /** For checkpoints that name none. */
  fallback?: Fallback;
}

/** Where in a run the interpreter stands. */
export interface Frame {
  flow: CompiledFlow;
  effects: Effects;
  options: RunOptions;
  scope: Scope;
  lane: Lane;
  /** For each `serial` block, when all who have lined up for it will have left. */
  serialQueues: Map<string, Promise<unknown>>;
  /** From the person who asked for this part to be redone. */
  retries?: Retry[];
  /** What is to run at the end of the block, in the order in which it was reached. */
  deferred?: Deferred[];
  isAbandoned: () => boolean;
  run: (node: Node, frame: Frame, previous: Outcome) => Promise<Outcome>;
}

/** A clean-up, with the variables as they were at its `defer`. */
export interface Deferred {
  body: Sequence;
  scope: Scope;
}

/** Work that a person sent back, and what they said. */
export interface Retry {
  attempt: string;
  note: string;
}
