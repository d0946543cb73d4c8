import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { temporal } from '@temporalio/proto';
import { TenutoError } from '../project/errors';
import { TASK_QUEUE_PREFIX } from '../protocol/names';
import { ALL_WORKFLOWS, quoted } from '../protocol/visibility';
import { OWN_WORKFLOWS } from '../protocol/workflow-types';
import type { Engine } from './engine';
import { listWorkflows } from './list';
import { unlessMissing } from './missing';
import { isLasting, type RunInfo } from './summary';

// Looking runs up on the server. None of it needs a worker.

const RUNS = `${ALL_WORKFLOWS} AND WorkflowType NOT IN (${OWN_WORKFLOWS.map(quoted).join(', ')})`;

/** With only a call's usual deadline, a long list on a busy server would start over and over. */
const LIST_MS = { each: 20, most: 60_000 };

export const OPEN = "ExecutionStatus = 'Running'";

export function onQueue(taskQueue: string): string {
  return `TaskQueue = ${quoted(taskQueue)}`;
}

/** The latest execution of each run: open ones first, then by when they closed. */
export function listRuns(
  engine: Engine,
  filters: string[],
  limit = Infinity,
  isWanted: (info: RunInfo) => boolean = () => true,
): Promise<RunInfo[]> {
  const query = [RUNS, ...filters].join(' AND ');
  const list = async (client: Client): Promise<RunInfo[]> => {
    const seen = new Set<string>();
    const runs: RunInfo[] = [];
    for await (const info of listWorkflows(client, engine.home, query, limit)) {
      if (!seen.has(info.workflowId) && isWanted(info)) runs.push(info);
      seen.add(info.workflowId);
      if (runs.length >= limit) break;
    }
    return runs;
  };
  return engine.call(list, { extraMs: Math.min(limit * LIST_MS.each, LIST_MS.most) });
}

export async function describeRun(engine: Engine, id: string): Promise<RunInfo | undefined> {
  const info = await engine.call(({ workflow }) => workflow.getHandle(id).describe().catch(unlessMissing));
  return info?.taskQueue.startsWith(TASK_QUEUE_PREFIX) && !OWN_WORKFLOWS.includes(info.type)
    ? info
    : undefined;
}

/** Returns as soon as the run closes, and otherwise shortly before the call's deadline. */
export async function pauseUnlessClosed(
  engine: Engine,
  workflowId: string,
  signal: AbortSignal = new AbortController().signal,
): Promise<void> {
  const closing = ({ workflowService, options }: Client): Promise<unknown> =>
    workflowService.getWorkflowExecutionHistory({
      namespace: options.namespace,
      execution: { workflowId },
      waitNewEvent: true,
      historyEventFilterType:
        temporal.api.enums.v1.HistoryEventFilterType.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT,
    });
  await engine.call(async (client) => {
    if (signal.aborted) return;
    // The caller looks again. Trying again here would restart a server that `down` has just stopped.
    await client.withAbortSignal(signal, () => closing(client)).catch(() => sleep(signal.aborted ? 0 : 100));
  });
}

/** A watcher's pauses. One is cut short when the run closes. */
export class Pauses {
  /** The SDK never lets go of a signal, so each of its calls has a new one. */
  private poll?: { closing: Promise<unknown>; ending: AbortController };

  constructor(
    private readonly engine: Engine,
    private readonly workflowId: string,
  ) {}

  async pause(ms: number): Promise<void> {
    const over = new AbortController();
    const { closing } = (this.poll ??= this.startPoll());
    await Promise.race([closing, sleep(ms, undefined, { signal: over.signal })]).finally(() => over.abort());
  }

  end(): void {
    this.poll?.ending.abort();
  }

  private startPoll(): NonNullable<Pauses['poll']> {
    const ending = new AbortController();
    const closing = pauseUnlessClosed(this.engine, this.workflowId, ending.signal);
    return { ending, closing: closing.finally(() => (this.poll = undefined)) };
  }
}

/** By its id, a unique prefix of that, or `last` for the latest on `taskQueue`. */
export async function findRun(engine: Engine, name: string, taskQueue: string): Promise<RunInfo> {
  if (name === '') throw new TenutoError('the id of the run is empty');
  if (name === 'last') return lastRun(engine, taskQueue);
  const exact = await describeRun(engine, name);
  const matches = exact ? [exact] : await listRuns(engine, [`WorkflowId STARTS_WITH ${quoted(name)}`], 6);
  const [only, another] = matches;
  if (!only) throw new TenutoError(`no run's id starts with ${name}. \`tenuto ls\` lists them`);
  if (another)
    throw new TenutoError(`${name} could be ${matches.map(({ workflowId }) => workflowId).join(', ')}`);
  return only;
}

/** The server lists by closing time, so any run that started later than the first one listed is looked for too. */
async function lastRun(engine: Engine, taskQueue: string): Promise<RunInfo> {
  const here = [onQueue(taskQueue)];
  const [first] = await listRuns(engine, here, 1, isLasting);
  if (!first) throw new TenutoError('this project has no runs yet');
  const since = `StartTime > ${quoted(first.startTime.toISOString())}`;
  const later = await listRuns(engine, [...here, since], Infinity, isLasting);
  return later.reduce((latest, run) => (run.startTime > latest.startTime ? run : latest), first);
}
