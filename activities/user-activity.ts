import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { ApplicationFailure, TemporalFailure, TimeoutFailure } from '@temporalio/common';
import { temporal } from '@temporalio/proto';
import prettyMs from 'pretty-ms';
import type { Value } from '../dsl/compiled-flow';
import type { Result } from '../interpreter';
import type { UserActivityRequest } from '../interpreter/steps/user-activity';
import { jsonBytes, MAX_INLINE_BYTES } from '../protocol/inline';
import { TASK_QUEUE_PREFIX } from '../protocol/names';
import { runSpoolOf, type StepContext } from '../protocol/step';
import { USER_ACTIVITY_WORKFLOW, type UserActivityCall } from '../protocol/user-activities';
import type { Spool } from '../storage/spool';
import { ActivityContext, detachSignal, type WorkerContext } from './context';
import { startOnce, withTemporal } from './temporal';

const { PendingActivityState } = temporal.api.enums.v1;

/** In a step's spool, once its call may have been made. */
const CALLED = 'called';
const LOOK_MS = { first: 2000, most: 30_000 };

/** An `activity:` step. Every attempt of this waits for the same call. */
export async function callUserActivity(
  worker: WorkerContext,
  { context, ...request }: UserActivityRequest & { context: StepContext },
): Promise<Result> {
  const { step, mask } = new ActivityContext(worker, context);
  const problem = problemWith(request, context.secrets);
  if (problem) return { passed: false, output: '', error: problem };
  const call = request as UserActivityCall;
  const id = workflowIdOf(context.spool);
  const caller = { run: context.run, chain: runSpoolOf(context.spool) };

  writeFileSync(step.create().file(CALLED), '');
  if (!step.has('ended')) await startOnce(worker, USER_ACTIVITY_WORKFLOW, id, { ...call, caller });
  // The step may have been cancelled just before there was a call to cancel.
  if (step.has('ended')) await cancelUserActivity(worker, context.spool);

  const over = new AbortController();
  const signal = AbortSignal.any([over.signal, detachSignal()]);
  const result = await withTemporal((client) =>
    client.withAbortSignal(signal, () => {
      reportProgress(client, id, call, step, signal).catch(() => undefined);
      return resultOf(client, id, call);
    }),
  ).finally(() => over.abort());
  return mask(result);
}

/** Does nothing for any other kind of step. */
export async function cancelUserActivity({ home }: WorkerContext, spool: string): Promise<void> {
  if (!home.spool(spool).has(CALLED)) return;
  await withTemporal(({ workflow }) =>
    workflow
      .getHandle(workflowIdOf(spool))
      .cancel()
      .catch((error: unknown) => {
        if (!(error instanceof WorkflowNotFoundError)) throw error;
      }),
  );
}

function workflowIdOf(spool: string): string {
  return `${USER_ACTIVITY_WORKFLOW}/${spool}`;
}

function problemWith({ queue, args }: UserActivityRequest, secrets: string[]): string | undefined {
  if (queue.trim() === '') return '`queue` is empty';
  if (queue.startsWith(TASK_QUEUE_PREFIX))
    return `\`queue\` starts with \`${TASK_QUEUE_PREFIX}\`, which is kept for Tenuto's own workers`;
  if (!Array.isArray(args)) return '`args` must be a list';
  if (jsonBytes(args) > MAX_INLINE_BYTES)
    return `its arguments are over ${MAX_INLINE_BYTES / 1e6} MB. Pass a path instead`;
  const text = JSON.stringify([queue, args]);
  if (secrets.some((secret) => text.includes(secret)))
    return "its arguments hold a secret, which Temporal's history would keep. Give the secret to that worker instead";
  return undefined;
}

async function resultOf({ workflow }: Client, id: string, call: UserActivityCall): Promise<Result> {
  try {
    return { passed: true, output: ((await workflow.getHandle(id).result()) as Value | undefined) ?? null };
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    return { passed: false, output: '', error: describe(error.cause, call) };
  }
}

function describe(failure: Error | undefined, call: UserActivityCall): string {
  if (failure instanceof ApplicationFailure)
    return failure.type ? `${failure.type}: ${failure.message}` : failure.message;
  if (failure instanceof TimeoutFailure) {
    if (failure.timeoutType === 'HEARTBEAT') return `no heartbeat for ${prettyMs(call.heartbeatMs ?? 0)}`;
    return failure.timeoutType === 'SCHEDULE_TO_START'
      ? `no worker on the queue ${call.queue} took it within ${prettyMs(call.timeoutMs)}`
      : `timed out after ${prettyMs(call.timeoutMs)}`;
  }
  if (failure instanceof TemporalFailure && failure.cause) return describe(failure.cause, call);
  return failure?.message ?? 'failed';
}

/** A misspelt queue would otherwise look like slow work. */
async function reportProgress(
  { workflow }: Client,
  id: string,
  { queue }: UserActivityCall,
  step: Spool,
  signal: AbortSignal,
): Promise<never> {
  for (let ms = LOOK_MS.first; ; ms = Math.min(ms * 2, LOOK_MS.most)) {
    await sleep(ms, undefined, { signal });
    const { raw } = await workflow.getHandle(id).describe();
    const pending = raw.pendingActivities?.find(({ activityType }) => activityType?.name !== 'awaitEnd');
    const attempt = pending?.attempt ?? 1;
    const isWaiting = pending?.state === PendingActivityState.PENDING_ACTIVITY_STATE_SCHEDULED;
    const doing = isWaiting ? `waiting for a worker on the queue ${queue}` : `running on the queue ${queue}`;
    const action = attempt > 1 ? `${doing}, attempt ${attempt}` : doing;
    if (action !== step.progress().action) step.report({ action });
  }
}
