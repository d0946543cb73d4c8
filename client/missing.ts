import { ScheduleNotFoundError, WorkflowNotFoundError } from '@temporalio/client';

/** For `catch`: a workflow or a schedule that is not there gives nothing. */
export function unlessMissing(error: unknown): undefined {
  if (!(error instanceof WorkflowNotFoundError || error instanceof ScheduleNotFoundError)) throw error;
}
