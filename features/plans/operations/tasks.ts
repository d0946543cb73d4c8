import { z } from 'zod';
import { leaveMerge } from '../../../activities/git/merge';
import { Worktree } from '../../../storage/git/worktree';
import { workerOperation } from '../../operation';
import { shortCommit, taskOfBranch } from '../branches';
import { addItem, definitionOf, taskIn } from '../record';
import { setUp } from './commands';
import { commitPermitted } from './commit';
import { PlanContext, TaskContext } from './context';
import { gapsIn } from './work';

// What comes before and after a task's flow, whichever flow that is.

/** Whether all that the task depends on is merged. */
export const admitTask = workerOperation({ branch: z.string() }, async (activity, { branch }) => {
  const { plan, task } = namesIn(branch);
  const { record } = await PlanContext.of(activity, plan);
  return definitionOf(record, task)?.dependsOn.every((id) => taskIn(record, id).state === 'merged');
});

/** Readies the worktree. `proven` is whether evidence still holds for what is in it. */
export const startTask = workerOperation({}, async (activity) => {
  const context = await TaskContext.in(activity);
  const { task, progress, worktree } = context;
  if (progress.state !== 'running') {
    const who = [task.role, task.worker.agent, task.worker.model].filter(Boolean).join(', ');
    await context.note('started', who, (one, { messages }) =>
      Object.assign(one, { state: 'running', heard: messages.length }),
    );
  }
  await leaveMerge(worktree);
  await setUp(context);

  const { evidence, gaps } = progress;
  if (!evidence) return { proven: false };
  const holds = evidence.fingerprint === task.fingerprint && (await worktree.holdsOnly(evidence.commit));
  if (holds && evidence.passed && gaps.length === 0) return { proven: true };
  await context.note(
    'lapsed',
    `the evidence for ${shortCommit(evidence.commit)} no longer holds`,
    (one) => delete one.evidence,
  );
  return { proven: false };
});

/** Names the commit that may be merged, and the deviation that a person must first approve, if any. */
export const acceptTask = workerOperation({}, async (activity) => {
  const context = await TaskContext.in(activity);
  const { task, progress, record, worktree } = context;
  const { evidence, deviation = '' } = progress;
  if (evidence && !evidence.passed) throw new Error(gapsIn(evidence).join('\n\n'));
  const commit = evidence?.commit ?? (await commitPermitted(context, `${task.title}\n`));
  const accepted = { id: task.id, commit, short: shortCommit(commit), folder: worktree.state.path };
  if (!deviation || record.mode !== 'autonomous') return { ...accepted, deviation };
  await context.folder.update((latest) =>
    addItem(latest, { kind: 'decision', task: task.id, text: `Left the plan: ${deviation}` }),
  );
  return { ...accepted, deviation: '' };
});

export const blockTask = workerOperation(
  { branch: z.string() },
  async (activity, { branch }, failure = 'its flow failed') => {
    const { plan, task } = namesIn(branch);
    const context = await PlanContext.of(activity, plan);
    await context.tell(task, 'blocked', failure.split('\n', 1).join(), (one) =>
      Object.assign(one, { state: 'blocked', reason: failure }),
    );
    const worktree = Worktree.find(context.repository, branch);
    if (worktree) await leaveMerge(worktree);
    return `${task} is blocked`;
  },
);

function namesIn(branch: string): { plan: string; task: string } {
  const names = taskOfBranch(branch);
  if (!names) throw new Error(`${branch} is not the branch of a task`);
  return names;
}
