import { setImmediate as yieldNow } from 'node:timers/promises';

const SLICE_MS = 20;

/** A loop that takes seconds on a large project, with breaks in which the process answers its other requests. */
export async function inSlices<T>(items: Iterable<T>, work: (item: T) => void): Promise<void> {
  let deadline = performance.now() + SLICE_MS;
  for (const item of items) {
    work(item);
    if (performance.now() < deadline) continue;
    await yieldNow();
    deadline = performance.now() + SLICE_MS;
  }
}
