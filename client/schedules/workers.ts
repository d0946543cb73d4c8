import { existsSync, mkdirSync } from 'node:fs';
import { digest } from '../../storage/digest';
import type { SavedEnvironment } from '../../storage/environments';
import type { Engine } from '../engine';
import { workerName } from '../local/worker';

// What a schedule keeps on this machine: the variables of whoever added it, and a mark on its project's worker.

/** A worker with this mark does not exit when it is idle. */
export const SCHEDULED = 'scheduled';

export function environmentOf(engine: Engine, taskQueue: string, schedule: string): string {
  return prefixOf(engine, taskQueue) + digest(schedule, 16);
}

export async function saveScheduleEnvironment(
  engine: Engine,
  taskQueue: string,
  schedule: string,
  { shell }: SavedEnvironment,
): Promise<void> {
  // Each run reads `.env` for itself.
  await engine.home.environments.save(environmentOf(engine, taskQueue, schedule), { shell, dotenv: {} });
  const daemon = engine.home.worker(workerName(taskQueue, engine.remote));
  mkdirSync(daemon.folder, { recursive: true });
  daemon.mark(SCHEDULED);
}

export async function removeScheduleEnvironment(
  engine: Engine,
  taskQueue: string,
  schedule: string,
): Promise<void> {
  const { home, remote } = engine;
  await home.environments.remove(environmentOf(engine, taskQueue, schedule));
  if (!home.environments.names().some((name) => name.startsWith(prefixOf(engine, taskQueue))))
    home.worker(workerName(taskQueue, remote)).unmark(SCHEDULED);
}

/** Brings back the workers of every project that has a schedule, as after a reboot. */
export function wakeScheduled(engine: Engine): Promise<void> {
  return wakeMarked(engine, SCHEDULED);
}

export async function wakeMarked(engine: Engine, mark: string): Promise<void> {
  const { home, remote } = engine;
  for (const name of home.workerNames()) {
    const daemon = home.worker(name);
    const state = daemon.markedAt(mark) ? daemon.state() : undefined;
    // The home also has workers for other clusters.
    if (state && name === workerName(state.taskQueue, remote) && existsSync(state.project))
      await engine.wake(state);
  }
}

function prefixOf({ remote }: Engine, taskQueue: string): string {
  return `schedule.${workerName(taskQueue, remote)}.`;
}
