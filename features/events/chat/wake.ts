import type { ResidentContext } from '../../../activities/resident';
import { Engine } from '../../../client/engine';
import { workerName } from '../../../client/local/worker';
import { NO_FEATURES } from '../../../project/features';
import { Workspace } from '../../../project/workspace';
import type { BotStore } from './store';

/** Starts the workers that the inbox waits for, as `tenuto ls` would. After a reboot, only this project's may be up. */
export async function wakeOwners({ home, project }: ResidentContext, store: BotStore): Promise<void> {
  for (const name of new Set(store.inbox().flatMap(({ worker }) => worker ?? []))) {
    const daemon = home.worker(name);
    const state = daemon.state();
    if (!state || state.foreground || daemon.isAlive()) continue;
    const workspace = new Workspace(
      { cwd: project, env: { ...process.env, TENUTO_HOME: home.path } },
      NO_FEATURES,
    );
    const engine = new Engine(workspace, () => undefined, true);
    if (workerName(state.taskQueue, engine.remote) === name) await engine.wake(state);
  }
}
