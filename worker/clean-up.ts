import { setTimeout as sleep } from 'node:timers/promises';
import type { DeploymentSettings } from '../project/settings/deployment';
import { cleanUp, type CleanUpOptions, type StoreUser } from '../storage/clean-up';
import type { Daemon } from '../storage/daemon';
import type { Home } from '../storage/home';
import { log } from './logger';

/** Shorter than a worker stays up when it is idle. */
const LOOK_MS = 5 * 60_000;

/** Cleans up whenever that is due. The time of the last try outlasts the process, as most workers are brief. */
export async function cleanUpPeriodically(
  home: Home,
  daemon: Daemon<unknown>,
  user: StoreUser,
  { gcIntervalMs: intervalMs, gcGraceMs: graceMs }: DeploymentSettings,
  afterwards: CleanUpOptions['afterwards'],
): Promise<void> {
  while (intervalMs > 0) {
    await sleep(Math.min(intervalMs, LOOK_MS));
    if (Date.now() - (daemon.markedAt('cleaned') ?? 0) < intervalMs) continue;
    try {
      daemon.mark('cleaned');
      log.info(await cleanUp(home, user, { graceMs, afterwards }), 'Cleaned up');
    } catch (error) {
      log.warn({ err: error }, 'The clean-up stopped');
    }
  }
}
