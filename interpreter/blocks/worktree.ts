import type { Checkout, Worktree } from '../../dsl/compiled-flow';
import type { Frame } from '../frame';
import { failed, type Outcome } from '../outcome';
import { failingOnBadValue } from '../steps/step';
import { isObject } from '../values';

export function runWorktree(block: Worktree, frame: Frame, previous: Outcome): Promise<Outcome> {
  const { effects, scope } = frame;
  return failingOnBadValue('worktree', async () => {
    const { output, error } = await effects.openWorktree({
      execution: frame.lane.next(block),
      branch: block.branch && (await scope.render(block.branch)),
      from: block.from && (await scope.render(block.from)),
      setup: block.setup && (await scope.render(block.setup)),
    });
    if (!isObject(output)) return failed('worktree', error ?? 'it was never made');

    const lane = frame.lane.within(output as unknown as Checkout);
    const outcome = await frame.run(block.body, { ...frame, lane }, previous);
    if (outcome.status !== 'passed' || !block.merge) return outcome;
    const merge = await effects.mergeWorktree(lane.next(block));
    return merge.passed ? outcome : failed('worktree', merge.error ?? 'it was not merged', outcome.output);
  });
}
