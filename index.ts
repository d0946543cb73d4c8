import { EngineClient, type ListOptions, type TenutoOptions } from './client/engine-client';
import type { RunHandle } from './client/run-handle';
import type { Value } from './dsl/compiled-flow';
import { FEATURES, openWorkspace } from './features';
import { type CostOptions, Costs } from './features/cost/costs';
import type { CostReport } from './features/cost/rows';
import { findKeptRun, type KeptRun } from './features/events/ci/kept-runs';
import { sendEvent, type SendOptions } from './features/events/send';
import { Triggers } from './features/events/triggers/triggers';
import { testFlow as runFlowTest, type TestResult } from './features/flow-tests';
import { Plans } from './features/plans/client/plans';
import { CodeIndex, type SearchOptions, type SearchResult } from './features/search';
import { type Diff, type DiffOptions, diffOf } from './features/snapshots/diff';
import { type Fork, type ForkOptions, forkRun } from './features/snapshots/fork';
import { RunFiles } from './features/snapshots/run-files';
import { type Undo, undoChanges } from './features/snapshots/undo';
import { type EditedFlow, editedFlow } from './project/edited-flow';
import { TenutoError } from './project/errors';
import { type FlowInfo, listFlows as listFlowsIn } from './project/flow-list';
import type { EventReceipt } from './protocol/events';
import type { RunSummary } from './protocol/run';

// The package's entry. It puts the engine and the features together.

export type { ChangedVariable } from './client/changed-variables';
export type { InboxItem, ListOptions, TenutoOptions } from './client/engine-client';
export type { Finding } from './client/local/doctor';
export type { DownResult, Services, UpResult } from './client/local/services';
export type { LogEntry } from './client/logs';
export type { QueuePosition } from './client/queues';
export type { ResumeOptions } from './client/resume';
export type { Reply, RunHandle, WatchOptions } from './client/run-handle';
export type { ScheduleOptions } from './client/schedules/choices';
export type { AddedSchedule, Schedules } from './client/schedules/schedules';
export type { ScheduleSummary } from './client/schedules/summary';
export type { StartOptions } from './client/start';
export type { AgentOptions, SteerOptions } from './client/steering';
export type { TranscriptPart, Transcript } from './client/transcript';
export type { Diagnostic } from './dsl';
export type { Fallback, CompiledFlow, Shape, Value } from './dsl/compiled-flow';
export type { CostOptions } from './features/cost/costs';
export type { CostReport, CostRow, Dimension } from './features/cost/rows';
export type { SendOptions } from './features/events/send';
export type { TriggerSummary } from './features/events/triggers/summary';
export type { AddedTrigger, TriggerOptions, Triggers } from './features/events/triggers/triggers';
export type { TestResult } from './features/flow-tests';
export type { CleanResult, CleanOptions } from './features/plans/client/clean';
export type { PlanRun, PlanRunOptions, Plans } from './features/plans/client/plans';
export type { Readiness } from './features/plans/client/readiness';
export type { PlanOutline } from './features/plans/client/outline';
export type { PlanStatus, TaskStatus } from './features/plans/client/status';
export type { PlanProblem } from './features/plans/client/structure';
export type { Mode, WorkPlan } from './features/plans/definition';
export type { Item } from './features/plans/record';
export type { Progress, SearchHit, SearchMode, SearchOptions, SearchResult } from './features/search';
export type { ChangedFile, Diff, DiffOptions } from './features/snapshots/diff';
export type { Fork, ForkOptions } from './features/snapshots/fork';
export { ConflictError } from './features/snapshots/errors';
export type { Undo } from './features/snapshots/undo';
export type { EditedFlow } from './project/edited-flow';
export { CompileError, StoppedError, TenutoError, UsageError } from './project/errors';
export type { FlowInfo } from './project/flow-list';
export type { FlowSource } from './project/flows';
export type { EventReceipt } from './protocol/events';
export type { Receipt } from './protocol/names';
export { findQuestion } from './protocol/questions';
export {
  type DecisionRecord,
  isActive,
  isOpen,
  type Question,
  type Run,
  type RunStatus,
  type RunSummary,
  type StepRecord,
} from './protocol/run';
export type { SteeringReceipt } from './protocol/steering';
export { dollars, type Usage } from './protocol/usage';

/** Tenuto as a library. It starts the local server and worker when they are first needed. */
export class Tenuto extends EngineClient {
  private loadedPlans?: Plans;
  private codeIndex?: CodeIndex;
  private loadedCosts?: Costs;

  constructor(options: TenutoOptions = {}) {
    super(options, FEATURES);
  }

  /** Development plans. */
  get plans(): Plans {
    return (this.loadedPlans ??= new Plans(this));
  }

  /** Sends a run an event, for a `@wait-for`. The run keeps it until a step takes it. */
  async send(run: string, name: string, data: Value = '', options: SendOptions = {}): Promise<EventReceipt> {
    return sendEvent(this.engine, await this.find(run), name, data, options);
  }

  /** Flows with `@on`, which start from events. */
  get triggers(): Triggers {
    return new Triggers(this.engine, this.workspace);
  }

  /** Finds code in the project, as it is on disk now. It starts no server. */
  search(query: string, options: SearchOptions = {}): Promise<SearchResult> {
    return (this.codeIndex ??= new CodeIndex(this.workspace)).search(query, options);
  }

  /** What is kept of a run of `run --ephemeral`, by its id or as `last`. */
  findEphemeral(run: string): Promise<KeptRun | undefined> {
    return findKeptRun(this.engine, run, () => super.find(run));
  }

  /** After an ephemeral run, `undo last` must not take an earlier run for the last one. */
  override async find(run: string): Promise<RunHandle> {
    const id = (await this.findEphemeral(run))?.run.id;
    if (id) throw new TenutoError(`${id} was ephemeral, so only \`tenuto status\` can show it`);
    return super.find(run);
  }

  /** What runs have cost, by day, flow, model and project. */
  cost(options?: CostOptions): Promise<CostReport> {
    return this.costs.report(options);
  }

  override async list(options?: ListOptions): Promise<RunSummary[]> {
    return this.costs.upToDate(await super.list(options));
  }

  private get costs(): Costs {
    return (this.loadedCosts ??= new Costs(this.engine));
  }

  /** A run's flow as its file has it now, for `resume`. Absent if the file is gone, or still means the same. */
  async editedFlow(run: string): Promise<EditedFlow | undefined> {
    const { input } = (await (await this.find(run)).resumeState()) ?? {};
    return input && editedFlow(input.plan, this.engine.folderOf(input.setting), this.workspace);
  }

  /** What a run, or one of its steps, changed in the files. */
  async diff(run: string, options: DiffOptions = {}): Promise<Diff> {
    return diffOf(await RunFiles.open(this.engine, await this.find(run)), options);
  }

  /** Takes that back, and keeps the edits made since. Throws a `ConflictError`, with nothing changed, if it cannot. */
  async undo(run: string, { step }: { step?: string } = {}): Promise<Undo> {
    return undoChanges(await RunFiles.open(this.engine, await this.find(run)), step);
  }

  /** Starts a new run in a new worktree, with the steps and files from before `from`. */
  async fork(run: string, options: ForkOptions): Promise<Fork> {
    return forkRun(await RunFiles.open(this.engine, await this.find(run)), options);
  }

  override async close(): Promise<void> {
    await this.codeIndex?.close();
    await super.close();
  }
}

/** Every flow that a name can mean in `cwd`, as `tenuto flows` lists them. `home` stands in for `TENUTO_HOME`. */
export function listFlows(cwd: string, home?: string): FlowInfo[] {
  const workspace = openWorkspace({ cwd });
  return listFlowsIn({ ...workspace, homePath: home ?? workspace.homePath });
}

/** Runs a `.flow.test` file. A fault in the file is a failed test, not an exception. */
export function testFlow(file: string, { cwd }: { cwd?: string } = {}): Promise<TestResult> {
  return runFlowTest(file, openWorkspace({ cwd }));
}
