import { join } from 'node:path';
import type { ClientFeatures } from '../client/engine-client';
import { Workspace, type WorkspaceOptions } from '../project/workspace';
import { OPERATIONS } from './operations';
import { Background } from './search/background';
import { removeUnusedIndexes } from './search/clean-up';
import { removeUnusedSnapshots } from './snapshots/clean-up';
import { takeBackForResume } from './snapshots/resume';

/** What the features add to the language and to a client. `worker.ts` has what they add to a worker. */
export const FEATURES: ClientFeatures = {
  flowFolders: [join(__dirname, 'plans', 'flows'), join(__dirname, 'events', 'flows')],
  operations: () => OPERATIONS,
  // Wrapped, so that their code loads only when it is called.
  beforeResume: (...given) => takeBackForResume(...given),
  async cleanUp(home) {
    await removeUnusedSnapshots(home);
    await removeUnusedIndexes(home.path);
  },
  stop: (home) => new Background(home.path).stop(),
};

export function openWorkspace(options: WorkspaceOptions = {}): Workspace {
  return new Workspace(options, FEATURES);
}
