import { ScheduleNotFoundError, WorkflowNotFoundError } from '@temporalio/client';
import { type Memo, MEMO_KEY } from '../../protocol/names';
import type { StepContext } from '../../protocol/step';
import { ActivityContext } from '../context';
import type { WorkerWithFeatures } from '../features';
import { withTemporal } from '../temporal';
import { dispatch } from './dispatch';
import { skipNotice } from './notices';

/** A scheduled run that has asked a question. */
export interface SkipWatch {
  context: StepContext;
  schedule: string;
  /** How many runs the schedule had skipped at the last look. */
  skipped?: number;
}

/** Tells if a run was skipped since the last look, while this one waits. If not yet, says when to look again. */
export async function lookForSkips(
  worker: WorkerWithFeatures,
  { context, schedule, skipped }: SkipWatch,
): Promise<{ skipped: number; nextAt: number } | null> {
  const found = await withTemporal(async (client) => {
    try {
      const { info, policies } = await client.schedule.getHandle(schedule).describe();
      return { info, policies, run: await client.workflow.getHandle(context.run).describe() };
    } catch (error) {
      if (error instanceof ScheduleNotFoundError || error instanceof WorkflowNotFoundError) return undefined;
      throw error;
    }
  });
  if (
    found?.run.status.name !== 'RUNNING' ||
    !['SKIP', 'BUFFER_ONE'].includes(found.policies.overlap ?? 'SKIP')
  )
    return null;

  const { numActionsSkippedOverlap: now, nextActionTimes } = found.info;
  const [question] = (found.run.memo?.[MEMO_KEY] as Memo | undefined)?.questions ?? [];
  if (question && now > (skipped ?? now)) {
    await dispatch(
      worker,
      new ActivityContext(worker, context),
      'skipped',
      skipNotice(schedule, context.run, question),
    );
    return null;
  }
  return nextActionTimes[0] ? { skipped: now, nextAt: nextActionTimes[0].getTime() } : null;
}
