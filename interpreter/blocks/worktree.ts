import type { Worktree } from '../../dsl/plan';
import type { Frame } from '../frame';
import { Halt } from '../halt';
import { failed, type Outcome } from '../outcome';

export async function runWorktree(block: Worktree, frame: Frame, previous: Outcome): Promise<Outcome> {
  let outcome: Outcome | undefined;
  const merge = await frame.effects.worktree(frame.lane.next(block), async () => {
    outcome = await frame.run(block.body, frame, previous);
    return outcome.status === 'passed';
  });
  if (outcome && (merge.passed || outcome.status !== 'passed')) return outcome;

  const failure = failed('worktree', merge.error ?? 'its changes could not be merged', outcome?.output);
  if (merge.fatal) throw new Halt(failure, true);
  return failure;
}
