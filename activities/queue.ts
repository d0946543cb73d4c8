import { Context } from '@temporalio/activity';
import { TerminatedFailure, WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { JOIN_SIGNAL, QUEUE_WORKFLOW, type Ticket } from '../protocol/queues';
import type { Host } from './context';
import { endJobs } from './jobs/end-jobs';
import { onThisProject, withTemporal } from './temporal';

export function joinQueue(host: Host, { name, ticket }: { name: string; ticket: Ticket }): Promise<void> {
  const options = onThisProject(host);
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
export function awaitEnd(host: Host, { run, chain }: Ticket): Promise<void> {
  return withTemporal(async ({ workflow }) => {
    try {
      await Promise.race([workflow.getHandle(run, chain).result(), Context.current().cancelled]);
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return;
      if (!(error instanceof WorkflowFailedError)) throw error;
      // It had no chance to end its processes, and they must not run beside the next holder's.
      if (error.cause instanceof TerminatedFailure) await endJobs(host, chain);
    }
  });
}
