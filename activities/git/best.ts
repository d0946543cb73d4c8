import type { Checkout } from '../../dsl/compiled-flow';
import type { Work } from '../../interpreter';
import type { StepContext } from '../../protocol/step';
import { ValueStore } from '../../record/value-store';
import { listCandidate, settleCandidates } from '../../storage/git/candidates';
import { type Git, GitError } from '../../storage/git/git';
import { Repository } from '../../storage/git/repository';
import { Worktree } from '../../storage/git/worktree';
import { ActivityContext, type WorkerContext } from '../context';
import { trustedVariables } from '../sandbox/program';
import { mergeSubject, mergeWorktree, missingWorktreeMessage, withBranchLock } from './worktrees';

const PLAIN_DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', '--submodule=diff'];
/** A reviewer is not shown what it may not read. */
const NO_SECRETS = ['--', ':/', ':(top,exclude,glob)**/.env', ':(top,exclude,glob)**/.env.*'];

/** Commits all that is in a worktree. With `diffChars` it is a branch of a `best` block, and its work is described. */
export async function commitWorktree(
  worker: WorkerContext,
  { context, diffChars }: { context: StepContext; diffChars?: number },
): Promise<Work | null> {
  const activity = new ActivityContext(worker, context);
  const { checkout, repository } = await placeOf(activity);
  const { branch, origin } = checkout;
  return withBranchLock(repository, branch, async () => {
    const worktree = Worktree.find(repository, branch);
    if (!worktree || worktree.state.wasLost) throw new GitError(missingWorktreeMessage(checkout));
    const commitAll = (): Promise<string> => worktree.commit(`Work of ${context.run}`);
    // Another block may be merging into this worktree.
    if (diffChars === undefined) return repository.withLock('merge', [], commitAll).then(() => null);

    const commit = await commitAll();
    await listCandidate(worker.home, repository, { run: context.run, origin, branch, commit });
    // From outside the worktree, where the branch's own `.gitattributes` cannot hide a file.
    const { summary, diff } = await describe(
      repository.git,
      worktree.state.base ?? commit,
      commit,
      diffChars,
    );
    return { commit, summary, diff: await ValueStore.of(worker.home.blobs).shrink(activity.mask(diff)) };
  });
}

/** Merges the winner of a `best` block, unless a `resume` has picked it after another was merged. */
export async function mergeWinner(
  worker: WorkerContext,
  { context, rivals }: { context: StepContext; rivals: string[] },
): Promise<void> {
  const { checkout, repository } = await placeOf(new ActivityContext(worker, context));
  // The merge of a run that was cancelled may still be under way.
  await withBranchLock(repository, `best of ${[checkout.branch, ...rivals].sort().join(' ')}`, async () => {
    const merged = await mergedAmong(rivals, repository.git, checkout);
    if (merged)
      throw new GitError(
        `${checkout.branch} was not merged, since this block has merged ${merged} already. Reset ${checkout.from ?? 'HEAD'} to before that merge, and resume`,
      );
    await mergeWorktree(worker, context);
    await settleCandidates(worker.home, repository, checkout.branch, rivals);
  });
}

async function mergedAmong(branches: string[], git: Git, { from }: Checkout): Promise<string | undefined> {
  const tip = await git.resolve(from === undefined ? 'HEAD' : `refs/heads/${from}`);
  // A target that is gone is for the merge itself to report.
  if (!tip || branches.length === 0) return undefined;
  const search = [
    '--merges',
    '--fixed-strings',
    ...branches.map((branch) => `--grep=${mergeSubject(branch)}`),
  ];
  const subjects = await git.lines('log', '--format=%s', ...search, tip, '--');
  return branches.find((branch) => subjects.some((subject) => subject.startsWith(mergeSubject(branch))));
}

async function placeOf(activity: ActivityContext): Promise<{ checkout: Checkout; repository: Repository }> {
  const { checkout } = activity.context;
  if (!checkout) throw new Error('this step is in no worktree');
  return { checkout, repository: await Repository.around(checkout.origin, trustedVariables(activity)) };
}

async function describe(
  git: Git,
  base: string,
  commit: string,
  limit: number,
): Promise<Omit<Work, 'commit'>> {
  const summary = (await git.run([...PLAIN_DIFF, '--shortstat', base, commit, '--'])).trim();
  if (!summary) return { summary: 'no changes', diff: 'It changed nothing.' };
  const files = await git.run([...PLAIN_DIFF, '--stat=120', '--stat-count=100', base, commit, '--']);
  const patch = await git.run([...PLAIN_DIFF, base, commit, ...NO_SECRETS], { limit });
  const text = `${files}\n\n${patch}`;
  // No line of the diff can close this fence.
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  const cut =
    patch.length >= limit - 1
      ? `\n\nThe diff is cut here. \`git diff ${base} ${commit}\` shows all of it.`
      : '';
  return { summary, diff: `${fence}diff\n${text}\n${fence}${cut}` };
}
