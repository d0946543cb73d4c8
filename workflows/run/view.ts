import { uuid4, workflowInfo } from '@temporalio/workflow';
import type { Step, Value } from '../../dsl/plan';
import type { Execution, FlowEvent } from '../../interpreter';
import {
  type DecisionRecord,
  isActive,
  type Question,
  type Run,
  type RunStatus,
  type RunSummary,
  type StepRecord,
} from '../../protocol/run';
import { cut, hiding } from '../../protocol/text';
import { addUsage, NO_USAGE, type Usage } from '../../protocol/usage';
import type { Carried, CarriedView } from './carried';

const STEP_TEXT_CHARS = 2000;

export interface End extends Pick<Run, 'output' | 'error'> {
  status: Exclude<RunStatus, 'running' | 'waiting'>;
}

/** What the run looks like from outside. */
export class RunView {
  /** Goes up with every change, so that a watcher can ask for only what is new. */
  revision: number;
  usage: Usage;
  budgetUsd = 0;
  project = '';
  variables: () => Record<string, Value> = () => ({});
  readonly secrets: string[];
  readonly questions = new Map<string, Question>();
  readonly active = new Set<StepRecord>();
  readonly steps = new Map<string, { record: StepRecord; revision: number }>();
  private readonly deciding: Map<string, string>;
  readonly decisions: DecisionRecord[];
  private ending?: End & { at: string };
  private readonly startedAt: string;

  constructor(carried?: Carried) {
    const { ledger, view } = carried ?? {};
    this.startedAt = view?.startedAt ?? workflowInfo().startTime.toISOString();
    this.revision = view?.revision ?? 0;
    this.usage = ledger?.usage ?? NO_USAGE;
    this.secrets = ledger?.secrets ?? [];
    this.decisions = view?.decisions ?? [];
    this.deciding = new Map(view?.deciding);
    // A watcher that is behind by one change gets every step again, which is better than missing one.
    for (const record of view?.steps ?? []) this.add(record, this.revision);
    for (const record of this.active) record.status = 'running';
  }

  get status(): RunStatus {
    return this.ending?.status ?? (this.questions.size > 0 ? 'waiting' : 'running');
  }

  observe(event: FlowEvent): void {
    if (event.type === 'step-started') this.start(event.execution);
    if (event.type !== 'step-ended') return;
    const record = this.steps.get(event.execution.id)?.record;
    // One that ended before the run continued as new is only being replayed.
    if (!record || !this.active.delete(record)) return;
    const ms = record.kept ? record.ms : Date.now() - Date.parse(record.startedAt);
    this.update(record.id, {
      status: event.status,
      ms,
      error: event.error && cut(event.error, STEP_TEXT_CHARS),
    });
  }

  update(id: string, change: Partial<StepRecord>): void {
    const step = this.steps.get(id);
    if (!step) return;
    Object.assign(step.record, change, change.message && { message: cut(change.message, STEP_TEXT_CHARS) });
    step.revision = ++this.revision;
  }

  /** Shows the step as waiting for a person, for as long as `work` takes. */
  async whileWaiting<T>(id: string, work: () => Promise<T>): Promise<T> {
    this.update(id, { status: 'waiting' });
    try {
      return await work();
    } finally {
      if (this.steps.get(id)?.record.status === 'waiting') this.update(id, { status: 'running' });
    }
  }

  charge(id: string, more: Usage): void {
    this.usage = addUsage(this.usage, more);
    const usage = addUsage(this.steps.get(id)?.record.usage ?? NO_USAGE, more);
    this.update(id, { usage, costUsd: usage.costUsd });
  }

  async whileDeciding<T>(id: string, spool: string, work: () => Promise<T>): Promise<T> {
    this.deciding.set(id, spool);
    try {
      return await work();
    } finally {
      this.deciding.delete(id);
    }
  }

  decided(decision: DecisionRecord): void {
    this.decisions.push(decision);
    this.revision++;
  }

  end(end: End): void {
    // A step that was carried over, and that the flow ended without reaching again, is not running.
    for (const { id } of this.active) this.update(id, { status: 'cancelled' });
    this.active.clear();
    this.questions.clear();
    this.ending = { ...end, at: new Date().toISOString() };
    this.revision++;
  }

  /** A condition that a model decides is no step, and has a spool all the same. */
  spoolOf(id: string): string {
    return (
      this.steps.get(id)?.record.spool ??
      this.deciding.get(id) ??
      `${workflowInfo().firstExecutionRunId}/${uuid4().slice(-12)}`
    );
  }

  summary(): RunSummary {
    const { workflowId, workflowType } = workflowInfo();
    return this.hidingSecrets({
      id: workflowId,
      flow: workflowType,
      project: this.project,
      status: this.status,
      startedAt: this.startedAt,
      endedAt: this.ending?.at ?? null,
      output: this.ending?.output ?? null,
      questions: [...this.questions.values()],
      usage: this.usage,
      error: this.ending?.error ?? null,
    });
  }

  /** The run, with only the steps that changed after revision `since`. */
  snapshot(since = 0): Run {
    const steps = [...this.steps.values()]
      .filter(({ revision }) => revision > since)
      .map(({ record }) => record);
    // Values can be large, so a watcher is not sent them again at every step.
    const vars = since === 0 || this.status !== 'running' ? this.variables() : {};
    const deciding = [...this.deciding].map(([id, spool]) => ({ id, spool }));
    const { decisions, budgetUsd } = this;
    return { ...this.summary(), ...this.hidingSecrets({ vars, steps, decisions, deciding, budgetUsd }) };
  }

  carried(): CarriedView {
    const { startedAt, revision, decisions } = this;
    return {
      startedAt,
      revision,
      decisions,
      steps: [...this.steps.values()].map(({ record }) => record),
      deciding: [...this.deciding],
    };
  }

  hidingSecrets<T>(data: T): T {
    return hiding(this.secrets)(data);
  }

  private start({ id, node, checkout }: Execution<Step>): void {
    if (this.steps.has(id)) return;
    const record: StepRecord = {
      id,
      name: node.name,
      status: 'running',
      startedAt: new Date().toISOString(),
      ms: 0,
      costUsd: 0,
      node: node.id,
      spool: this.spoolOf(id),
      capture: node.capture,
      branch: checkout?.branch,
    };
    this.add(record, ++this.revision);
  }

  private add(record: StepRecord, revision: number): void {
    if (isActive(record)) this.active.add(record);
    this.steps.set(record.id, { record, revision });
  }
}
