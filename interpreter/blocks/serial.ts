import type { Serial } from '../../dsl/compiled-flow';
import type { Frame } from '../frame';
import type { Outcome } from '../outcome';

export async function runSerial(block: Serial, frame: Frame, previous: Outcome): Promise<Outcome> {
  let leave = (): void => undefined;
  const left = new Promise<void>((resolve) => (leave = resolve));
  let entry: Promise<unknown> | undefined;

  function lineUp(): Promise<unknown> {
    if (entry) return entry;
    entry = frame.serialQueues.get(block.id) ?? Promise.resolve();
    frame.serialQueues.set(
      block.id,
      entry.then(() => left),
    );
    return entry;
  }

  try {
    await frame.effects.enterSerial(frame.lane.next(block), async () => void (await lineUp()));
    // After a replay it is inside already, and the others must know.
    void lineUp();
    return await frame.run(block.body, frame, previous);
  } finally {
    leave();
  }
}
