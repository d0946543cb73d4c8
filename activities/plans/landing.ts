import { mergeMessage, mergesOnBranch, short } from '../../protocol/plans/branches';
import { type Check, taskIn } from '../../protocol/plans/record';
import { detachSignal } from '../context';
import { beginMerge, leaveMerge, mergeCommit } from '../git/merge';
import type { Operation } from '../operations/operation';
import { describeCheck, runChecks, setUp } from './commands';
import { commitPermitted } from './commit';
import { TaskSite } from './site';
import { demandFix } from './work';

/** Brings the plan's branch into the task's worktree, unless the task has changed since `commit` was accepted. */
export const mergeTask: Operation = async (place, { arguments: { commit } }) => {
  const site = await TaskSite.in(place);
  const { worktree, plan, task, progress, record } = site;
  await leaveMerge(worktree);
  const mayMerge =
    (await worktree.holdsOnly(commit as string)) && !(await mergesOnBranch(worktree.git, plan)).has(task.id);
  if (mayMerge && progress.deviation && record.mode !== 'autonomous')
    await site.note('approved', `its deviation, at ${short(commit as string)}`);
  const conflicts = mayMerge ? await beginMerge(worktree, commit as string, await site.tip()) : [];
  if (conflicts.length > 0) await site.note('conflict', conflicts.join(', '));
  const others = plan.tasks.filter(({ id }) => taskIn(record, id).state === 'merged');
  return {
    conflicts,
    integrator: plan.roles.integrator,
    task: `${task.id}: ${task.prompt}`,
    merged: others.map(({ id, title }) => `- ${id}: ${title}`).join('\n'),
  };
};

/** Verifies the merged tree, and only then moves the plan's branch. Says whether the task is now on it. */
export const landTask: Operation = async (place) => {
  const site = await TaskSite.in(place);
  const { worktree, plan, task, repository, branch } = site;
  const { merging } = worktree.state;
  if (merging?.tip === (await site.tip())) {
    const candidate = await place.step.part('candidate').once(() => finishMerge(site), detachSignal());
    const broken = await verifyMerged(site, candidate);
    if (broken.length > 0) {
      // The fix needs both sides, so the merge stays on the task's branch.
      await worktree.remember({ merging: undefined });
      await demandFix(
        site,
        broken.map((check) => `Together with the tasks merged before it, ${describeCheck(check)}`),
        broken,
      );
      return false;
    }
    const folder = await worktree.git.checkoutOf(branch);
    if (folder)
      throw new Error(
        `${branch} is checked out in ${folder}, which must not move. Switch away, and run the plan again`,
      );
    const isUnchanged = (await worktree.holdsOnly(candidate)) && merging.tip === (await site.tip());
    if (isUnchanged)
      await repository.moveBranch(
        branch,
        await mergeCommit(worktree, mergeMessage(plan.name, task)),
        merging.tip,
      );
    else await worktree.remember({ merging: undefined });
  }

  await leaveMerge(worktree);
  const merged = (await mergesOnBranch(worktree.git, plan)).get(task.id);
  if (merged)
    await site.note('merged', short(merged), (one) =>
      Object.assign(one, { state: 'merged', mergeCommit: merged }),
    );
  return merged !== undefined;
};

async function finishMerge(site: TaskSite): Promise<string> {
  const { git, state } = site.worktree;
  const { tip = '', conflicts = [] } = state.merging ?? {};
  const candidate = await commitPermitted(site, `Catch up with ${site.branch}\n`);
  if (conflicts.length === 0) return candidate;
  const paths = conflicts.map((path) => `:(literal)${path}`);
  const marked = (await git.attempt(['grep', '-lE', '^(<{7}|>{7}) ', '--', ...paths])).stdout.trim();
  if (marked || !(await git.contains(candidate, tip)))
    throw new Error(
      `the integrator did not resolve the conflicts in ${(marked ? marked.split('\n') : conflicts).join(', ')}`,
    );
  return candidate;
}

/** Runs the commands of every task that the tree holds, but none that has passed on this very commit. */
async function verifyMerged(site: TaskSite, candidate: string): Promise<Check[]> {
  const { plan, task, record, progress, worktree } = site;
  const tasks = plan.tasks.filter(({ id }) => taskIn(record, id).state === 'merged');
  const proven =
    progress.checks?.commit === candidate ? progress.checks.results.filter(({ passed }) => passed) : [];
  const commands = [...plan.verify, ...[task, ...tasks].flatMap(({ verify }) => verify)].filter(
    (command) => !proven.some((check) => check.command === command),
  );
  // What came in may need other dependencies.
  if (commands.length > 0 && candidate !== worktree.state.merging?.commit) await setUp(site);
  return (await runChecks(site, commands)).filter(({ passed }) => !passed);
}
