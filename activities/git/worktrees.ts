import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Checkout } from '../../dsl/compiled-flow';
import type { StepContext } from '../../protocol/step';
import { digest } from '../../storage/digest';
import { isDiskFull } from '../../storage/disk-space';
import { lastingHome } from '../../storage/ephemeral';
import { markIfDiskIsFull } from '../../storage/git/full-disk';
import { GitError } from '../../storage/git/git';
import { ensureWorktree } from '../../storage/git/open-worktree';
import { Repository } from '../../storage/git/repository';
import { Worktree } from '../../storage/git/worktree';
import { Lock } from '../../storage/lock';
import { ActivityContext, detachSignal, type WorkerContext } from '../context';
import { trustedVariables } from '../sandbox/program';
import { ForkBounds } from './fork-bounds';
import { beginMerge, leaveMerge, mergeCommit } from './merge';
import { SetUpError, setUpWorktree } from './set-up';

interface OpenWorktreeInput {
  context: StepContext;
  branch?: string;
  from?: string;
  setup?: string;
  /** Tells this execution from all others, to name a branch by. Empty when a run comes back to a block that it is in. */
  key: string;
}

/** The start of a `worktree` block. */
export async function openWorktree(worker: WorkerContext, input: OpenWorktreeInput): Promise<Checkout> {
  const { context, key } = input;
  const activity = new ActivityContext(worker, context);
  const repository = await Repository.around(context.cwd, trustedVariables(activity));
  const { git } = repository;
  const branch =
    input.branch ?? `tenuto/${context.run.replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 60)}-${digest(key, 6)}`;
  if (branch.startsWith('-') || (await git.attempt(['check-ref-format', `refs/heads/${branch}`])).code !== 0)
    throw new GitError(`\`${branch}\` cannot be the name of a branch`);
  const bounds = ForkBounds.of(repository, context.run);
  const from = bounds ? bounds.translate(input.from) : input.from;
  return withBranchLock(repository, branch, async () => {
    await bounds?.claim(branch, key !== '');
    return open(activity, repository, branch, { ...input, from });
  });
}

async function open(
  activity: ActivityContext,
  repository: Repository,
  branch: string,
  input: OpenWorktreeInput,
): Promise<Checkout> {
  const { context, key, setup, ...given } = input;
  const { git } = repository;
  // The person may have switched branches since an earlier attempt.
  const { block } = Worktree.recorded(repository, branch)?.state ?? {};
  const from = given.from ?? (block?.key === key ? block.from : await git.branch());
  const start = await (from === undefined ? git.resolve('HEAD') : git.tipOf(from));
  if (!start)
    throw new GitError(given.from ? `there is no branch ${from}` : 'the repository has no commit yet');

  const worktree = await ensureWorktree(
    repository,
    branch,
    start,
    join(realpathSync(lastingHome(activity.home.path)), 'worktrees'),
  );
  // A block that begins here counts on nothing that was lost.
  if (key && (block?.key !== key || worktree.state.wasLost))
    await worktree.remember({ block: { key, from }, wasLost: undefined });
  const cwd = resolve(worktree.state.path, repository.prefix);
  mkdirSync(cwd, { recursive: true });
  if (setup) {
    try {
      await setUpWorktree(activity, worktree, { command: setup, cwd, parts: unusedSpoolParts(activity) });
    } catch (error) {
      // The body has not begun, and a resume names another branch.
      if (error instanceof SetUpError && !given.branch) await worktree.remove(worktree.state.base);
      throw error;
    }
  }
  return {
    branch,
    cwd,
    origin: context.cwd,
    repository: repository.shared,
    ...(from && { from }),
    ...(setup && { setup }),
  };
}

/** Below zero, since a run that comes back to a block does so with the spool of its next step. */
function unusedSpoolParts({ step }: ActivityContext): number[] {
  let part = -1;
  while (existsSync(step.part(part).path)) part--;
  return [part, part - 1];
}

/** The end of one whose body passed. If this fails, the branch and its worktree stay. */
export async function mergeWorktree(worker: WorkerContext, context: StepContext): Promise<void> {
  const { checkout, run } = context;
  if (!checkout) throw new Error('this step is in no worktree');
  const repository = await Repository.around(
    checkout.origin,
    trustedVariables(new ActivityContext(worker, context)),
  );
  await ForkBounds.of(repository, run)?.checkMerge(checkout);
  return withBranchLock(repository, checkout.branch, () => merge(repository, checkout, run));
}

/** An attempt that timed out, as in a freeze, may still be at work. The next would undo its merge under its hands. */
export function withBranchLock<T>(
  repository: Repository,
  branch: string,
  work: () => Promise<T>,
): Promise<T> {
  return Lock.during(repository.lockFile(`block-${digest(branch, 16)}`), work, detachSignal());
}

async function merge(repository: Repository, checkout: Checkout, run: string): Promise<void> {
  const { branch, from, origin } = checkout;
  const { git } = repository;
  const worktree = Worktree.recorded(repository, branch);
  const tipOfTarget = (): Promise<string | undefined> => (from === undefined ? git.head() : git.tipOf(from));
  if (worktree?.state.removal) return worktree.remove();
  if (!worktree && !existsSync(checkout.cwd)) {
    // An earlier attempt got to the end.
    const [work, tip] = [await git.tipOf(branch), await tipOfTarget()];
    if (!work || (tip && (await git.contains(tip, work)))) return;
  }
  if (!worktree?.isWhole || worktree.state.wasLost)
    throw new GitError(
      `${branch} was not merged: ${missingWorktreeMessage(checkout)}. To do the block's work again, resume with \`--from worktree\``,
    );

  const notMerged = (why: string): GitError =>
    new GitError(`${branch} was not merged: ${why}\nThe work is in ${worktree.state.path}`);
  await leaveMerge(worktree);
  const commit = await worktree.commit(`Work of ${run}`);
  const unreachable = (await worktree.unreachableCommits()).map(
    ({ what, commit: id }) => `${what} (${id.slice(0, 8)})`,
  );
  if (unreachable.length > 0)
    throw notMerged(
      `no branch holds ${unreachable.join(', or ')}. Bring that in, or give it a branch with \`git branch\``,
    );

  const last = await repository.withLock('merge', [], async () => {
    const tip = await tipOfTarget();
    if (!tip) throw new GitError(`the branch ${from} is gone. The work is on ${branch}`);
    if (await git.contains(tip, commit)) return commit;
    try {
      const conflicts = await beginMerge(worktree, commit, tip);
      if (conflicts.length > 0) throw new GitError(`it conflicts in ${conflicts.join(', ')}`);
      const caughtUp = await worktree.commit('Catch up');
      const merged = await mergeCommit(worktree, mergeSubject(branch));
      await (from === undefined
        ? repository.fastForwardIn(origin, merged)
        : repository.fastForward(from, merged, tip));
      return caughtUp;
    } catch (error) {
      await markIfDiskIsFull(error);
      await leaveMerge(worktree);
      throw isDiskFull(error) ? error : notMerged((error as Error).message);
    }
  });
  if (!(await worktree.holdsOnly(last))) {
    await worktree.remember({ merging: undefined });
    throw notMerged('something was still changing it, and its last changes are left');
  }
  // The work may have gone to a detached HEAD, or `from` may be the branch itself.
  const holders = await git.lines(
    'for-each-ref',
    '--format=%(refname:lstrip=2)',
    `--contains=${commit}`,
    'refs/heads/',
  );
  await worktree.remove(holders.some((holder) => holder !== branch) ? last : undefined);
}

export function mergeSubject(branch: string): string {
  return `Merge branch '${branch}'`;
}

export function missingWorktreeMessage({ branch, cwd }: Checkout): string {
  return `its worktree ${cwd} went missing, with whatever was not committed to ${branch}`;
}
