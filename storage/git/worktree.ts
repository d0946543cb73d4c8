import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { digest } from '../digest';
import { namesIn, readJson, writeDurably } from '../files';
import { type Git, GitError } from './git';
import type { Repository } from './repository';

interface State {
  branch: string;
  path: string;
  /** This worktree's own part of `.git`. */
  gitFolder: string;
  /** Untracked paths that a set-up command made. They are never committed. */
  litter: string[];
  /** The set-up command that has run here. */
  setUp?: string;
  /** While a merge is under way: the commit that is being merged, and the one that it is merged into. */
  merging?: { commit: string; tip: string; conflicts?: string[] };
}

/** A worktree that Tenuto made. Each change to it may be cut short at any moment, and made again. */
export class Worktree {
  readonly git: Git;

  private constructor(
    readonly repository: Repository,
    readonly state: State,
  ) {
    this.git = repository.git.at(state.path);
  }

  /** The branch's worktree. If there is none it is made under `folder`, and if need be the branch, at `start`. */
  static open(repository: Repository, branch: string, start: string, folder: string): Promise<Worktree> {
    const key = keyOf(repository, branch);
    return repository.inTurn(key, [], async (git) => {
      const found = Worktree.find(repository, branch);
      if (found) return found;

      const path = join(folder, key);
      mkdirSync(folder, { recursive: true });
      const taken = await git.checkoutOf(branch);
      if (taken && basename(taken) !== key)
        throw new GitError(`${branch} is checked out in ${taken}. Switch that to another branch first`);
      // No state names it, so it was never finished and nobody has worked in it.
      rmSync(path, { recursive: true, force: true });
      const where = (await git.tipOf(branch)) ? [path, branch] : ['--no-track', '-b', branch, path, start];
      await repository.inTurn('repository', [repository.refLock(branch)], (shared) =>
        shared.run(['worktree', 'add', '--force', '--force', '--no-checkout', ...where]),
      );
      // The slow part needs no turn at the repository's own files.
      await git.at(path).run(['reset', '--hard', '--quiet']);
      const gitFolder = await git.at(path).run(['rev-parse', '--absolute-git-dir']);
      const worktree = new Worktree(repository, { branch, path, gitFolder, litter: [] });
      await worktree.remember({});
      return worktree;
    });
  }

  static find(repository: Repository, branch: string): Worktree | undefined {
    return Worktree.load(repository, `${keyOf(repository, branch)}.json`);
  }

  static all(repository: Repository): Worktree[] {
    const files = namesIn(repository.own('worktrees')).filter((name) => name.endsWith('.json'));
    return files.flatMap((file) => Worktree.load(repository, file) ?? []);
  }

  private static load(repository: Repository, file: string): Worktree | undefined {
    const state = readJson<State>(repository.own('worktrees', file));
    return state && existsSync(join(state.path, '.git')) ? new Worktree(repository, state) : undefined;
  }

  /** What is not committed, apart from litter. */
  async changes(): Promise<string[]> {
    return (await this.git.changes())
      .map(({ path }) => path)
      .filter((path) => !this.state.litter.includes(path));
  }

  /** Whether it is at this commit, with nothing changed since. */
  async holdsOnly(commit: string | undefined): Promise<boolean> {
    return commit === (await this.git.head()) && (await this.changes()).length === 0;
  }

  /**
   * Commits all that is there, on the worktree's own branch, and returns the commit. `inspect` is called once it
   * is staged, and may take some of it back.
   */
  async commit(message: string, inspect?: () => Promise<void>): Promise<string> {
    const { branch, litter, gitFolder } = this.state;
    await this.inTurn(async (git) => {
      // An agent may have made a branch of its own.
      if ((await git.branch()) !== branch) await git.run(['checkout', '--quiet', '-B', branch]);
      await git.run(['add', '--all', ...FROM_STDIN], {
        input: ['.', ...litter.map((path) => `:(exclude,literal)${path}`)].join('\0'),
      });
    });
    await inspect?.();
    return this.inTurn(async (git) => {
      const isDue =
        existsSync(join(gitFolder, 'MERGE_HEAD')) ||
        (await git.attempt(['diff', '--cached', '--quiet'])).code !== 0;
      if (isDue) await git.asAuthor(['commit', '--quiet', '--file=-'], { input: message });
      return git.head();
    });
  }

  /** Puts these paths back as they are in a commit. Those that it lacks are removed. */
  async restore(paths: string[], commit: string): Promise<void> {
    if (paths.length === 0) return;
    const input = paths.map((path) => `:(literal)${path}`).join('\0');
    await this.inTurn((git) =>
      git.run(['restore', `--source=${commit}`, '--staged', '--worktree', ...FROM_STDIN], { input }),
    );
  }

  async remove(): Promise<void> {
    const { repository, state } = this;
    const main = repository.git.at(repository.shared);
    await repository.inTurn('repository', [], () => main.run(['worktree', 'remove', '--force', state.path]));
    rmSync(this.stateFile, { force: true });
  }

  remember(change: Partial<State>): Promise<void> {
    return writeDurably(this.stateFile, JSON.stringify(Object.assign(this.state, change)));
  }

  inTurn<T>(work: (git: Git) => Promise<T>): Promise<T> {
    const { repository } = this;
    const { branch, path, gitFolder } = this.state;
    const locks = ['index', 'HEAD', 'ORIG_HEAD'].map((name) => join(gitFolder, `${name}.lock`));
    return repository.inTurn(keyOf(repository, branch), [...locks, repository.refLock(branch)], (git) =>
      work(git.at(path)),
    );
  }

  private get stateFile(): string {
    return this.repository.own('worktrees', `${keyOf(this.repository, this.state.branch)}.json`);
  }
}

const FROM_STDIN = ['--pathspec-from-file=-', '--pathspec-file-nul'];

/** A file name that no other branch or repository has. */
function keyOf({ shared }: Repository, branch: string): string {
  const hash = digest(`${shared}\0${branch}`, 8);
  return `${branch.replace(/[^a-z0-9]+/gi, '-').slice(-60)}-${hash}`;
}
