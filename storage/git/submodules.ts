import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { GitError } from './git';
import {
  hasFiles,
  indexOf,
  isGitFolder,
  type Module,
  submoduleAt,
  submoduleFoldersIn,
  submodulePlaces,
} from './modules';
import type { SubmoduleStores } from './submodule-stores';

/** A server that stops sending must not hold a run up for ever. */
const STALL_LIMITS = ['http.lowSpeedLimit=1', 'http.lowSpeedTime=120'];

interface Update {
  /** Only the submodules at these paths. */
  only?: string[];
  /** The worktree's folder is new. A submodule that this machine lacks is downloaded. */
  isNew?: boolean;
}

/**
 * Checks out a module's submodules, at any depth, at the commits that its index names. What is in them must be
 * committed. One that this machine lacks and cannot download stays empty, as it is in the main checkout.
 */
export async function updateSubmodules(
  parent: Module,
  stores: SubmoduleStores,
  { only, isNew }: Update = {},
): Promise<void> {
  await removeDropped(parent, only);
  const wanted = (await indexOf(parent.git)).filter(
    ({ path, isSubmodule, isSkipped, stage }) =>
      isSubmodule && !isSkipped && stage === 0 && (only?.includes(path) ?? true),
  );
  const places = wanted.length > 0 ? await submodulePlaces(parent.git) : undefined;
  for (const { path, object: commit } of wanted) {
    const found = submoduleAt(parent, path);
    const place = places?.get(path);
    const module = found ?? (place && (await connect(parent, path, place, stores, isNew)));
    if (!module) continue;
    const { git, gitFolder } = module;
    await stores.provide(gitFolder);
    if (!found && isNew && existsSync(join(gitFolder, 'index'))) {
      // Where the folder went missing, its git folder still knows what was checked out and staged.
      await git.run(['checkout-index', '--all', '--force', '--index']);
    } else if (!found || (await git.resolve('HEAD')) !== commit) {
      await fetchCommit(module, commit, stores);
      await git.run(['read-tree', '--reset', '-u', commit]);
      await git.run(['update-ref', '--no-deref', '-m', 'tenuto', 'HEAD', commit]);
    }
    await updateSubmodules(module, stores, { isNew });
  }
}

/** Brings a commit into a submodule, over the network only if no repository on this machine has it. */
export async function fetchCommit(
  { git, gitFolder, prefix }: Module,
  commit: string,
  stores: SubmoduleStores,
): Promise<void> {
  if (await git.resolve(commit)) return;
  for (const local of stores.localOf(gitFolder))
    if (await git.inGitFolder(local).resolve(commit)) return git.fetchLocal(local, commit);
  const remote = git.with(...STALL_LIMITS);
  await remote.attempt(['fetch', '--quiet', 'origin']);
  if (await git.resolve(commit)) return;
  const { code, stderr } = await remote.attempt(['fetch', '--quiet', 'origin', commit]);
  if (code !== 0)
    throw new GitError(`the submodule ${prefix.slice(0, -1)} lacks the commit ${commit}: ${stderr.trim()}`);
}

/** Gives the empty folder at `path` a git folder. */
async function connect(
  parent: Module,
  path: string,
  place: string,
  stores: SubmoduleStores,
  mayDownload = false,
): Promise<Module | undefined> {
  const [folder, clone] = [join(parent.git.cwd, path), join(parent.gitFolder, place)];
  // A name such as `lib/hooks` would put its files into the git folder of `lib`.
  const isInAnother = [clone, stores.storeOf(clone)].some((one) => liesInGitFolder(one, place));
  if (hasFiles(folder) || isInAnother) return undefined;
  // `init` would change the settings of the main checkout.
  const download = (): Promise<unknown> =>
    parent.git
      .with('submodule.active=.', ...STALL_LIMITS)
      .attempt(['submodule', '--quiet', 'update', '--', `:(literal)${path}`]);
  if (!isGitFolder(clone)) await stores.clone(clone, mayDownload ? download : undefined);
  if (!isGitFolder(clone)) return undefined;
  mkdirSync(folder, { recursive: true });
  // With one place for LFS objects, none is downloaded again, and all worktrees see the new ones.
  const settings = {
    'core.worktree': relative(clone, folder),
    'lfs.storage': join(stores.storeOf(clone), 'lfs'),
  };
  for (const setting of Object.entries(settings))
    await parent.git.run(['config', '--file', join(clone, 'config'), ...setting]);
  writeFileSync(join(folder, '.git'), `gitdir: ${relative(folder, clone)}\n`);
  return submoduleAt(parent, path);
}

function liesInGitFolder(folder: string, place: string): boolean {
  const names = place.split(sep).slice(2);
  return names.some((_, index) => isGitFolder(join(folder, '../'.repeat(index + 1))));
}

/** Git leaves the folder of a submodule that a merge or a reset has taken away. */
async function removeDropped(parent: Module, only?: string[]): Promise<void> {
  if (submoduleFoldersIn(parent.gitFolder).length === 0) return;
  for (const entry of await parent.git.list('ls-files', '-z', '--others', '--exclude-standard')) {
    const path = entry.slice(0, -1);
    const dropped = entry.endsWith('/') && (only?.includes(path) ?? true) && submoduleAt(parent, path);
    if (dropped) rmSync(dropped.git.cwd, { recursive: true });
  }
}
