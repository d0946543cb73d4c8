import type { Client } from '@temporalio/client';
import { defaultPayloadConverter, optionalTsToDate } from '@temporalio/common';
import type { temporal } from '@temporalio/proto';
import { LRUCache } from 'lru-cache';
import { holderIn, isPool } from '../../protocol/pool';
import { isActive, type Run, type StepRecord } from '../../protocol/run';
import { isFull, type SpaceWait, waitingForSpace } from '../../storage/disk-space';
import { revealed } from '../../storage/payloads';
import type { Engine } from '../engine';
import { unlessMissing } from '../missing';
import type { RunInfo } from '../summary';

type Pending = temporal.api.workflow.v1.IPendingActivityInfo;
type StallReason = Pick<StepRecord, 'action' | 'retryAt'>;

/** A worker that is alive takes an activity at once. */
const UNTAKEN_MS = 3000;
const SCHEDULED = 1;
const MAX_AGENTS = 50;

/** A watcher looks several times a second. */
const recent = new LRUCache<string, Map<string, StallReason>>({ max: 100, ttl: 1000 });

const fullHomes = new LRUCache<string, boolean>({ max: 10, ttl: 1000, memoMethod: (home) => isFull(home) });

/** Adds why steps wait where their spools cannot tell: on a full disk, or on another machine of a pool. */
export async function withStallReason(run: Run, info: RunInfo, engine: Engine): Promise<Run> {
  const { path } = engine.home;
  // The local server is on that disk too, so it has heard nothing.
  if (!isPool(info.taskQueue))
    return !run.endedAt && fullHomes.memo(path) ? withFullDisk(run, waitingForSpace(path)) : run;
  const worker = holderIn(info.memo);
  if (run.endedAt) return { ...run, worker };
  const reasons = recent.get(info.runId) ?? (await engine.call((client) => find(run, info, client, engine)));
  if (!recent.has(info.runId)) recent.set(info.runId, reasons);
  if (reasons.size === 0) return { ...run, worker };

  // A run also does things outside any step, such as announcing its end.
  const ofSteps = new Set([...run.steps, ...run.deciding].map(({ spool }) => spool));
  const ofRun = [...reasons].find(([spool]) => !ofSteps.has(spool))?.[1];
  const explain = <T extends { spool: string }>(one: T): T => ({ ...one, ...reasons.get(one.spool) });
  return {
    ...run,
    worker,
    heldUp: run.heldUp ?? ofRun?.action,
    steps: run.steps.map((step) => (isActive(step) ? explain(step) : step)),
    deciding: run.deciding.map(explain),
  };
}

function withFullDisk(run: Run, action: string): Run {
  const steps = run.steps.map((step) => (step.status === 'running' ? { ...step, action } : step));
  return { ...run, heldUp: action, steps };
}

async function find(
  run: Run,
  info: RunInfo,
  client: Client,
  engine: Engine,
): Promise<Map<string, StallReason>> {
  const { raw } = await client.workflow.getHandle(run.id).describe();
  const agents = (raw.pendingChildren ?? []).slice(0, MAX_AGENTS);
  const ofAgents = await Promise.all(agents.map(({ workflowId }) => pendingIn(client, workflowId ?? '')));
  const reasons = new Map<string, StallReason>();
  for (const pending of [...(raw.pendingActivities ?? []), ...ofAgents.flat()]) {
    const [heartbeat] = pending.heartbeatDetails?.payloads ?? [];
    const wait =
      heartbeat &&
      defaultPayloadConverter.fromPayload<SpaceWait | undefined>(await revealed(engine.home, heartbeat));
    if (wait?.reason) reasons.set(wait.spool, { action: wait.reason, retryAt: undefined });
    const stallReason = await stallReasonOf(pending, holderIn(info.memo), engine);
    if (stallReason) reasons.set(pending.activityId?.split('@')[1] ?? '', stallReason);
  }
  return reasons;
}

async function pendingIn(client: Client, agent: string): Promise<Pending[]> {
  const info = await client.workflow.getHandle(agent).describe().catch(unlessMissing);
  return info?.raw.pendingActivities ?? [];
}

async function stallReasonOf(
  { state, scheduledTime, nextAttemptScheduleTime, lastFailure, activityOptions }: Pending,
  holder: string | undefined,
  { home }: Engine,
): Promise<StallReason | undefined> {
  if (Number(state) !== SCHEDULED) return undefined;
  const retryAt = optionalTsToDate(nextAttemptScheduleTime);
  if (retryAt && lastFailure?.applicationFailureInfo?.type === 'Waiting') {
    const { encodedAttributes } = lastFailure;
    const { message } = encodedAttributes
      ? defaultPayloadConverter.fromPayload<{ message: string }>(await revealed(home, encodedAttributes))
      : lastFailure;
    return { action: message ?? undefined, retryAt: retryAt.toISOString() };
  }
  const dueAt = (retryAt ?? optionalTsToDate(scheduledTime))?.getTime() ?? Infinity;
  const isForHolder = activityOptions?.taskQueue?.name?.includes('@');
  if (!isForHolder || Date.now() - dueAt < UNTAKEN_MS) return undefined;
  return { action: `waiting for the worker ${holder}, which has this run's files`, retryAt: undefined };
}
