import type { Defer, Sequence } from '../../dsl/compiled-flow';
import type { Deferred, Frame } from '../frame';
import { Halt } from '../halt';
import { failed, isUnhandledFailure, type Outcome } from '../outcome';
import { runSequence } from './sequence';

/** How a block or a clean-up ended: by itself, or by what it threw. */
type End = { outcome: Outcome } | { error: unknown };

export function runDefer({ body }: Defer, frame: Frame, previous: Outcome): Promise<Outcome> {
  // A later pass may capture the same names, and each clean-up is for the values of its own.
  frame.deferred?.push({ body, scope: frame.scope.copy() });
  // To retry the step before would make a second resource, with no clean-up.
  return Promise.resolve({ ...previous, captured: '', redo: undefined });
}

/** Runs a block, and then what it has deferred, last first. The block is branch 0 of a fork, and each clean-up a further one. */
export async function runWithCleanUp(block: Sequence, frame: Frame, previous: Outcome): Promise<Outcome> {
  const fork = frame.lane.next(block);
  const deferred: Deferred[] = [];
  const end = await endOf(
    runSequence(block, { ...frame, deferred, lane: frame.lane.branch(fork, 0) }, previous),
  );
  if (deferred.length === 0) return unwrapped(end);

  // A choice at the start of a clean-up asks how the block ended.
  const { status, output, failure, reports } = outcomeOf(end) ?? failed('defer', 'the block was cancelled');
  const subject: Outcome = { status, output, failure, reports, handled: true };
  const isCutShort = 'error' in end && !isOwnEnd(end.error);
  const failures: End[] = [];
  await frame.effects.cleanUp({ execution: fork, isCutShort }, async () => {
    for (const [index, { body, scope }] of deferred.toReversed().entries()) {
      const lane = frame.lane.branch(fork, index + 1);
      const own = { ...frame, scope, lane, retries: undefined, isAbandoned: () => false };
      const cleaned = await endOf(frame.run(body, own, subject));
      const outcome = outcomeOf(cleaned);
      if (outcome && !isUnhandledFailure(outcome)) continue;
      // As in a called flow, `@fail` ends only the clean-up.
      failures.push(outcome && 'error' in cleaned && isOwnEnd(cleaned.error) ? { outcome } : cleaned);
    }
  });
  return unwrapped(firstFailure(end, failures[0]));
}

/** The block's own failure comes before that of a clean-up. */
function firstFailure(block: End, cleanUp: End | undefined): End {
  const outcome = outcomeOf(block);
  if (!cleanUp || !outcome || isUnhandledFailure(outcome)) return block;
  // After `@stop` the flow still ends here, though not as completed.
  return 'error' in block && 'outcome' in cleanUp ? { error: new Halt(cleanUp.outcome) } : cleanUp;
}

function endOf(work: Promise<Outcome>): Promise<End> {
  return work.then(
    (outcome) => ({ outcome }),
    (error: unknown) => ({ error }),
  );
}

/** Absent if it was cancelled, or lost a race. */
function outcomeOf(end: End): Outcome | undefined {
  if ('outcome' in end) return end.outcome;
  return end.error instanceof Halt ? end.error.outcome : undefined;
}

/** Whether the flow itself said to end here, as with `@stop`, `@fail` or a spent loop. */
function isOwnEnd(error: unknown): boolean {
  return error instanceof Halt && !error.fatal;
}

function unwrapped(end: End): Outcome {
  if ('error' in end) throw end.error;
  return end.outcome;
}
