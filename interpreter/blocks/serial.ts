import type { Serial } from '../../dsl/plan';
import type { Frame } from '../frame';
import type { Outcome } from '../outcome';

export async function runSerial(block: Serial, frame: Frame, previous: Outcome): Promise<Outcome> {
  let leave = (): void => undefined;
  const left = new Promise<void>((resolve) => (leave = resolve));
  let turn: Promise<unknown> | undefined;

  function lineUp(): Promise<unknown> {
    if (turn) return turn;
    turn = frame.lines.get(block.id) ?? Promise.resolve();
    frame.lines.set(
      block.id,
      turn.then(() => left),
    );
    return turn;
  }

  try {
    await frame.effects.takeTurn(frame.lane.next(block), async () => void (await lineUp()));
    // After a replay it is inside already, and the others must know.
    void lineUp();
    return await frame.run(block.body, frame, previous);
  } finally {
    leave();
  }
}
