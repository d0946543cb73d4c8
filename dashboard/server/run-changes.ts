import { existsSync, realpathSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import type { Change } from '../../features/search/graph/view/shapes';
import { type Tenuto, UsageError } from '../../index';
import { Git } from '../../storage/git/git';

export interface RunChanges {
  project: string;
  /** Where the changed files are: the project, or its copy in a worktree. */
  root: string;
  /** Their paths start at `root`. */
  changes: Change[];
  /** What the list leaves out, or may have wrong. */
  notes: string[];
}

const STATUSES: Record<string, Change['status']> = { A: 'added', D: 'deleted' };

/** The files that a run has changed so far. For a plan, those on its branch. */
export async function changesOf(tenuto: Tenuto, id: string): Promise<RunChanges> {
  const run = await (await tenuto.find(id)).status();
  const { project } = run;
  if (!existsSync(project))
    throw new UsageError(`the folder of this run, ${project}, is not on this machine`);
  const git = new Git(project, tenuto.workspace.variables);
  const plan = await tenuto.plans.statusIn(run);
  if (plan) {
    const range = `${plan.base.commit}...${plan.branch}`;
    const listed = await git.run(['diff', '-z', '--name-status', '--no-renames', '--relative', range, '--']);
    const changes = [...listed.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, letter = '', path = '']): Change => ({
      path,
      status: STATUSES[letter] ?? 'modified',
    }));
    const notes = [`These are the changes on ${plan.branch}. The graph is that of your checkout.`];
    return { project, root: project, changes, notes };
  }
  const { folder, files, notes } = await tenuto.diff(id, { patch: 'none' });
  if (!folder) return { project, root: project, changes: [], notes };
  const isWorktree = existsSync(folder) && folder.startsWith(realpathSync(tenuto.workspace.homePath) + sep);
  // A worktree copies the whole repository, of which the project may be one folder.
  const prefix = isWorktree ? (await git.attempt(['rev-parse', '--show-prefix'])).stdout.trim() : '';
  const root = isWorktree ? resolve(folder, prefix) : project;
  const changes = files.map(({ path, status }) => ({ path: relative(root, join(folder, path)), status }));
  return { project, root, changes, notes };
}
