import type { Each, Value } from '../../dsl/plan';
import type { Frame, Lane } from '../frame';
import { allToTheirEnd } from '../halt';
import { joined, type Outcome, passed } from '../outcome';
import { failingOnBadValue } from '../steps/step';
import { asAmount, itemsOf } from '../values';
import { LineUp } from './line-up';

export function runEach(block: Each, frame: Frame, previous: Outcome): Promise<Outcome> {
  function runItem(value: Value, lane: Lane, before?: Outcome): Promise<Outcome> {
    const item = passed(block.as, value);
    const scope = frame.scope.child();
    scope.capture(block.as, item);
    if (block.carry && before) scope.capture(block.carry, passed(block.carry, before.output));
    // After a jump, every item must hear why it is done again.
    const context = previous.looped
      ? { ...item, looped: true, reports: [...previous.reports, ...item.reports] }
      : item;
    return frame.run(block.body, { ...frame, scope, lane }, context);
  }

  async function inTurn(items: Value[]): Promise<Outcome> {
    const fork = frame.lane.next(block);
    const ended: Outcome[] = [];
    for (const [index, item] of items.entries()) {
      const outcome = await runItem(item, frame.lane.item(fork, index), ended.at(-1));
      ended.push(outcome);
      if (outcome.status !== 'passed') break;
    }
    return { ...joined(ended), output: ended.at(-1)?.output ?? '' };
  }

  return failingOnBadValue('each', async () => {
    const items = itemsOf(frame.scope.evaluate(block.over));
    if (block.carry) return inTurn(items);
    const limit =
      typeof block.limit === 'number' ? block.limit : asAmount(frame.scope.evaluate(block.limit), 'limit', 1);
    const lineUp = LineUp.checked(items, block.after);
    const fork = frame.lane.next(block);
    const started: Promise<Outcome>[] = [];
    let running = 0;
    let halted = false;

    await new Promise<void>((allEnded) => {
      const startMore = (): void => {
        while (!halted && running + 1 <= limit) {
          const index = lineUp.next();
          if (index === undefined) break;
          running++;
          const outcome = (started[index] = runItem(items[index] ?? null, frame.lane.item(fork, index)));
          void outcome
            .catch(() => (halted = true))
            .then(() => {
              running--;
              lineUp.ended(index);
              startMore();
            });
        }
        if (running === 0) allEnded();
      };
      startMore();
    });
    // After a halt, the items that never started leave holes.
    const outcome = await allToTheirEnd(Object.values(started));
    const flat = (): Value[] => [outcome.output].flat(2).filter((one) => one !== '');
    return block.flat ? { ...outcome, output: flat() } : outcome;
  });
}
