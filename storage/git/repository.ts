import { rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readText } from '../files';
import { Lock } from '../lock';
import { movingSubmodules } from './fast-forward';
import { markIfDiskIsFull } from './full-disk';
import { Git, GitError } from './git';

/** A git repository, as seen from one folder of one of its checkouts. */
export class Repository {
  private constructor(
    /** In the root of that checkout. */
    readonly git: Git,
    /** The part of `.git` that all worktrees share. */
    readonly shared: string,
    /** The way from the root to the folder: empty, or with a last slash. */
    readonly prefix: string,
  ) {}

  static async around(folder: string, env: Record<string, string>): Promise<Repository> {
    const git = new Git(folder, env);
    const { code, stdout, stderr } = await git.attempt([
      'rev-parse',
      '--show-toplevel',
      '--git-common-dir',
      '--show-prefix',
    ]);
    const [root = '', shared = '', prefix = ''] = stdout.split('\n');
    if (code !== 0)
      throw new GitError(`${folder} is not in a git repository that can be used (${stderr.trim()})`);
    return new Repository(git.at(root), resolve(folder, shared), prefix);
  }

  /** A path in Tenuto's own part of `.git`, which no checkout shows and no push sends. */
  own(...names: string[]): string {
    return join(this.shared, 'tenuto', ...names);
  }

  refLock(branch: string): string {
    return join(this.shared, 'refs', 'heads', `${branch}.lock`);
  }

  /** A lock of Tenuto's own. Other versions on this machine look for it in the same folder. */
  lockFile(name: string): string {
    return this.own('turns', name);
  }

  /**
   * Git gives up when it meets a lock, so those who change the same files hold a lock of ours. `gitLocks` are the
   * lock files that git may leave if it is killed meanwhile. Whoever comes next removes them.
   */
  withLock<T>(name: string, gitLocks: string[], work: (git: Git) => Promise<T>): Promise<T> {
    const file = this.lockFile(name);
    return Lock.during(file, async ({ fd }) => {
      for (const stale of readText(file)?.split('\n') ?? []) if (stale) rmSync(stale, { force: true });
      writeFileSync(file, gitLocks.join('\n'));
      try {
        return await work(this.git.holding(fd));
      } finally {
        writeFileSync(file, '');
      }
    }).catch(async (error: unknown) => {
      await markIfDiskIsFull(error);
      throw error;
    });
  }

  /** Moves a branch on, unless it has moved since. With no `from`, it must not exist yet. */
  async moveBranch(branch: string, to: string, from = ''): Promise<void> {
    await this.withLock('repository', [this.refLock(branch)], (git) =>
      git.run(['update-ref', '-m', 'tenuto', `refs/heads/${branch}`, to, from]),
    );
  }

  /** As `moveBranch`, and a checkout of the branch moves with it. Git refuses if that would lose an edit. */
  async fastForward(branch: string, to: string, from: string): Promise<void> {
    const folder = await this.git.checkoutOf(branch);
    await (folder ? this.fastForwardIn(folder, to) : this.moveBranch(branch, to, from));
  }

  async fastForwardIn(folder: string, to: string): Promise<void> {
    await this.withLock('repository', [], (git) =>
      movingSubmodules(git.at(folder), this.shared, to, () =>
        git.at(folder).run(['merge', '--ff-only', '--no-autostash', '--no-verify-signatures', to]),
      ),
    );
  }

  async deleteBranch(branch: string, at: string): Promise<void> {
    await this.withLock('repository', [this.refLock(branch)], (git) =>
      git.run(['update-ref', '-d', `refs/heads/${branch}`, at]),
    );
  }
}
