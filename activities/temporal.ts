import { ApplicationFailure, Context } from '@temporalio/activity';
import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../protocol/names';
import type { Host } from './context';

/** For activities that call Temporal themselves. If the server is away, the activity is tried again. */
export async function withTemporal<T>(work: (client: Client) => Promise<T>): Promise<T> {
  try {
    return await work(Context.current().client);
  } catch (error) {
    throw ApplicationFailure.fromError(error, { nonRetryable: false, nextRetryDelay: '2s' });
  }
}

/** How to start one of Tenuto's own workflows for this worker's project. */
export function onThisProject({ home, worker }: Host): { taskQueue: string; workflowTaskTimeout: number } {
  const taskQueue = home.worker(worker).state()?.taskQueue ?? Context.current().info.taskQueue;
  return { taskQueue, workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS };
}

/** Starts a workflow that outlives the run, unless one with this id was ever started. */
export function startOnce(host: Host, type: string, workflowId: string, input: unknown): Promise<void> {
  return withTemporal(async ({ workflow }) => {
    const options = { ...onThisProject(host), workflowId, args: [input] };
    await workflow.start(type, { ...options, workflowIdReusePolicy: 'REJECT_DUPLICATE' }).catch((error) => {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    });
  });
}
