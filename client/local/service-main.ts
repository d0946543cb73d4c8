// The service manager runs this file, with the home folder as its argument.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { NO_FEATURES } from '../../project/features';
import { Workspace } from '../../project/workspace';
import { Home } from '../../storage/home';
import { Engine } from '../engine';
import { listRuns, OPEN } from '../run-lookup';
import { wakeMarked, wakeScheduled } from '../schedules/workers';
import { summaryOf } from '../summary';
import { SERVICE } from './service';

const TICK_MS = 2000;
/** Asking the server for open runs costs more than a look at the locks. */
const TICKS_PER_LISTING = 30;

async function keepUp(home: Home): Promise<void> {
  const env = { ...home.environments.load(SERVICE)?.shell, TENUTO_HOME: home.path };
  const engine = new Engine(new Workspace({ cwd: home.path, env }, NO_FEATURES), console.error);
  const began = Date.now();
  for (let tick = 0; existsSync(home.path) && home.environments.load(SERVICE); tick++) {
    // `down` holds until a command starts the server again, or until the next login.
    if (!engine.stoppedSince(began))
      await revive(engine, tick % TICKS_PER_LISTING === 0).catch(console.error);
    await sleep(TICK_MS);
  }
  await engine.close();
}

async function revive(engine: Engine, withOpenRuns: boolean): Promise<void> {
  await engine.cluster();
  await wakeMarked(engine, SERVICE);
  await wakeScheduled(engine);
  if (!withOpenRuns) return;
  const projects = new Map(
    (await listRuns(engine, [OPEN])).map((run) => [run.taskQueue, summaryOf(run).project]),
  );
  for (const [taskQueue, project] of projects) await engine.wake({ taskQueue, project });
}

const [, , homePath] = process.argv;
if (!homePath) throw new Error("Tenuto's home folder must be the argument");
void keepUp(new Home(homePath));
