import { setTimeout as sleep } from 'node:timers/promises';
import { type Resident, type ResidentContext, residentLock } from '../activities/resident';
import { Lock } from '../storage/lock';
import { log } from './logger';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
const LOCK_POLL_MS = 1000;

/** Starts the features' loops. They end with the process. */
export function startResidents(
  residents: Record<string, Resident>,
  worker: Omit<ResidentContext, 'warn' | 'exclusively'>,
): void {
  const { home, signal } = worker;
  async function exclusively<T>(name: string, work: () => Promise<T>): Promise<T> {
    const path = residentLock(home, name);
    // The wait may last for days, so it looks less often than `Lock.during` does.
    while (Lock.isHeld(path)) await sleep(LOCK_POLL_MS, undefined, { signal });
    return Lock.during(path, work, signal);
  }
  for (const [resident, run] of Object.entries(residents)) {
    const warn = (err: unknown, message: string): void => log.warn({ err, resident }, message);
    void keepRunning(run, { ...worker, warn, exclusively });
  }
}

async function keepRunning(run: Resident, context: ResidentContext): Promise<void> {
  for (let pauseMs = FIRST_PAUSE_MS; !context.signal.aborted; pauseMs *= 2) {
    const began = Date.now();
    try {
      return await run(context);
    } catch (error) {
      if (!context.signal.aborted) context.warn(error, 'A loop failed, and starts again');
    }
    pauseMs = Date.now() - began > LONGEST_PAUSE_MS ? FIRST_PAUSE_MS : Math.min(pauseMs, LONGEST_PAUSE_MS);
    await sleep(pauseMs);
  }
}
