import { cpSync, existsSync, mkdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { digest } from '../digest';
import type { Git } from './git';
import { KEPT_BRANCH_PREFIX, keptBranch } from './kept-branch';
import { DRAFT, gitFolderOf, isGitFolder, submoduleFoldersIn, submodulePlaces } from './modules';
import type { Repository } from './repository';

/** The git folders of a checkout's submodules, by their places, such as `modules/lib/modules/inner`. */
export type Sources = Record<string, string>;

const COPIED_SETTINGS = String.raw`^(remote\.|submodule\.|user\.|filter\.|lfs\.(push)?url)`;

/**
 * A worktree's submodules are clones that go when it goes. So each has a store: the git folder that the main
 * checkout has for that submodule, or would use for it. Clones are made from it, and their commits are kept in it.
 */
export class SubmoduleStores {
  /** `gitFolder` is the worktree's own part of `.git`. */
  constructor(
    private readonly repository: Repository,
    private readonly gitFolder: string,
    private readonly sources: Sources = {},
  ) {}

  storeOf(clone: string): string {
    const shared = realpathSync(this.repository.shared);
    const place = relative(this.gitFolder, clone);
    // A submodule may have its `.git` in its own folder.
    const [outer = '', folder = shared] =
      Object.entries(this.sources).findLast(
        ([one, source]) =>
          `${place}/`.startsWith(`${one}/`) && !source.startsWith(join(shared, 'worktrees') + sep),
      ) ?? [];
    return join(folder, place.slice(outer.length));
  }

  /** The repositories on this machine that may have a clone's commits. */
  localOf(clone: string): string[] {
    const source = this.sources[relative(this.gitFolder, clone)];
    return [...new Set([this.storeOf(clone), source ?? []].flat())].filter(isGitFolder);
  }

  /** Makes a clone from what is on this machine. If nothing is, `download` makes it, once for all worktrees. */
  async clone(clone: string, download?: () => Promise<unknown>): Promise<void> {
    if (this.localOf(clone).length === 0 && download)
      await this.withLock(clone, [], async () => {
        if (this.localOf(clone).length > 0) return;
        await download();
        if (isGitFolder(clone)) await this.copy(clone, this.storeOf(clone));
      });
    const [local] = this.localOf(clone);
    if (local && !isGitFolder(clone)) await this.copy(local, clone);
  }

  /** Gives a clone a store, if it has none. */
  async provide(clone: string): Promise<void> {
    const store = this.storeOf(clone);
    if (!isGitFolder(store))
      await this.withLock(clone, [], async () => isGitFolder(store) || this.copy(clone, store));
  }

  /** Puts all that the clones have committed on branches of their stores. */
  async save(): Promise<void> {
    for (const clone of submoduleFoldersIn(this.gitFolder)) {
      await this.provide(clone);
      const store = this.storeOf(clone);
      const git = this.repository.git.inGitFolder(clone);
      const large = join(clone, 'lfs', 'objects');
      if (existsSync(large)) cpSync(large, join(store, 'lfs', 'objects'), { recursive: true });
      const known = await git.inGitFolder(store).branchesUnder('');
      for (const [branch, commit] of await git.branchesUnder(''))
        if (known.get(branch) !== commit) await this.keep(clone, commit, branch);
      const tagged = await git.lines('rev-list', '--no-walk', '--tags', '--not', '--branches', '--remotes');
      for (const commit of [...tagged, await git.resolve('HEAD')]) if (commit) await this.keep(clone, commit);
    }
  }

  /** Has a branch of the store lead to a commit: the branch `wanted`, if that name is free. */
  async keep(clone: string, commit: string, wanted?: string): Promise<void> {
    const store = this.storeOf(clone);
    const names = [wanted ?? [], keptBranch(commit)].flat();
    const locks = names.map((name) => join(store, 'refs', 'heads', `${name}.lock`));
    await this.withLock(clone, locks, async (locked) => {
      const git = locked.inGitFolder(store);
      // The HEAD of a store that nobody has checked out is only a copy of the clone's.
      if (await git.reaches(commit, { byHead: existsSync(join(store, 'index')) })) return;
      await git.fetchLocal(clone, commit);
      const isNamed =
        wanted && (await git.attempt(['update-ref', `refs/heads/${wanted}`, commit, ''])).code === 0;
      if (isNamed) return;
      const earlier = await git.lines(
        'branch',
        '--format=%(refname:lstrip=2)',
        `--merged=${commit}`,
        '--list',
        `${KEPT_BRANCH_PREFIX}*`,
      );
      await git.run(['update-ref', `refs/heads/${keptBranch(commit)}`, commit]);
      // The new branch holds all that these do. Git refuses one that is checked out.
      if (earlier.length > 0) await git.attempt(['branch', '--delete', '--force', ...earlier]);
    });
  }

  /** The objects are hard links, so it is quick whatever their size. */
  private async copy(from: string, to: string): Promise<void> {
    const draft = to + DRAFT;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(dirname(to), { recursive: true });
    const local = this.repository.git.at(dirname(to)).with('protocol.file.allow=always');
    await local.run(['clone', '--quiet', '--bare', '--', from, draft]);
    const git = local.inGitFolder(draft);
    const change = (...args: string[]): Promise<string> =>
      local.run(['config', '--file', join(draft, 'config'), ...args]);
    await change('core.bare', 'false');
    await change('--remove-section', 'remote.origin');
    for (const [key, value] of await local.settings(COPIED_SETTINGS, '--file', join(from, 'config')))
      await change('--add', '--', key, value);
    await git.fetchLocal(from, '+refs/remotes/*:refs/remotes/*');
    renameSync(draft, to);
  }

  private withLock<T>(clone: string, gitLocks: string[], work: (git: Git) => Promise<T>): Promise<T> {
    return this.repository.withLock(`submodule-${digest(this.storeOf(clone), 12)}`, gitLocks, work);
  }
}

export async function sourcesIn(checkout: Git, outer = ''): Promise<Sources> {
  const sources: Sources = {};
  for (const [path, place] of await submodulePlaces(checkout)) {
    const folder = join(checkout.cwd, path);
    const gitFolder = folder.startsWith(checkout.cwd + sep) && gitFolderOf(folder);
    if (gitFolder)
      Object.assign(
        sources,
        { [join(outer, place)]: gitFolder },
        await sourcesIn(checkout.at(folder), join(outer, place)),
      );
  }
  return sources;
}
