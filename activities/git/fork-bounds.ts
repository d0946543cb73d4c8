import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Checkout } from '../../dsl/compiled-flow';
import { digest } from '../../storage/digest';
import { namesIn, readJson, readText, writeDurably } from '../../storage/files';
import { GitError } from '../../storage/git/git';
import type { Repository } from '../../storage/git/repository';
import { Worktree } from '../../storage/git/worktree';
import { isWithin, realPath } from '../sandbox/paths';

const forkSchema = z.object({
  branch: z.string(),
  /** The branch that the first run had checked out. */
  standsFor: z.string().optional(),
});

type Fork = z.infer<typeof forkSchema>;

/** Keeps a fork to its own branches. It shares a repository with the first run, and its journal names that run's worktrees. */
export class ForkBounds {
  private constructor(
    private readonly repository: Repository,
    private readonly folder: string,
    readonly fork: Fork,
  ) {}

  /** Absent if the run is no fork. */
  static of(repository: Repository, run: string): ForkBounds | undefined {
    const folder = folderOf(repository, run);
    const fork = readJson(join(folder, 'fork.json'));
    return fork === undefined ? undefined : new ForkBounds(repository, folder, forkSchema.parse(fork));
  }

  static record(repository: Repository, run: string, fork: Fork): Promise<void> {
    return writeDurably(join(folderOf(repository, run), 'fork.json'), JSON.stringify(fork));
  }

  /** What a block's `from` means in the fork. */
  translate(from: string | undefined): string | undefined {
    return from !== undefined && from === this.fork.standsFor ? this.fork.branch : from;
  }

  /** Throws unless the fork has made the branch, or is about to. */
  async claim(branch: string, isBeginning: boolean): Promise<void> {
    const file = join(this.folder, 'branches', digest(branch, 16));
    if (existsSync(file)) return;
    if (!isBeginning)
      throw new GitError(
        `a fork cannot work on ${branch}, which is another run's. Fork from before its block`,
      );
    if (await this.repository.git.tipOf(branch))
      throw new GitError(
        `a fork cannot work on ${branch}, which it did not make. Give the block another \`branch\``,
      );
    await writeDurably(file, branch);
  }

  /** Throws if the merge would change a branch or a folder that is not the fork's. */
  async checkMerge({ branch, from, origin, cwd }: Checkout): Promise<void> {
    const own = [this.fork.branch, ...this.claimed()];
    if (from !== undefined && own.includes(from)) return;
    // A step may have switched one of the fork's worktrees to another branch, or to none.
    const target = from === undefined ? origin : await this.repository.git.checkoutOf(from);
    const folders = own.flatMap((one) => Worktree.recorded(this.repository, one)?.state.path ?? []);
    if (target && folders.some((folder) => isWithin(realPath(target), realPath(folder)))) return;
    throw new GitError(
      `${branch} was not merged: a fork cannot merge into ${from ?? origin}, which is not its own\nThe work is in ${cwd}`,
    );
  }

  private claimed(): string[] {
    const folder = join(this.folder, 'branches');
    return namesIn(folder).flatMap((name) => readText(join(folder, name)) ?? []);
  }
}

function folderOf(repository: Repository, run: string): string {
  return repository.own('forks', digest(run, 16));
}
