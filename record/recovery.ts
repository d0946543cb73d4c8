import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import { optionalTsToMs } from '@temporalio/common';
import { temporal } from '@temporalio/proto';
import { AGENT_WORKFLOW, FORMAT_MARKER, SPLIT_TASK_FAILURE } from '../protocol/names';
import { identityOf, isPool } from '../protocol/pool';
import { FORMATS } from '../storage/format';
import type { Stores } from '../storage/payloads';
import { RECOVERY } from './rebuild';
import { Decoder, formatOf, historiesOf } from './rebuild/history';

const { ResetReapplyExcludeType, WorkflowTaskFailedCause } = temporal.api.enums.v1;

const PASSING_CAUSES = [
  WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_UNHANDLED_COMMAND,
  WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_FORCE_CLOSE_COMMAND,
  WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_RESET_WORKFLOW,
];
const LATEST_EVENTS = 200;
/** A worker that is alive polls at least once a minute. */
const POLL_GAP_MS = 90_000;

export interface TaskFailure {
  reason: string;
  /** Its history does not replay, so it can go on only from what the history shows. */
  needsRecovery: boolean;
}

/** Why an open workflow's tasks keep failing, if they do. One failure may mend itself. */
export async function troubleOf(
  client: Client,
  stores: Stores,
  { workflowId, runId, raw }: WorkflowExecutionDescription,
): Promise<TaskFailure | undefined> {
  const attempt = raw.pendingWorkflowTask?.attempt ?? 0;
  if (attempt <= 1) return undefined;
  const { history } = await client.workflowService.getWorkflowExecutionHistoryReverse({
    namespace: client.options.namespace,
    execution: { workflowId, runId },
    maximumPageSize: LATEST_EVENTS,
  });
  const failures: temporal.api.history.v1.IWorkflowTaskFailedEventAttributes[] = [];
  for (const event of history?.events ?? []) {
    if (event.workflowTaskCompletedEventAttributes) break;
    const failed = event.workflowTaskFailedEventAttributes;
    const isPlanned = failed?.failure?.applicationFailureInfo?.type === SPLIT_TASK_FAILURE;
    if (failed && !isPlanned && !PASSING_CAUSES.includes(failed.cause ?? 0)) failures.push(failed);
  }
  const [last] = failures;
  const needsRecovery =
    last?.cause === WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_NON_DETERMINISTIC_ERROR;
  if (!last || (!needsRecovery && failures.length === 1 && attempt === 2)) return undefined;
  return { reason: (await new Decoder(stores).cause(last.failure)).error, needsRecovery };
}

/**
 * Sets a run going again if it has format 1, or if its history or an agent's does not replay. The run is reset to its
 * first task. It keeps its id, its schedule and its queue, and starts by reading this history.
 */
export async function recoverIfNeeded(
  client: Client,
  stores: Stores,
  workflowId: string,
): Promise<'recovered' | 'not needed' | 'look again'> {
  const info = await client.workflow.getHandle(workflowId).describe();
  if (info.status.name !== 'RUNNING') return 'not needed';
  const run = (info.type === AGENT_WORKFLOW ? info.parentExecution : info) as
    { workflowId: string; runId: string } | undefined;
  const trouble = await troubleOf(client, stores, info);
  const isBroken = trouble?.needsRecovery === true;
  if (!run || (!isBroken && (run !== info || info.memo?.[FORMAT_MARKER])))
    return trouble ? 'not needed' : askWhy(client, info);

  const { runId, status } = await client.workflow.getHandle(run.workflowId).describe();
  const events = await historiesOf(client)(run.workflowId, runId);
  const firstTask = events.find((event) => event.workflowTaskCompletedEventAttributes);
  if (status.name !== 'RUNNING' || runId !== run.runId || !firstTask) return 'not needed';
  // A newer Tenuto's run does not replay here either, and is left for a newer worker.
  const format = formatOf(events);
  if (format > FORMATS.history || (!isBroken && format === FORMATS.history)) return 'not needed';
  if (await hasOlderWorker(client, info.taskQueue)) return 'look again';
  await client.workflowService.resetWorkflowExecution({
    namespace: client.options.namespace,
    workflowExecution: { workflowId: run.workflowId, runId },
    reason: RECOVERY,
    workflowTaskFinishEventId: firstTask.eventId,
    // If two processes both see the need, the server does it once.
    requestId: runId,
    resetReapplyExcludeTypes: [ResetReapplyExcludeType.RESET_REAPPLY_EXCLUDE_TYPE_SIGNAL],
  });
  return 'recovered';
}

/** A worker reports a task's failure only at its first attempt. A signal makes the next attempt a first one. */
async function askWhy(
  { workflowService, options }: Client,
  { workflowId, runId, historyLength, raw }: WorkflowExecutionDescription,
): Promise<'not needed' | 'look again'> {
  const attempt = raw.pendingWorkflowTask?.attempt ?? 0;
  if (attempt > 2) {
    await workflowService.signalWorkflowExecution({
      namespace: options.namespace,
      workflowExecution: { workflowId, runId },
      signalName: 'tenuto:try-again',
      requestId: `try-again-${historyLength}`,
    });
  }
  return attempt > 1 ? 'look again' : 'not needed';
}

/** It would take a run that was reset for a new one, and do all of it again. */
async function hasOlderWorker({ workflowService, options }: Client, name: string): Promise<boolean> {
  if (!isPool(name)) return false;
  const { pollers } = await workflowService.describeTaskQueue({
    namespace: options.namespace,
    taskQueue: { name },
  });
  const identities = new Set(pollers.map(({ identity }) => identity));
  return pollers.some(({ identity, lastAccessTime }) => {
    const isCurrent = identity?.endsWith(identityOf('')) || identities.has(identityOf(identity ?? ''));
    return !isCurrent && Date.now() - (optionalTsToMs(lastAccessTime) ?? 0) < POLL_GAP_MS;
  });
}
