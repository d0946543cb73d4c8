import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type Git, GitError } from './git';
import { hasFiles } from './modules';
import type { Repository } from './repository';
import { sourcesIn } from './submodule-stores';
import { updateSubmodules } from './submodules';
import { stashesIn } from './unsaved';
import { Worktree } from './worktree';
import { copyIncluded } from './worktree-include';
import { gitLocksOf, keyOf } from './worktree-state';

/** The branch's worktree. If there is none it is made under `folder`, and if need be the branch, at `start`. */
export async function ensureWorktree(
  repository: Repository,
  branch: string,
  start: string,
  folder: string,
): Promise<Worktree> {
  const leaving = Worktree.recorded(repository, branch);
  if (leaving?.state.removal) await leaving.remove();
  const key = keyOf(repository, branch);
  return repository.withLock(
    key,
    gitLocksOf(leaving?.state.gitFolder),
    async (git) =>
      Worktree.find(repository, branch) ?? make(repository, git, branch, start, join(folder, key)),
  );
}

async function make(
  repository: Repository,
  git: Git,
  branch: string,
  start: string,
  path: string,
): Promise<Worktree> {
  const taken = await git.checkoutOf(branch);
  if (taken && basename(taken) !== basename(path))
    throw new GitError(`${branch} is checked out in ${taken}. Switch that to another branch first`);
  const recorded = Worktree.recorded(repository, branch);
  const earlier = recorded?.state;
  // Nobody has worked in one that was never finished. What is in any other folder may be all that is left of some work.
  if (hasFiles(path) && !earlier?.isBeingMade) renameSync(path, `${path}-left-${randomUUID().slice(0, 8)}`);
  await rm(path, { recursive: true, force: true });

  const hasBranch = (await git.tipOf(branch)) !== undefined;
  const wasLost = earlier?.wasLost || (earlier && !earlier.isBeingMade);
  const canRestore = hasBranch && earlier?.path === path && recorded?.isRestorable;
  const worktree = new Worktree(repository, {
    base: start,
    earlierStashes: (await stashesIn(git)).map(({ commit }) => commit),
    ...(hasBranch && earlier),
    branch,
    path,
    gitFolder: canRestore ? earlier.gitFolder : '',
    litter: [],
    sources: await sourcesIn(git),
    setUp: undefined,
    settingUp: undefined,
    wasLost,
  });
  await worktree.remember({ isBeingMade: true });

  mkdirSync(path, { recursive: true });
  const inside = git.at(path);
  if (canRestore) {
    writeFileSync(join(path, '.git'), `gitdir: ${earlier.gitFolder}\n`);
    await inside.run(['checkout-index', '--all', '--index']);
  } else {
    const where = hasBranch ? [path, branch] : ['--no-track', '-b', branch, path, start];
    await repository.withLock('repository', [repository.refLock(branch)], (shared) =>
      shared.run(['worktree', 'add', '--force', '--force', '--no-checkout', ...where]),
    );
    // The slow part needs no lock on the repository's own files.
    await inside.run(['reset', '--hard', '--quiet']);
    worktree.state.gitFolder = await inside.run(['rev-parse', '--absolute-git-dir']);
  }
  // A sandbox can keep agents out of it only if it exists.
  mkdirSync(join(worktree.state.gitFolder, 'modules'), { recursive: true });
  await updateSubmodules({ ...worktree.root, git: inside }, worktree.stores, { isNew: true });
  await worktree.setUpFiles.addCopies(await copyIncluded(git, path));
  await worktree.remember({ isBeingMade: undefined });
  return worktree;
}
