import { join } from 'node:path';
import { z } from 'zod';
import { type Check, describeCheck } from '../../../activities/git/check';
import { beginMerge, leaveMerge, mergeCommit } from '../../../activities/git/merge';
import { keptBranch } from '../../../storage/git/kept-branch';
import { hasConflictMarkers } from '../../../storage/git/unsaved';
import { workerOperation } from '../../operation';
import { mergeMessage, mergesOnBranch, shortCommit } from '../branches';
import { addItem, taskIn } from '../record';
import { runChecks, setUp } from './commands';
import { commitPermitted } from './commit';
import { TaskContext } from './context';
import { demandFix } from './work';

/** How often a task's worktree may change by itself after it was accepted. Each time, it is judged again. */
const MAX_CHANGES = 3;

/** Brings the plan's branch into the task's worktree, unless the task has changed since `commit` was accepted. */
export const mergeTask = workerOperation({ commit: z.string() }, async (activity, { commit }) => {
  const context = await TaskContext.in(activity);
  const { worktree, plan, task, progress, record } = context;
  await leaveMerge(worktree);
  const isOpen = !(await mergesOnBranch(worktree.git, plan)).has(task.id);
  const mayMerge = isOpen && (await worktree.holdsOnly(commit));
  if (mayMerge) await keepStrays(context);
  else if (isOpen) await noteChanges(context);
  if (mayMerge && progress.deviation && record.mode !== 'autonomous')
    await context.note('approved', `its deviation, at ${shortCommit(commit)}`);
  const conflicts = mayMerge ? await beginMerge(worktree, commit, await context.tip()) : [];
  if (conflicts.length > 0) await context.note('conflict', conflicts.join(', '));
  const others = plan.tasks.filter(({ id }) => taskIn(record, id).state === 'merged');
  return {
    conflicts,
    integrator: plan.roles.integrator,
    task: `${task.id}: ${task.prompt}`,
    merged: others.map(({ id, title }) => `- ${id}: ${title}`).join('\n'),
  };
});

/** A stash that an agent forgot is not part of what was judged, so it holds nothing up. */
async function keepStrays({ worktree, folder, task }: TaskContext): Promise<void> {
  for (const unreachable of await worktree.unreachableCommits()) {
    const text = `The agent left ${unreachable.what}. That is not merged, and is kept on the branch ${keptBranch(unreachable.commit)}.`;
    await folder.update((record) => addItem(record, { kind: 'review', task: task.id, text }));
    await worktree.keep(unreachable);
  }
}

/** Throws if the worktree never settles, as when a process that the agent started still writes to it. */
async function noteChanges(context: TaskContext): Promise<void> {
  const paths = (await context.worktree.changes())
    .map(({ path }) => path)
    .slice(0, 5)
    .join(', ');
  if (!paths) return;
  const { timeline } = await context.note('changed', `${paths}, after it was accepted`);
  const sinceStart = timeline.slice(timeline.findLastIndex(({ kind }) => kind === 'started'));
  if (sinceStart.filter(({ kind }) => kind === 'changed').length >= MAX_CHANGES)
    throw new Error(`its worktree changes again after each commit: ${paths}`);
}

/** Verifies the merged tree, and only then moves the plan's branch. Says whether the task is now on it. */
export const landTask = workerOperation({}, async (activity) => {
  const context = await TaskContext.in(activity);
  const { worktree, plan, task, repository, branch } = context;
  const { merging } = worktree.state;
  const isCurrent = merging?.tip === (await context.tip());
  // A second attempt may find the merge over, and must still know what came of it.
  const { candidate, broken } = await context.once('verified', async () => {
    if (!isCurrent) return { candidate: undefined, broken: [] };
    const commit = await context.once('candidate', () => finishMerge(context));
    return { candidate: commit, broken: await verifyMerged(context, commit) };
  });
  if (broken.length > 0) {
    // The fix needs both sides, so the merge stays on the task's branch.
    await worktree.remember({ merging: undefined });
    await demandFix(
      context,
      broken.map((check) => `Together with the tasks merged before it, ${describeCheck(check)}`),
      broken,
    );
    return false;
  }
  if (merging && isCurrent) {
    const folder = await worktree.git.checkoutOf(branch);
    if (folder)
      throw new Error(
        `${branch} is checked out in ${folder}, which must not move. Switch away, and run the plan again`,
      );
    const isUnchanged = (await worktree.holdsOnly(candidate)) && merging.tip === (await context.tip());
    if (isUnchanged)
      await repository.moveBranch(
        branch,
        await mergeCommit(worktree, mergeMessage(plan.name, task)),
        merging.tip,
      );
    else {
      await noteChanges(context).finally(() => worktree.remember({ merging: undefined }));
    }
  }

  await leaveMerge(worktree);
  const merged = (await mergesOnBranch(worktree.git, plan)).get(task.id);
  if (merged)
    await context.note('merged', shortCommit(merged), (one) =>
      Object.assign(one, { state: 'merged', mergeCommit: merged }),
    );
  return merged !== undefined;
});

async function finishMerge(context: TaskContext): Promise<string> {
  const { git, state } = context.worktree;
  const { tip = '', conflicts = [], submodules = [] } = state.merging ?? {};
  const candidate = await commitPermitted(context, `Catch up with ${context.branch}\n`);
  if (conflicts.length === 0) return candidate;
  const marked = conflicts.filter((path) => hasConflictMarkers(join(state.path, path)));
  // The integrator may have aborted a merge.
  let isWhole = await git.contains(candidate, tip);
  for (const { prefix, commit } of submodules)
    isWhole &&= await git.at(join(state.path, prefix)).contains('HEAD', commit);
  if (marked.length > 0 || !isWhole)
    throw new Error(
      `the integrator did not resolve the conflicts in ${(marked.length > 0 ? marked : conflicts).join(', ')}`,
    );
  return candidate;
}

/** Runs the commands of every task that the tree holds, but none that has passed on this very commit. */
async function verifyMerged(context: TaskContext, candidate: string): Promise<Check[]> {
  const { plan, task, record, progress, worktree } = context;
  const tasks = plan.tasks.filter(({ id }) => taskIn(record, id).state === 'merged');
  const proven =
    progress.checks?.commit === candidate ? progress.checks.results.filter(({ passed }) => passed) : [];
  const commands = [...plan.verify, ...[task, ...tasks].flatMap(({ verify }) => verify)].filter(
    (command) => !proven.some((check) => check.command === command),
  );
  // What came in may need other dependencies.
  const isRepeated = candidate !== worktree.state.merging?.commit;
  if (commands.length > 0) await context.once('ready', () => setUp(context, { isRepeated }).then(() => true));
  return (await runChecks(context, commands)).filter(({ passed }) => !passed);
}
