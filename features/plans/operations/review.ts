import { z } from 'zod';
import { patchForAgents } from '../../../activities/git/agent-patch';
import { workerOperation } from '../../operation';
import { shortCommit, taskBranch } from '../branches';
import type { Task, WorkPlan } from '../definition';
import { addItem, taskIn } from '../record';
import { PlanContext, TaskContext } from './context';

// The integration review. Each round is a task of its own, so its fixes are verified and merged as any are.

const MAX_ROUNDS = 3;

const reviewSchema = z.object({ findings: z.array(z.string()), title: z.string(), description: z.string() });

/** A round is due while the plan's branch has a commit that no review has seen. */
export const nextReview = workerOperation({ plan: z.string() }, async (activity, given) => {
  const context = await PlanContext.of(activity, given.plan);
  const { plan } = context;
  const tip = await context.tip();
  return context.changeOnce((record) => {
    const rounds = record.rounds.slice(record.earlierRounds);
    const isStuck = rounds.some(({ id }) => taskIn(record, id).state === 'blocked');
    const due =
      tip !== plan.base.commit && tip !== record.review?.commit && rounds.length < MAX_ROUNDS && !isStuck;
    // No task of a plan has an id that starts like this.
    const id = `_review-${record.rounds.length + 1}`;
    if (due) record.rounds.push(roundOf(plan, id, []));
    return { due, branch: taskBranch(plan.name, id) };
  });
});

/** What the reviewer is shown. */
export const reviewPlan = workerOperation({}, async (activity) => {
  const { plan, record, worktree } = await TaskContext.in(activity);
  const { git } = worktree;
  const tasks = plan.tasks.map(({ id, title, criteria }) => {
    const isMerged = taskIn(record, id).state === 'merged';
    return isMerged ? `- ${id}: ${title} (${criteria.join('; ')})` : `- ${id}: ${title} (NOT on this branch)`;
  });
  return {
    reviewer: plan.roles.reviewer,
    goal: plan.goal || plan.name,
    tasks: tasks.join('\n'),
    earlier: record.review?.findings.join('\n') || 'none',
    diff: patchForAgents(activity, await git.diff(`${plan.base.commit}...HEAD`)),
  };
});

/** Says whether there are findings to fix. Those of the last round are left for the person. */
export const recordReview = workerOperation({ review: reviewSchema }, async (activity, given) => {
  const { plan, task, worktree, folder } = await TaskContext.in(activity);
  const review = { ...given.review, commit: await worktree.git.head() };
  const { findings } = review;
  return folder.update((record) => {
    record.review = review;
    if (findings.length > 0 && record.rounds.length - record.earlierRounds < MAX_ROUNDS) {
      record.rounds = record.rounds.map((round) =>
        round.id === task.id ? roundOf(plan, task.id, findings) : round,
      );
      return true;
    }
    for (const finding of findings)
      addItem(record, {
        kind: 'review',
        text: `The review of ${shortCommit(review.commit)} found: ${finding}`,
      });
    return false;
  });
});

function roundOf({ roles, phases }: WorkPlan, id: string, findings: string[]): Task {
  return {
    id,
    title: 'Address the integration review',
    prompt: `A review of the whole branch found these problems. Fix each, and change nothing else.\n\n${findings.map((one) => `- ${one}`).join('\n')}`,
    phase: phases.length + 1,
    dependsOn: [],
    role: 'integrator',
    worker: roles.integrator,
    fixer: roles.integrator,
    criteria: findings.map((finding) => `This is fixed: ${finding}`),
    verify: [],
    files: [],
    fingerprint: id,
  };
}
