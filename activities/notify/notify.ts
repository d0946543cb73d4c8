import { ApplicationFailure, log } from '@temporalio/activity';
import { SKIPS_WORKFLOW } from '../../protocol/notices';
import type { Question } from '../../protocol/run';
import type { StepContext } from '../../protocol/step';
import { FollowerMark } from '../../storage/followers';
import { ActivityContext } from '../context';
import type { WorkerWithFeatures } from '../features';
import { startOnce } from '../temporal';
import { dispatch } from './dispatch';
import { type Ending, endNotice, questionNotice } from './notices';
import type { SkipWatch } from './skips';

/** For `@notify` and `fallback=notify`. */
export function notify(
  worker: WorkerWithFeatures,
  { context, message }: { context: StepContext; message: string },
): Promise<void> {
  return loggingErrors(async () => {
    const activity = new ActivityContext(worker, context);
    await dispatch(worker, activity, 'message', { event: 'message', title: context.run, message });
    const spool = activity.step.part(0);
    await spool.once(() => {
      spool.append('stdout', `${message}\n`);
      return Promise.resolve(true);
    });
  });
}

/** `schedule` is the one that started the run. */
export function announceQuestions(
  worker: WorkerWithFeatures,
  { context, questions, schedule }: { context: StepContext; questions: Question[]; schedule?: string },
): Promise<void> {
  return loggingErrors(async () => {
    const activity = new ActivityContext(worker, context);
    for (const question of questions)
      await dispatch(worker, activity, question.id, questionNotice(context.run, question), question);
    if (schedule === undefined) return;
    const workflowId = `${SKIPS_WORKFLOW}/${context.run}/${context.spool}`;
    await startOnce(worker, SKIPS_WORKFLOW, workflowId, { context, schedule } satisfies SkipWatch);
  });
}

/** Whoever follows a run sees it end. A failure is told all the same. */
export function announceEnd(
  worker: WorkerWithFeatures,
  { context, ending }: { context: StepContext; ending: Ending },
): Promise<void> {
  return loggingErrors(async () => {
    const mark = new FollowerMark(worker.home, context.run);
    if (ending.status === 'failed' || !mark.isHeld())
      await dispatch(worker, new ActivityContext(worker, context), 'end', endNotice(context.run, ending));
    mark.remove();
  });
}

/** No run fails over a notification. */
async function loggingErrors(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof ApplicationFailure && !error.nonRetryable) throw error;
    log.warn('A notification was lost', { error });
  }
}
