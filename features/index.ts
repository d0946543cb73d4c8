import { join } from 'node:path';
import type { ClientFeatures } from '../client/engine-client';
import { Workspace, type WorkspaceOptions } from '../project/workspace';
import { DIST } from '../storage/package';
import { cleanUp } from './clean-up';
import { OPERATIONS } from './operations';
import { Background } from './search/background';
import { takeBackForResume } from './snapshots/resume';

/** What the features add to the language and to a client. `worker.ts` has what they add to a worker. */
export const FEATURES: ClientFeatures = {
  flowFolders: ['plans', 'events'].map((feature) => join(DIST, 'features', feature, 'flows')),
  operations: () => OPERATIONS,
  // Wrapped, so that their code loads only when it is called.
  beforeResume: (...given) => takeBackForResume(...given),
  cleanUp: (home) => cleanUp(home),
  stop: (home) => new Background(home.path).stop(),
};

export function openWorkspace(options: WorkspaceOptions = {}): Workspace {
  return new Workspace(options, FEATURES);
}
