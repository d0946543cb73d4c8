import { beginMerge, leaveMerge } from '../../../activities/git/merge';
import { type Git, GitError } from '../../../storage/git/git';
import { keptBranch } from '../../../storage/git/kept-branch';
import { updateSubmodules } from '../../../storage/git/submodules';
import { Worktree } from '../../../storage/git/worktree';
import { claimBranch } from './claim';
import { Remote } from './remote';
import type { Session } from './session';

/** A push that loses to someone else's is tried again, with their commits. */
const PUSH_TRIES = 3;

/** The branch of the `worktree` block that a step is in, and its twin on GitHub. */
export class Branch {
  readonly git: Git;
  readonly name: string;

  private constructor(
    private readonly session: Session,
    readonly remote: Remote,
    private readonly worktree: Worktree,
    readonly base: string,
    private readonly baseTip: string,
  ) {
    this.git = worktree.git;
    this.name = worktree.state.branch;
  }

  /** An empty `base` is the repository's default branch. */
  static async of(session: Session, base: string): Promise<Branch> {
    const { activity } = session;
    const { checkout } = activity.context;
    if (!checkout)
      throw new Error('this step must stand in a `worktree(merge=false)` block, whose branch it works on');
    const { branch } = checkout;
    const remote = await Remote.of(session);
    const target = base || remote.defaultBranch;
    if (branch === target || branch === remote.defaultBranch)
      throw new Error(
        `Tenuto never pushes to the base branch, ${branch}. Give the worktree another \`branch\``,
      );
    const holder = await claimBranch(activity, remote.repository, branch);
    if (holder) throw new Error(`the run ${holder} is working on ${branch}`);
    const worktree = Worktree.find(remote.repository, branch);
    if (!worktree) throw new Error(`the worktree of ${branch} is missing`);
    await leaveMerge(worktree);
    return new Branch(session, remote, worktree, target, await remote.fetchBase(target));
  }

  /** Where the branch left its base. */
  start(): Promise<string> {
    return this.git.run(['merge-base', this.baseTip, 'HEAD']);
  }

  /** The tip on GitHub, when it was last pushed or taken in. */
  shared(): Promise<string | undefined> {
    return this.git.resolve(sharedRef(this.name));
  }

  /** Commits all that is there. An agent's own commits become one, if a message of theirs is not fit to publish. */
  async commit(message: string): Promise<string> {
    const { git, session } = this;
    const fit = session.publish(message).trim() || 'Further changes';
    const head = await this.worktree.commit(fit);
    const published = [this.baseTip, await this.shared(), await this.remote.fetch(this.name)];
    const range = [head, '--not', ...published.flatMap((commit) => commit ?? []), '--'];
    const messages = await git.list('log', '-z', '--format=%B', ...range);
    if (messages.every((one) => session.publish(one) === one)) return head;

    const listed = await git.lines('rev-list', '--boundary', ...range);
    const edges = listed.filter((line) => line.startsWith('-')).map((line) => line.slice(1));
    const parents = (await git.lines('merge-base', '--independent', ...edges)).flatMap((edge) => [
      '-p',
      edge,
    ]);
    const squashed = await git.asAuthor(['commit-tree', `${head}^{tree}`, ...parents], { input: fit });
    await this.remote.repository.moveBranch(this.name, squashed, head);
    return squashed;
  }

  /**
   * Takes in what others pushed. Call it with everything committed. If the work here does not go with theirs, it
   * fails, or with `givesWay` moves that work to a branch of its own.
   */
  async takeIn({ givesWay }: { givesWay: boolean }): Promise<void> {
    const { git, name } = this;
    const tip = await this.remote.fetch(name);
    if (!tip) return;
    const [head, shared] = [await git.head(), await this.shared()];
    // A merge would bring back the commits that they took out.
    const isRewritten = shared !== undefined && !(await git.contains(tip, shared));
    let clash: string | undefined;
    if ((await git.contains(tip, head)) || (isRewritten && (await git.contains(shared, head))))
      await this.moveTo(tip);
    else if (isRewritten) clash = 'someone has rewritten it';
    else if (!(await git.contains(head, tip))) clash = await this.merge(head, tip);

    if (clash) {
      if (!givesWay)
        throw new GitError(`the work does not go with ${name} on GitHub: ${clash}. It is in ${git.cwd}`);
      if (!(await git.tipOf(keptBranch(head))))
        await this.remote.repository.moveBranch(keptBranch(head), head);
      await this.moveTo(tip);
    }
    await this.noteShared(tip);
  }

  /** Returns the new tip on GitHub. */
  async push(options: { givesWay: boolean }): Promise<string> {
    for (let tries = 1; ; tries++) {
      await this.takeIn(options);
      const [head, before] = [await this.git.head(), await this.remote.tipOf(this.name)];
      try {
        if (head !== before) await this.remote.push(await this.start(), head, this.name);
      } catch (error) {
        const hasMoved =
          error instanceof GitError && (await this.remote.tipOf(this.name)) !== (await this.shared());
        if (hasMoved && tries < PUSH_TRIES) continue;
        throw error;
      }
      await this.noteShared(head);
      return head;
    }
  }

  private async merge(head: string, tip: string): Promise<string | undefined> {
    const { worktree } = this;
    const conflicts = await beginMerge(worktree, head, tip);
    if (conflicts.length > 0) {
      await leaveMerge(worktree);
      return `they conflict in ${conflicts.join(', ')}`;
    }
    await worktree.commit(`Merge what others pushed to ${this.name}`);
    await worktree.remember({ merging: undefined });
    return undefined;
  }

  private moveTo(commit: string): Promise<void> {
    const { worktree } = this;
    return worktree.withLock(async (git) => {
      await git.run(['reset', '--hard', '--quiet', commit]);
      await updateSubmodules({ ...worktree.root, git }, worktree.stores);
    });
  }

  private async noteShared(commit: string): Promise<void> {
    const { repository } = this.remote;
    const ref = sharedRef(this.name);
    await repository.withLock('repository', [`${repository.shared}/${ref}.lock`], (git) =>
      git.run(['update-ref', ref, commit]),
    );
  }
}

export function sharedRef(branch: string): string {
  return `refs/tenuto/github/${branch}`;
}
