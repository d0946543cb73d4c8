import type { Checkout, Worktree } from '../../dsl/compiled-flow';
import type { Frame } from '../frame';
import { failed, type Outcome } from '../outcome';
import { failingOnBadValue } from '../steps/step';
import { isObject } from '../values';

export function runWorktree(block: Worktree, frame: Frame, previous: Outcome): Promise<Outcome> {
  return failingOnBadValue('worktree', async () => {
    const checkout = await openWorktree(block, frame);
    if ('status' in checkout) return checkout;

    const lane = frame.lane.within(checkout);
    const outcome = await frame.run(block.body, { ...frame, lane }, previous);
    if (outcome.status !== 'passed' || !block.merge) return outcome;
    const merge = await frame.effects.mergeWorktree(lane.next(block));
    return merge.passed ? outcome : failed('worktree', merge.error ?? 'it was not merged', outcome.output);
  });
}

/** Gives the worktree, or else the failure. */
export async function openWorktree(
  block: Worktree,
  { effects, lane, scope }: Frame,
): Promise<Checkout | Outcome> {
  const { output, error } = await effects.openWorktree({
    execution: lane.next(block),
    branch: block.branch && (await scope.render(block.branch)),
    from: block.from && (await scope.render(block.from)),
    setup: block.setup && (await scope.render(block.setup)),
  });
  return isObject(output)
    ? (output as unknown as Checkout)
    : failed('worktree', error ?? 'it was never made');
}
