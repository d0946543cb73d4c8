import type { Each, Value } from '../../dsl/plan';
import type { Frame, Lane } from '../frame';
import { allToTheirEnd } from '../halt';
import { type Outcome, passed } from '../outcome';
import { failingOnBadValue } from '../steps/step';
import { itemsOf } from '../values';

export function runEach(block: Each, frame: Frame, previous: Outcome): Promise<Outcome> {
  function runItem(value: Value, lane: Lane): Promise<Outcome> {
    const item = passed(block.as, value);
    const scope = frame.scope.child();
    scope.capture(block.as, item);
    // After a jump, every item must hear why it is done again.
    const context = previous.looped
      ? { ...item, looped: true, reports: [...previous.reports, ...item.reports] }
      : item;
    return frame.run(block.body, { ...frame, scope, lane }, context);
  }

  return failingOnBadValue('each', async () => {
    const items = itemsOf(frame.scope.evaluate(block.over));
    const fork = frame.lane.next(block);
    const waiting = items.entries();
    const started: Promise<Outcome>[] = [];
    let halted = false;

    async function work(): Promise<void> {
      for (const [index, value] of waiting) {
        if (halted) return;
        const outcome = runItem(value, frame.lane.item(fork, index));
        started.push(outcome);
        await outcome.catch(() => (halted = true));
      }
    }

    await Promise.all(Array.from({ length: Math.min(block.limit, items.length) }, work));
    return allToTheirEnd(started);
  });
}
