import type { Checkout } from '../../dsl/compiled-flow';
import type { Work } from '../../interpreter';
import type { StepContext } from '../../protocol/step';
import { wholeLinesOf } from '../../protocol/text';
import { ValueStore } from '../../record/value-store';
import { listCandidate, settleCandidates } from '../../storage/git/candidates';
import { type Git, GitError } from '../../storage/git/git';
import { Repository } from '../../storage/git/repository';
import { Worktree } from '../../storage/git/worktree';
import { ActivityContext, type WorkerContext } from '../context';
import { trustedVariables } from '../sandbox/program';
import { patchForAgents } from './agent-patch';
import { recordWinner, winnersOver, winningCommitOf } from './winners';
import { mergeSubject, mergeWorktree, missingWorktreeMessage, withBranchLock } from './worktrees';

const PLAIN_DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', '--submodule=diff'];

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
    if (wasMergedAway(worktree))
      throw new GitError(
        `this block has merged ${branch} already, or its branch was removed. Run the whole block again`,
      );
    // From outside the worktree, where the branch's own `.gitattributes` cannot hide a file.
    const { summary, diff } = await describe(
      activity,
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
  const { branch, from } = checkout;
  // The merge of a run that was cancelled may still be under way.
  await withBranchLock(repository, `best of ${[branch, ...rivals].sort().join(' ')}`, async () => {
    // A resume may have given the first winner's place to a new branch.
    const others = [...rivals, ...winnersOver(repository, [branch, ...rivals])].filter(
      (one) => one !== branch,
    );
    const merged = await mergedAmong(others, repository.git, checkout);
    if (merged)
      throw new GitError(
        `${branch} was not merged, since this block has merged ${merged} already. Reset ${from ?? 'HEAD'} to before that merge, and resume`,
      );
    const worktree = Worktree.find(repository, branch);
    const isRepeated = !worktree || wasMergedAway(worktree);
    const commit = isRepeated
      ? winningCommitOf(repository, branch)
      : (worktree.state.merging?.commit ?? (await repository.git.tipOf(branch)));
    if (commit && !isRepeated) await recordWinner(repository, { branch, commit, rivals });
    await mergeWorktree(worker, context);
    if (isRepeated) await requireMerged(repository.git, checkout, commit);
    await settleCandidates(worker.home, repository, branch, rivals);
  });
}

/** A branch that is gone has nothing to merge, which is right only if its work is there already. */
async function requireMerged(git: Git, checkout: Checkout, commit: string | undefined): Promise<void> {
  const { branch, from = 'HEAD' } = checkout;
  if (!commit) throw new GitError(`${branch} was not merged, since it has been removed`);
  const tip = await tipOfTarget(git, checkout);
  if (!tip || !(await git.contains(tip, commit)))
    throw new GitError(
      `${branch} was merged and removed before, and ${from} no longer has its work. To bring that back: git merge ${commit}`,
    );
}

/** No block began in it: a resume has made it anew, without the work that the first one had. */
function wasMergedAway({ state }: Worktree): boolean {
  return state.block === undefined;
}

function tipOfTarget(git: Git, { from }: Checkout): Promise<string | undefined> {
  return git.resolve(from === undefined ? 'HEAD' : `refs/heads/${from}`);
}

async function mergedAmong(branches: string[], git: Git, checkout: Checkout): Promise<string | undefined> {
  const tip = await tipOfTarget(git, checkout);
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
  activity: ActivityContext,
  git: Git,
  base: string,
  commit: string,
  limit: number,
): Promise<Omit<Work, 'commit'>> {
  const summary = (await git.run([...PLAIN_DIFF, '--shortstat', base, commit, '--'])).trim();
  if (!summary) return { summary: 'no changes', diff: 'It changed nothing.' };
  const files = await git.run([...PLAIN_DIFF, '--stat=120', '--stat-count=100', base, commit, '--']);
  const patch = await git.run([...PLAIN_DIFF, base, commit, '--'], { limit });
  const isCut = patch.length >= limit - 1;
  const text = `${files}\n\n${patchForAgents(activity, isCut ? wholeLinesOf(patch) : patch)}`;
  // No line of the diff can close this fence.
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  const cut = isCut ? `\n\nThe diff is cut here. \`git diff ${base} ${commit}\` shows all of it.` : '';
  return { summary, diff: `${fence}diff\n${text}\n${fence}${cut}` };
}
