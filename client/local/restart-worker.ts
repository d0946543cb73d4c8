// A worker's watchdog runs this file when the worker has died, with its variables, its home folder and its name.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Variables } from '../../project/variables';
import { KEEP_ALIVE } from '../../storage/daemon';
import { isFull } from '../../storage/disk-space';
import { Home } from '../../storage/home';
import { isReady, untilUp } from './daemons';
import { addressOf, ensureServer } from './server';
import { programToRestart } from './temporal-program';
import { LocalWorker } from './worker';

/** A worker that lasted this long did not die of starting. */
const SETTLED_MS = 60_000;
const PAUSE_STEP_MS = 200;
/** One that keeps dying still has to be back within ten seconds. */
const LONGEST_PAUSE_MS = 4000;
/** For one that cannot even start, as when its cluster is away. */
const LONGEST_RETRY_MS = 30_000;

async function restart(home: Home, name: string, variables: Variables): Promise<void> {
  const daemon = home.worker(name);
  const state = daemon.state();
  if (!state) return;
  const isWanted = (): boolean => daemon.markedAt(KEEP_ALIVE) !== undefined;
  const lifeMs = Date.now() - (daemon.markedAt('state.json') ?? 0);
  const earlyDeaths = lifeMs < SETTLED_MS ? (state.earlyDeaths ?? 0) + 1 : 0;
  // It is asked under the server's lock, so a `down` in the meantime holds.
  const program = (): Promise<string> => {
    const path = home.server.state()?.program;
    return path && isWanted()
      ? programToRestart(home, variables, path)
      : Promise.reject(new Error('the engine was stopped'));
  };
  const startAt = (address: string): Promise<void> =>
    new LocalWorker(home, name, { ...state, address, earlyDeaths }, variables, false).restart();

  await sleep(Math.min(LONGEST_PAUSE_MS, PAUSE_STEP_MS * earlyDeaths));
  for (let failures = 0; isWanted(); failures++) {
    try {
      await startAt(
        state.local ? addressOf(await ensureServer(home, variables, program, startAt)) : state.address,
      );
      // From then on it has a watchdog of its own.
      if (await untilUp(daemon, () => isReady(daemon))) return;
    } catch (error) {
      console.error(`The worker could not be restarted: ${(error as Error).message}`);
    }
    if (isFull(home.path)) failures = 0;
    if (isWanted()) await sleep(Math.min(LONGEST_RETRY_MS, 1000 * 2 ** failures));
  }
}

// The log may be on a full disk.
process.stderr.on('error', () => undefined);
const [, , homePath, name] = process.argv;
if (!homePath || !name) throw new Error("the home folder and the worker's name must be the arguments");
void restart(new Home(homePath), name, process.env as Variables);
