import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import {
  type Client,
  WorkflowExecutionAlreadyStartedError,
  type WorkflowStartOptions,
} from '@temporalio/client';
import type { CompiledFlow, Fallback, Value } from '../dsl/compiled-flow';
import type { JournalState } from '../interpreter/journal/entry';
import { UsageError } from '../project/errors';
import { defaultRunner } from '../project/runners';
import { readNotifySettings } from '../project/settings/notify';
import type { Workspace } from '../project/workspace';
import {
  type Memo,
  MEMO_KEY,
  PRESENTATION_KEY,
  SPOOLS_KEY,
  START_KEY,
  taskTimeoutFor,
  WORKFLOW_TASK_TIMEOUT_MS,
} from '../protocol/names';
import { QUEUE_MEMO_KEY, type QueueMemo } from '../protocol/queues';
import type { Ledger } from '../protocol/resume-state';
import { describeIssues, parseRunInput, type Presentation, type RunInput } from '../protocol/schemas';
import { oneLine } from '../protocol/text';
import { pack } from '../record/chunks';
import { ValueStore } from '../record/value-store';
import { FollowerMark } from '../storage/followers';
import { Lock } from '../storage/lock';
import type { Engine } from './engine';
import { newRunId } from './ids';
import { workerName } from './local/worker';
import { unlessMissing } from './missing';
import {
  eventProblems,
  nameProblems,
  paramProblems,
  startProblems,
  startWarnings,
} from '../project/preflight';
import { RunHandle } from './run-handle';
import { wakeScheduled } from './schedules/workers';
import type { RunInfo } from './summary';

export interface StartOptions {
  params?: Record<string, string | number | boolean>;
  /** What a flow with `@on` reads as `{event}`. */
  event?: Value;
  /** If a run with this id is open, that run is returned and none is started. */
  id?: string;
  /** With `id`: none is started after that run has ended either. */
  once?: boolean;
  /** Nobody is watching, so fallbacks apply at once. */
  unattended?: boolean;
  /** For checkpoints that name none. */
  fallback?: Fallback;
  budgetUsd?: number;
  /** The length of history at which it continues as new. Default 12,000. */
  maxHistoryEvents?: number;
  /** It waits in this queue of the project. The highest priority goes first. */
  queue?: { name: string; priority?: number; concurrency?: number };
  /** This process follows the run for as long as it lives, so the run's end needs no notification. */
  followed?: boolean;
  presentation?: Presentation;
}

export interface Resumed {
  ledger: Ledger;
  journal: JournalState;
  /** The Temporal run that it goes on from. Absent if it gets an id of its own. */
  runId?: string;
  earlierSpools: string[];
}

export async function startRun(
  engine: Engine,
  workspace: Workspace,
  flow: CompiledFlow,
  options: StartOptions,
  resumed?: Resumed,
): Promise<RunHandle> {
  const { project, environment } = workspace;
  const input = await inputFor(engine, workspace, flow, options, randomUUID(), resumed?.ledger.secrets);
  const id = options.id ?? newRunId(flow.name);
  const worker = { taskQueue: engine.queueOf(project), project };
  if (options.followed) new FollowerMark(engine.home, id).holdUntilExit();

  const { setting } = input;
  setting.earlierSpools = resumed?.earlierSpools;
  const usual = workflowOptions(engine, input);
  const starting: WorkflowStartOptions = {
    ...usual,
    workflowId: id,
    workflowIdReusePolicy: options.id && !options.once ? 'ALLOW_DUPLICATE' : 'REJECT_DUPLICATE',
    memo: {
      ...usual.memo,
      [START_KEY]: setting.environment,
      ...(resumed && { [SPOOLS_KEY]: resumed.earlierSpools }),
    },
    ...(resumed && {
      args: [input, ...pack({ ledger: resumed.ledger, journal: resumed.journal })],
      workflowTaskTimeout: taskTimeoutFor(resumed.journal),
    }),
  };

  /** Returns whether the latest run with this id is this one. It may be called again, after a try that did start it. */
  async function start({ workflow }: Client): Promise<boolean> {
    const latest = (): Promise<RunInfo | undefined> => workflow.getHandle(id).describe().catch(unlessMissing);
    const isOurs = (info: RunInfo | undefined): boolean => info?.memo?.[START_KEY] === setting.environment;
    const before = options.id ? await latest() : undefined;
    if (isOurs(before)) return true;
    if (resumed && before?.runId !== resumed.runId) return false;
    const owner = { run: id, worker: workerName(worker.taskQueue, engine.remote), savedAt: Date.now() };
    if (!engine.onlySubmits)
      await engine.home.environments.save(setting.environment, { ...environment, owner });
    try {
      await workflow.start(flow.name, starting);
      return true;
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      return isOurs(await latest());
    }
  }

  const starts = (): Promise<boolean> => engine.call(start, { worker });
  // Between the look and the start, another resume could begin and end.
  if (!(await (resumed ? Lock.during(join(engine.home.path, 'resume.lock'), starts) : starts()))) {
    await engine.home.environments.remove(setting.environment);
    if (resumed)
      throw new UsageError(`${id} was resumed by another command just now, so this one did nothing`);
  }
  await wakeScheduled(engine);
  return new RunHandle(engine, id, worker);
}

export type FullInput = RunInput & Required<Pick<RunInput, 'plan' | 'setting'>>;

/** Throws a `UsageError` if the run could not finish. It changes nothing. */
export function checkStart(
  engine: Engine,
  { cwd, variables, settings }: Workspace,
  flow: CompiledFlow,
  options: StartOptions,
): RunInput {
  const { data: request, error } = parseRunInput({ ...options, plan: flow });
  if (error) throw new UsageError(describeIssues(error));
  // A run that is only submitted from here gets the keys and programs of the worker that takes it.
  const problems = engine.onlySubmits
    ? [...nameProblems(flow), ...paramProblems(flow, request.params)]
    : startProblems(flow, request, { variables, settings, cwd });
  problems.push(...eventProblems(flow, request));
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
  // Later, there would be no way to tell anyone that they are wrong.
  readNotifySettings(settings.notify, variables);
  return request;
}

/** Throws as `checkStart` does. `environment` names the file for its variables. */
export async function inputFor(
  engine: Engine,
  workspace: Workspace,
  flow: CompiledFlow,
  options: StartOptions,
  environment: string,
  sealedBefore?: string[],
): Promise<FullInput> {
  const { project, cwd, variables, settings } = workspace;
  const { onlySubmits } = engine;
  const request = checkStart(engine, workspace, flow, options);
  if (!onlySubmits)
    for (const caution of startWarnings(flow, request, { cwd, variables, settings })) engine.notice(caution);

  const { queue } = request;
  if (queue && Object.hasOwn(settings.queues, queue.name)) queue.concurrency ??= settings.queues[queue.name];
  const { params, secrets } = await sealSecrets(engine, flow, request.params, sealedBefore);
  const runner = defaultRunner({ variables: onlySubmits ? {} : variables, settings });
  const setting = { project, cwd, environment, runner, budgetUsd: settings.budget, secrets };
  if (typeof request.event === 'object')
    request.event = await ValueStore.of(engine.home.blobs).shrink(request.event);
  // A scheduled run that is resumed belongs to whoever resumes it.
  return { ...request, schedule: undefined, params, plan: flow, setting };
}

/** What a run's workflow is started with, by a client, a schedule or a trigger. */
export function workflowOptions(
  engine: Pick<Engine, 'queueOf'>,
  input: FullInput,
): Omit<WorkflowStartOptions, 'workflowId'> {
  const { plan: flow, setting, queue, presentation } = input;
  const { project } = setting;
  return {
    taskQueue: engine.queueOf(project),
    args: [input],
    memo: {
      [MEMO_KEY]: { project } satisfies Memo,
      ...(presentation && { [PRESENTATION_KEY]: presentation }),
      ...(queue && { [QUEUE_MEMO_KEY]: { name: queue.name, priority: queue.priority } satisfies QueueMemo }),
    },
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    staticSummary: flow.description && oneLine(flow.description, 120),
  };
}

async function sealSecrets(
  { home }: Engine,
  flow: CompiledFlow,
  given: Record<string, string>,
  sealed: string[] = [],
): Promise<{ params: Record<string, string>; secrets: string[] }> {
  const params = { ...given };
  const secrets: string[] = [];
  for (const { name, secret, default: usual } of flow.params) {
    const value = given[name] ?? usual;
    // A secret that another run asked for arrives sealed.
    if (secret && value && !sealed.includes(value))
      secrets.push((params[name] = await home.vault.seal(home.vault.unseal(value))));
  }
  return { params, secrets };
}
