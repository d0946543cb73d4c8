import { CancellationScope, sleep } from '@temporalio/workflow';
import { until } from '../ordering';

/** A step's clock, which stands still while a person holds the step. */
export interface StepClock {
  leftMs(): number;
  heldMs(): number;
  isHeld(): boolean;
}

/** Like the SDK's `withTimeout`, and with the same commands for a step that nobody holds. */
export function withStepTimeout<T>(clock: StepClock, work: () => Promise<T>): Promise<T> {
  const scope = new CancellationScope();
  return scope.run(async () => {
    const timer = new CancellationScope();
    timer
      .run(() => runOut(clock))
      .then(
        () => scope.cancel(),
        () => undefined,
      );
    try {
      return await work();
    } finally {
      if (!timer.consideredCancelled) timer.cancel();
    }
  });
}

async function runOut(clock: StepClock): Promise<void> {
  for (let heldMs; heldMs !== clock.heldMs();) {
    heldMs = clock.heldMs();
    await sleep(clock.leftMs());
    if (clock.isHeld()) await until(() => !clock.isHeld());
  }
}

/** Starts a timer, and returns the function that stops it. */
export function after(ms: number, summary: string, timeOut: () => void): () => void {
  const timer = new CancellationScope();
  timer.run(() => sleep(ms, { summary })).then(timeOut, () => undefined);
  return () => timer.cancel();
}
