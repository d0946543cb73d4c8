import type { Each } from '../../dsl/plan';
import type { Frame } from '../frame';
import { allToTheirEnd } from '../halt';
import { joined, type Outcome, passed } from '../outcome';
import { failingOnBadValue } from '../steps/step';
import { itemsOf } from '../values';

export function runEach(block: Each, frame: Frame): Promise<Outcome> {
  return failingOnBadValue('each', async () => {
    const items = itemsOf(frame.scope.evaluate(block.over));
    const fork = frame.lane.next(block);
    const waiting = items.entries();
    const outcomes: Outcome[] = [];
    let halted = false;

    async function work(): Promise<void> {
      for (const [index, value] of waiting) {
        if (halted) return;
        const item = passed(block.as, value);
        const scope = frame.scope.child();
        scope.capture(block.as, item);
        try {
          outcomes[index] = await frame.run(
            block.body,
            { ...frame, scope, lane: frame.lane.item(fork, index) },
            item,
          );
        } catch (error) {
          halted = true;
          throw error;
        }
      }
    }

    await allToTheirEnd(Array.from({ length: Math.min(block.limit, items.length) }, work));
    return joined(outcomes);
  });
}
