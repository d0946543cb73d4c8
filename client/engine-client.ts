import { UsageError } from '../project/errors';
import type { Features } from '../project/features';
import { compileSource, type FlowSource } from '../project/flows';
import { Workspace, type WorkspaceOptions } from '../project/workspace';
import type { Question, RunSummary } from '../protocol/run';
import { type ChangedVariable, changedVariables } from './changed-variables';
import { Engine, type WorkerAddress } from './engine';
import { LoginService } from './local/service';
import { Services } from './local/services';
import { Queues } from './queues';
import { type BeforeResume, type ResumeOptions, resumeRun } from './resume';
import { RunHandle } from './run-handle';
import { describeRun, findRun, listRuns, onQueue, OPEN } from './run-lookup';
import { Schedules } from './schedules/schedules';
import { wakeScheduled } from './schedules/workers';
import { type StartOptions, startRun } from './start';
import { hasClosed, isLasting, type RunInfo, summaryOf } from './summary';

export interface TenutoOptions extends WorkspaceOptions {
  /** Told what a person should know, such as that Temporal is being installed or that there is no sandbox. */
  onNotice?: (message: string) => void;
  /** After `down`, calls throw a `StoppedError` until something else has started the local server. */
  staysDown?: boolean;
}

/** What the features add to a client. */
export interface ClientFeatures extends Features {
  beforeResume?: BeforeResume;
}

export interface ListOptions {
  /** Only this project's runs. */
  here?: boolean;
  /** Only those that have not ended. */
  open?: boolean;
  limit?: number;
  /** Leaves out the transient runs that have ended. */
  lasting?: boolean;
}

export interface InboxItem extends Question {
  run: string;
  flow: string;
  project: string;
}

/** The engine as a library. It starts the local server and worker when they are first needed. */
export class EngineClient {
  readonly workspace: Workspace;
  /** The local server and workers. */
  readonly services: Services;
  readonly schedules: Schedules;
  readonly queues: Queues;
  /** Keeps the server and workers up across reboots. */
  readonly loginService: LoginService;
  protected readonly engine: Engine;

  constructor(
    { onNotice = () => undefined, staysDown, ...where }: TenutoOptions,
    private readonly features: ClientFeatures,
  ) {
    this.workspace = new Workspace(where, features);
    this.engine = new Engine(this.workspace, onNotice, staysDown);
    this.services = new Services(this.engine, this.workspace);
    this.schedules = new Schedules(this.engine, this.workspace);
    this.queues = new Queues(this.engine);
    this.loginService = new LoginService(this.engine, this.workspace);
  }

  /** Throws a `CompileError` or a `UsageError` if the run cannot start. */
  async start(flow: FlowSource, options: StartOptions = {}): Promise<RunHandle> {
    const compiled = compileSource(flow, this.workspace);
    return (
      (await this.attach(options.id, options)) ?? startRun(this.engine, this.workspace, compiled, options)
    );
  }

  /** Starts a run that works in the project's root, whatever the working folder. */
  startAtRoot(flow: FlowSource, options: StartOptions): Promise<RunHandle> {
    const { workspace } = this;
    return startRun(this.engine, workspace.at(workspace.project), compileSource(flow, workspace), options);
  }

  /** Goes on with a run that has ended, and keeps its finished work. `flow` is an edited version of its flow. */
  async resume(
    run: string,
    { flow, ...options }: ResumeOptions & { flow?: FlowSource } = {},
  ): Promise<RunHandle> {
    const compiled = flow === undefined ? undefined : compileSource(flow, this.workspace);
    return resumeRun(
      this.engine,
      this.workspace,
      await this.find(run),
      { ...options, edited: compiled },
      this.features.beforeResume,
    );
  }

  /** The shell variables that `resume` and `fork` would change. Name in `ownVariables` those that should stay. */
  async changedVariables(run: string): Promise<ChangedVariable[]> {
    return changedVariables(this.engine, this.workspace, await this.find(run));
  }

  /** The open run with exactly this id, if there is one. With `once`, it may have ended. */
  async attach(
    id: string | undefined,
    { once }: Pick<StartOptions, 'once'> = {},
  ): Promise<RunHandle | undefined> {
    if (id === undefined) return undefined;
    if (id === 'last' || !/^[^\p{Cc}\s]{1,200}$/u.test(id)) {
      throw new UsageError('the id of a run has 1 to 200 characters and no spaces, and is not `last`');
    }
    const info = await describeRun(this.engine, id);
    return info && (once || !hasClosed(info)) ? this.handleOf(info) : undefined;
  }

  /** By its id, a unique prefix of that, or `last` in this project. */
  async find(run: string): Promise<RunHandle> {
    await wakeScheduled(this.engine);
    return this.handleOf(await findRun(this.engine, run, this.engine.taskQueue));
  }

  /** Newest first. Where there is a `limit`, open runs are the last to be left out. */
  async list({ here, open, limit, lasting }: ListOptions = {}): Promise<RunSummary[]> {
    const filters = [...(here ? [onQueue(this.engine.taskQueue)] : []), ...(open ? [OPEN] : [])];
    const runs = await listRuns(this.engine, filters, limit, lasting ? isLasting : undefined);
    await wakeScheduled(this.engine);
    // Listing needs no worker, but open runs do.
    const needed = new Map(
      runs.filter((run) => !hasClosed(run)).map((run) => [run.taskQueue, workerOf(run)]),
    );
    await Promise.all([...needed.values()].map((worker) => this.engine.wake(worker)));
    return runs.map(summaryOf).sort((left, right) => right.startedAt.localeCompare(left.startedAt));
  }

  /** Every open question, oldest first. */
  async inbox({ here }: Pick<ListOptions, 'here'> = {}): Promise<InboxItem[]> {
    const runs = await this.list({ here, open: true });
    return runs
      .flatMap(({ id, flow, project, questions }) =>
        questions.map((question) => ({ ...question, run: id, flow, project })),
      )
      .sort((left, right) => left.askedAt.localeCompare(right.askedAt));
  }

  /** Closes the connection. Runs go on. */
  close(): Promise<void> {
    return this.engine.close();
  }

  private handleOf(info: RunInfo): RunHandle {
    return new RunHandle(this.engine, info.workflowId, workerOf(info));
  }
}

function workerOf(info: RunInfo): WorkerAddress {
  return { taskQueue: info.taskQueue, project: summaryOf(info).project };
}
