import { ApplicationFailure, Context } from '@temporalio/activity';
import { type Client, isGrpcServiceError, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { WORKFLOW_TASK_TIMEOUT_MS } from '../protocol/names';
import type { WorkerContext } from './context';

/** gRPC's INVALID_ARGUMENT, NOT_FOUND, PERMISSION_DENIED, UNIMPLEMENTED and UNAUTHENTICATED. */
const REFUSALS = [3, 5, 7, 12, 16];

/** For activities that call Temporal themselves. Unless the server refuses the call, the activity is tried again. */
export async function withTemporal<T>(work: (client: Client) => Promise<T>): Promise<T> {
  try {
    return await work(Context.current().client);
  } catch (error) {
    const refusal = refusalIn(error);
    if (refusal !== undefined) throw ApplicationFailure.nonRetryable(`Temporal refused a call: ${refusal}`);
    throw ApplicationFailure.fromError(error, { nonRetryable: false, nextRetryDelay: '2s' });
  }
}

function refusalIn(error: unknown): string | undefined {
  if (isGrpcServiceError(error)) return REFUSALS.includes(error.code) ? error.details : undefined;
  return error instanceof Error ? refusalIn(error.cause) : undefined;
}

/** How to start one of Tenuto's own workflows for this worker's project. */
export function onThisProject({ home, name: worker }: WorkerContext): {
  taskQueue: string;
  workflowTaskTimeout: number;
} {
  const taskQueue = home.worker(worker).state()?.taskQueue ?? Context.current().info.taskQueue;
  return { taskQueue, workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS };
}

/** Starts a workflow that outlives the run, unless one with this id was ever started. */
export function startOnce(
  worker: WorkerContext,
  type: string,
  workflowId: string,
  input: unknown,
): Promise<void> {
  return withTemporal(async ({ workflow }) => {
    const options = { ...onThisProject(worker), workflowId, args: [input] };
    await workflow.start(type, { ...options, workflowIdReusePolicy: 'REJECT_DUPLICATE' }).catch((error) => {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    });
  });
}
