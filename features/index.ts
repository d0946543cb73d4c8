import { join } from 'node:path';
import type { Features } from '../project/features';
import { Workspace, type WorkspaceOptions } from '../project/workspace';
import { OPERATIONS } from './operations';

/** What the features add to the language. `worker.ts` has what they add to a worker. */
export const FEATURES: Features = {
  flowFolders: [join(__dirname, 'plans', 'flows')],
  operations: () => OPERATIONS,
};

export function openWorkspace(options: WorkspaceOptions = {}): Workspace {
  return new Workspace(options, FEATURES);
}
