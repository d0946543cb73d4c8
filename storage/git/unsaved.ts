import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git';
import type { ModuleStatus } from './modules';

// Work in a worktree that a commit of its files would not hold.

const HALF_DONE = {
  'rebase-merge': 'a rebase',
  'rebase-apply': 'a rebase or `git am`',
  sequencer: 'a cherry-pick or revert',
  BISECT_LOG: 'a bisect',
};

/** Why a module cannot be committed as it is. Its `changes` are without set-up files. */
export function commitBlockersIn(
  { git, prefix, gitFolder, index, changes }: ModuleStatus,
  isMerging: boolean,
): string[] {
  const where = prefix && ` in ${prefix}`;
  const conflicted = new Set(index.filter(({ stage }) => stage > 0 && !isMerging).map(({ path }) => path));
  return [
    ...Object.entries(HALF_DONE)
      .filter(([name]) => existsSync(join(gitFolder, name)))
      .map(([, what]) => `${what} is half done${where}. Finish or abort it`),
    ...[...conflicted]
      .filter((path) => hasConflictMarkers(join(git.cwd, path)))
      .map((path) => `the conflict in ${prefix}${path} is not resolved`),
    ...changes
      .filter(({ path }) => path.endsWith('/'))
      .map(({ path }) =>
        existsSync(join(git.cwd, path, '.git'))
          ? `${prefix}${path} is a git repository of its own, so a commit would not hold its files. Remove its .git, move it away, or make it a submodule with \`git submodule add\` and \`git submodule absorbgitdirs\``
          : `${prefix}${path} has files, but it is a submodule that is not checked out. Move them away`,
      ),
  ];
}

export function hasConflictMarkers(file: string): boolean {
  return existsSync(file) && lstatSync(file).isFile() && /^(<{7}|>{7}) /m.test(readFileSync(file, 'latin1'));
}

/** A commit that was made in a worktree, and that no branch leads to. */
export interface UnreachableCommit {
  commit: string;
  what: string;
  /** The git folder of the submodule that has it. */
  clone?: string;
}

/** The stashes of a git folder, as commits with their subjects. */
export async function stashesIn(git: Git): Promise<{ commit: string; subject: string }[]> {
  const { stdout } = await git.attempt(['log', '--walk-reflogs', '--format=%H %gs', 'refs/stash', '--']);
  return [...stdout.matchAll(/^(\w+) (.*)$/gm)].map(([, commit = '', subject = '']) => ({ commit, subject }));
}

/**
 * Commits that were left behind on a detached HEAD, and stashes that are not applied. All worktrees share the
 * superproject's stashes, so there `own` tells which are this worktree's.
 */
export async function unreachableCommitsIn(
  git: Git,
  own?: { branch: string; earlierStashes: string[] },
): Promise<UnreachableCommit[]> {
  const { stdout } = await git.attempt(['log', '--walk-reflogs', '--format=%gs', 'HEAD', '--']);
  const left = new Set(
    [...stdout.matchAll(/^checkout: moving from (\S+) to /gm)].map(([, name = '']) => name),
  );
  const detached = [...left].filter((name) => /^[0-9a-f]{40,}$/.test(name));
  const labels = [own?.branch, ...left, ...(detached.length > 0 ? ['(no branch)'] : [])];

  const unreachable: UnreachableCommit[] = [];
  for (const commit of detached)
    if (!(await git.reaches(commit)))
      unreachable.push({ commit, what: 'a commit that was made on a detached HEAD' });
  for (const { commit, subject } of await stashesIn(git)) {
    const label = /^(?:WIP on|On) ([^:]+):/.exec(subject)?.[1];
    const isOwn = !own || (labels.includes(label) && !own.earlierStashes.includes(commit));
    if (isOwn && !(await git.reaches(commit)) && !(await isApplied(git, commit)))
      unreachable.push({ commit, what: `the stash "${subject}"` });
  }
  return unreachable;
}

/** Whether HEAD has each file as the stash does. Its third parent holds the untracked ones. */
async function isApplied(git: Git, stash: string): Promise<boolean> {
  const differing = (from: string, to: string, ...options: string[]): Promise<string[]> =>
    git.list('diff-tree', '-r', '-z', '--name-only', '--no-renames', ...options, from, to, '--');
  const stashed = new Set(await differing(`${stash}^`, stash));
  if ((await differing(stash, 'HEAD')).some((path) => stashed.has(path))) return false;
  const untracked = await git.resolve(`${stash}^3`);
  return !untracked || (await differing(untracked, 'HEAD', '--diff-filter=a')).length === 0;
}
