import { existsSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { writeDurably } from '../files';
import { type Change, type Git, GitError } from './git';
import { keptBranch } from './kept-branch';
import {
  gitFolderOf,
  type Module,
  type ModuleStatus,
  statusOf,
  submoduleAt,
  submoduleFoldersIn,
  submodulePaths,
} from './modules';
import type { Repository } from './repository';
import { SetUpFiles } from './set-up-files';
import { SubmoduleStores } from './submodule-stores';
import { updateSubmodules } from './submodules';
import { commitBlockersIn, type UnreachableCommit, unreachableCommitsIn } from './unsaved';
import { foldersOf } from './worktree-include';
import { fileOf, gitLocksOf, keyOf, readState, type WorktreeState } from './worktree-state';

const FROM_STDIN = ['--pathspec-from-file=-', '--pathspec-file-nul'];

interface CommitOptions {
  /** Called for each module once it is staged. It may take some of that back. */
  inspect?: (module: Module) => Promise<void>;
  /** The commit is only for the reflog, so nothing is refused, and nothing is kept on a submodule's branch. */
  isAbandoned?: boolean;
}

/** A module whose `changes` are without set-up files. */
interface ModuleChanges extends ModuleStatus {
  setUpFiles: string[];
}

/** A worktree that Tenuto made. Each change to it may be cut short at any moment, and made again. */
export class Worktree {
  readonly git: Git;
  private loadedSetUpFiles?: SetUpFiles;

  constructor(
    readonly repository: Repository,
    readonly state: WorktreeState,
  ) {
    this.git = repository.git.at(state.path);
  }

  /** Only one that is ready for work. */
  static find(repository: Repository, branch: string): Worktree | undefined {
    const worktree = Worktree.recorded(repository, branch);
    return worktree?.isWhole ? worktree : undefined;
  }

  /** Also one that is half made, half removed or missing. */
  static recorded(repository: Repository, branch: string): Worktree | undefined {
    const state = readState(repository, branch);
    return state && new Worktree(repository, state);
  }

  get isWhole(): boolean {
    const { path, gitFolder, isBeingMade, removal } = this.state;
    return !isBeingMade && !removal && gitFolderOf(path) === gitFolder;
  }

  /** Its folder went missing, but its git folder still has HEAD, what was staged, and the commits of its submodules. */
  get isRestorable(): boolean {
    const { gitFolder, removal } = this.state;
    return !this.isWhole && !removal && gitFolder !== '' && existsSync(join(gitFolder, 'index'));
  }

  get root(): Module {
    return { git: this.git, prefix: '', gitFolder: this.state.gitFolder };
  }

  get stores(): SubmoduleStores {
    return new SubmoduleStores(this.repository, this.state.gitFolder, this.state.sources);
  }

  get setUpFiles(): SetUpFiles {
    const { path, branch } = this.state;
    return (this.loadedSetUpFiles ??= new SetUpFiles(path, fileOf(this.repository, branch, 'litter')));
  }

  /** What is not committed, in submodules too, apart from set-up files. */
  async changes(): Promise<Change[]> {
    return (await this.moduleChanges()).flatMap(({ prefix, changes }) =>
      changes.map((change) => ({ ...change, path: prefix + change.path })),
    );
  }

  /** Whether it is at this commit, with nothing changed since. */
  async holdsOnly(commit: string | undefined): Promise<boolean> {
    return commit === (await this.git.head()) && (await this.changes()).length === 0;
  }

  /** Why a commit would not put all that is here on the worktree's branch, or would put too much there. */
  async commitBlockers(modules?: ModuleChanges[]): Promise<string[]> {
    const { git, state } = this;
    const { branch, base, merging } = state;
    const found = (modules ?? (await this.moduleChanges())).flatMap((module) =>
      commitBlockersIn(module, merging !== undefined),
    );
    const known = base && (await git.resolve(base)) ? [base] : [];
    const current = await git.branch();
    if (current !== branch && (await git.tipOf(branch))) {
      const lacks = await git.run([
        'rev-list',
        '--max-count=1',
        `refs/heads/${branch}`,
        '--not',
        'HEAD',
        ...known,
        '--',
      ]);
      if (lacks)
        found.push(
          `${current ?? 'a detached HEAD'} is checked out, and lacks commits of ${branch}. Merge the two`,
        );
    }
    const copies = new Set(this.setUpFiles.copies());
    const added = ['log', '-z', '--format=', '--name-only', '--no-renames', '--diff-filter=A', 'HEAD'];
    for (const path of copies.size > 0 ? await git.list(...added, '--not', ...known, '--') : [])
      if (copies.has(path))
        found.push(`${path} came from .worktreeinclude, and was committed. Take it out of that commit`);
    return found;
  }

  async unreachableCommits(): Promise<UnreachableCommit[]> {
    const { git, stores } = this;
    const { branch, gitFolder, earlierStashes = [] } = this.state;
    const unreachable = await unreachableCommitsIn(git, { branch, earlierStashes });
    for (const clone of submoduleFoldersIn(gitFolder)) {
      const store = stores.storeOf(clone);
      for (const { commit, what } of await unreachableCommitsIn(git.inGitFolder(clone))) {
        const isKept = existsSync(store) && (await git.inGitFolder(store).reaches(commit));
        const name = clone.slice(gitFolder.length).replaceAll('/modules/', '/').slice(1);
        if (!isKept) unreachable.push({ commit, what: `${what}, in the submodule ${name}`, clone });
      }
    }
    return unreachable;
  }

  /** Gives an unreachable commit the branch that `keptBranch` names. */
  async keep({ commit, clone }: UnreachableCommit): Promise<void> {
    await (clone ? this.stores.keep(clone, commit) : this.repository.moveBranch(keptBranch(commit), commit));
  }

  /** Commits all that is there, submodules first, on the worktree's own branch, and returns the commit. */
  async commit(message: string, { inspect, isAbandoned }: CommitOptions = {}): Promise<string> {
    const { branch, path } = this.state;
    const modules = await this.moduleChanges();
    const blockers = isAbandoned ? [] : await this.commitBlockers(modules);
    if (blockers.length > 0)
      throw new GitError(`the worktree cannot be committed: ${blockers.join('\n')}\nThe work is in ${path}`);
    // An agent may have made a branch of its own.
    if ((await this.git.branch()) !== branch)
      await this.withLock((git) => git.run(['checkout', '--quiet', '-B', branch]));

    for (const module of modules.toReversed()) {
      await this.withLock((git) => this.stage(module, git.at(module.git.cwd)));
      await inspect?.(module);
      await this.withLock(async (locked) => {
        const git = locked.at(module.git.cwd);
        const isDue =
          existsSync(join(module.gitFolder, 'MERGE_HEAD')) ||
          (
            await git.attempt([
              'diff-index',
              '--cached',
              '--quiet',
              '--ignore-submodules=dirty',
              'HEAD',
              '--',
            ])
          ).code !== 0;
        // A submodule's setting `ignore` would have git see nothing to commit.
        if (isDue) await git.asAuthor(['commit', '--quiet', '--allow-empty', '--file=-'], { input: message });
      });
    }
    if (!isAbandoned) await this.stores.save();
    return this.git.head();
  }

  /** Puts paths of a module back as they are in one of its commits. Those that it lacks are removed. */
  async restore(module: Module, paths: string[], commit: string): Promise<void> {
    if (paths.length === 0) return;
    const input = paths.map((path) => `:(literal)${path}`).join('\0');
    await this.withLock(async (locked) => {
      const git = locked.at(module.git.cwd);
      await git.run(['restore', `--source=${commit}`, '--staged', '--worktree', ...FROM_STDIN], { input });
      await updateSubmodules({ ...module, git }, this.stores, { only: paths });
    });
  }

  /** Undoes the changes to tracked files that are not among those `before`, and returns the new untracked ones. */
  async undoSince(before: Change[]): Promise<string[]> {
    const known = new Set(before.map(({ path }) => path));
    const made: string[] = [];
    for (const module of (await this.moduleChanges()).toReversed()) {
      const { prefix } = module;
      const changes = module.changes.filter(({ path }) => !isAmong(prefix + path, known));
      const pathsOf = (untracked: boolean): string[] =>
        changes.filter(({ isUntracked }) => isUntracked === untracked).map(({ path }) => path);
      await this.restore(module, pathsOf(false), 'HEAD');
      for (const path of pathsOf(true)) made.push(prefix + path);
    }
    return made;
  }

  /** Whatever is not committed goes with it. So does its branch, if that is at `branchAt`. */
  async remove(branchAt?: string): Promise<void> {
    const { repository, state } = this;
    const { branch, path, gitFolder } = state;
    if (!state.removal) {
      if (gitFolder && existsSync(join(gitFolder, 'locked')))
        throw new GitError(`${path} is locked. Unlock it with \`git worktree unlock\``);
      if (gitFolder) await this.stores.save();
      await this.remember({ removal: { branchAt } });
    }
    await repository.withLock(keyOf(repository, branch), [], async () => {
      // Another attempt may have finished this, and the worktree may have been made anew.
      const { removal } = readState(repository, branch) ?? {};
      if (!removal) return;
      // `git worktree remove` cannot finish what it was killed in the middle of.
      await rm(path, { recursive: true, force: true, maxRetries: 3 });
      if (gitFolder)
        await repository.withLock('repository', [], () => rm(gitFolder, { recursive: true, force: true }));
      if (removal.branchAt && removal.branchAt === (await repository.git.tipOf(branch)))
        await repository.deleteBranch(branch, removal.branchAt);
      for (const kind of ['litter', 'json'] as const)
        rmSync(fileOf(repository, branch, kind), { force: true });
    });
  }

  remember(change: Partial<WorktreeState>): Promise<void> {
    return writeDurably(
      fileOf(this.repository, this.state.branch),
      JSON.stringify(Object.assign(this.state, change)),
    );
  }

  withLock<T>(work: (git: Git) => Promise<T>): Promise<T> {
    const { repository } = this;
    const { branch, path, gitFolder } = this.state;
    const locks = [...gitLocksOf(gitFolder), repository.refLock(branch)];
    return repository.withLock(keyOf(repository, branch), locks, (git) => work(git.at(path)));
  }

  private async moduleChanges(): Promise<ModuleChanges[]> {
    const listed = new Set(this.state.litter);
    const modules: ModuleChanges[] = [];
    for (const module of await statusOf(this.root)) {
      const surveyed: ModuleChanges = { ...module, changes: [], setUpFiles: [] };
      for (const change of module.changes) {
        const path = module.prefix + change.path;
        if (change.isUntracked && (isAmong(path, listed) || (await this.setUpFiles.has(path))))
          surveyed.setUpFiles.push(change.path);
        else surveyed.changes.push(change);
      }
      modules.push(surveyed);
    }
    return modules;
  }

  private async stage(module: ModuleChanges, git: Git): Promise<void> {
    const { prefix, index, changes, setUpFiles } = module;
    const repositories = changes.map(({ path }) => path).filter((path) => path.endsWith('/'));
    // Git matches every file against every pattern, so a folder that has only set-up files is left out as a whole.
    const worked = new Set(changes.flatMap(({ path }) => foldersOf(path)));
    const left = new Set(
      [...setUpFiles, ...repositories].map((path) => foldersOf(path).find((one) => !worked.has(one)) ?? path),
    );
    const patterns = ['.', ...[...left].map((path) => `:(exclude,literal)${path.replace(/\/$/, '')}`)];
    // Work may lie outside a sparse checkout.
    await git
      .with('core.sparseCheckout=false')
      .run(['add', '--all', ...FROM_STDIN], { input: patterns.join('\0') });

    const submodules = submodulePaths(index).filter((path) => submoduleAt(module, path));
    // An agent's own `git add --all` takes set-up files with it.
    const swept: string[] = [];
    for (const { path } of index) if (await this.setUpFiles.has(prefix + path)) swept.push(path);
    for (const [option, paths] of Object.entries({ '--add': submodules, '--force-remove': swept }))
      if (paths.length > 0)
        await git.run(['update-index', option, '-z', '--stdin'], { input: paths.join('\0') });
  }
}

/** Folders end in a slash. */
function isAmong(path: string, paths: Set<string>): boolean {
  return paths.has(path) || foldersOf(path).some((folder) => paths.has(folder));
}
