import { Context } from '@temporalio/activity';
import { TerminatedFailure, WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { JOIN_SIGNAL, QUEUE_WORKFLOW, type QueueTicket } from '../protocol/queues';
import type { WorkerContext } from './context';
import { endJobs } from './jobs/end-jobs';
import { onThisProject, withTemporal } from './temporal';

export function joinQueue(
  worker: WorkerContext,
  { name, ticket }: { name: string; ticket: QueueTicket },
): Promise<void> {
  const options = onThisProject(worker);
  return withTemporal(async ({ workflow }) => {
    await workflow.signalWithStart(QUEUE_WORKFLOW, {
      ...options,
      workflowId: `${QUEUE_WORKFLOW}/${options.taskQueue}/${name}`,
      signal: JOIN_SIGNAL,
      signalArgs: [ticket],
    });
  });
}

/** Returns when the run has closed. */
export function awaitEnd(
  worker: WorkerContext,
  { run, chain }: Pick<QueueTicket, 'run' | 'chain'>,
): Promise<void> {
  return withTemporal(async ({ workflow }) => {
    try {
      for (let runId = chain; ;) {
        const closed = workflow
          .getHandle(run, runId)
          .result()
          .then(() => false, wasTerminated);
        if (!(await Promise.race([closed, Context.current().cancelled]))) return;
        // A reset terminates it too, and it goes on.
        const latest = await workflow.getHandle(run).describe();
        if (latest.raw.workflowExecutionInfo?.firstRunId !== chain || latest.status.name === 'TERMINATED')
          break;
        runId = latest.runId;
      }
      // It had no chance to end its processes, and they must not run beside the next holder's.
      await endJobs(worker, chain);
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    }
  });
}

function wasTerminated(error: unknown): boolean {
  if (!(error instanceof WorkflowFailedError)) throw error;
  return error.cause instanceof TerminatedFailure;
}
