import type { Each, Value } from '../../dsl/compiled-flow';
import { hasDefer } from '../../dsl/walk';
import type { Execution } from '../effects';
import { readsEvent } from '../event';
import type { Frame } from '../frame';
import { settleAll } from '../halt';
import { itemNames } from '../labels';
import { joined, type Outcome, passed } from '../outcome';
import { flattened } from '../reader';
import { failingOnBadValue } from '../steps/step';
import { asAmount } from '../values';
import { DependencyQueue } from './dependency-queue';
import { FailedItems } from './failed-items';
import { type Item, keyed } from './items';

export function runEach(block: Each, frame: Frame, previous: Outcome): Promise<Outcome> {
  const { reader } = frame.scope;

  function runItem(
    fork: Execution,
    failures: FailedItems,
    listed: Item,
    after: number[],
    before?: Outcome,
  ): Promise<Outcome> {
    const { value, index } = listed;
    frame.effects.observe({ type: 'item-started', execution: fork, index, after });
    const lane = frame.lane.item(fork, listed);
    const item = passed(block.as, value);
    const scope = frame.scope.child();
    scope.capture(block.as, item, readsEvent(block.over, frame.scope));
    if (block.carry && before) scope.capture(block.carry, passed(block.carry, before.output));
    // After a jump, every item must hear why it is done again.
    const context = previous.looped
      ? { ...item, looped: true, reports: [...previous.reports, ...item.reports] }
      : item;
    const ending = frame.run(block.body, { ...frame, scope, lane }, context);
    failures.watch(index, lane.itemName ?? listed.name, ending);
    return ending;
  }

  async function oneByOne(items: Item[], failures: FailedItems): Promise<Outcome> {
    const fork = frame.lane.next(block);
    const ended: Outcome[] = [];
    try {
      for (const item of items) {
        const outcome = await runItem(
          fork,
          failures,
          item,
          item.index > 0 ? [item.index - 1] : [],
          ended.at(-1),
        );
        ended.push(withoutRedo(outcome));
        if (outcome.status !== 'passed') break;
      }
    } catch (error) {
      throw failures.namedInError(error);
    }
    return { ...failures.namedIn(joined(ended)), output: ended.at(-1)?.output ?? '' };
  }

  return failingOnBadValue('each', async () => {
    const values = await reader.read('itemsOf', await frame.scope.evaluate(block.over));
    const items = keyed(values, itemNames(values, frame));
    const failures = new FailedItems(items.length);
    if (block.carry) return oneByOne(items, failures);
    const limit =
      typeof block.limit === 'number'
        ? block.limit
        : asAmount(await frame.scope.evaluate(block.limit), 'limit', 1);
    const open = (value: Value): Promise<Value> => reader.read('asData', value);
    const queue = DependencyQueue.checked(
      block.after ? await Promise.all(values.map(open)) : values,
      block.after,
    );
    const fork = frame.lane.next(block);
    const started: Promise<Outcome>[] = [];
    let running = 0;
    /** Once an item has halted the flow, the only ones that may still start. */
    let due: Set<number | undefined> | undefined;
    // A replay can get to the halt before it gets to an item that had begun, and has a clean-up to do.
    const halt = (): void =>
      void (due ??= (hasDefer(block) && frame.effects.itemsBegun?.(fork)) || new Set());

    await new Promise<void>((allEnded) => {
      const startMore = (): void => {
        while (due?.size !== 0 && running + 1 <= limit) {
          const item = items[queue.next() ?? -1];
          if (!item) break;
          const { index } = item;
          if (due?.has(index) === false) continue;
          running++;
          const outcome = (started[index] = runItem(fork, failures, item, queue.needs[index] ?? []));
          void outcome.catch(halt).then((ended) => {
            if (ended) started[index] = Promise.resolve(withoutRedo(ended));
            running--;
            queue.ended(index);
            startMore();
          });
        }
        if (running === 0) allEnded();
      };
      startMore();
    });
    let outcome: Outcome;
    try {
      // After a halt, the items that never started leave holes.
      outcome = failures.namedIn(await settleAll(Object.values(started)));
    } catch (error) {
      throw failures.namedInError(error);
    }
    if (!block.flat) return outcome;
    return { ...outcome, output: (await flattened(outcome.output, reader)).filter((one) => one !== '') };
  });
}

/** Nobody can retry one item, and the means to do so would keep all its variables in memory. */
function withoutRedo({ redo, ...outcome }: Outcome): Outcome {
  return outcome;
}
