import type { Step, Value } from '../dsl/compiled-flow';
import type { Execution, FlowEvent } from '../interpreter';
import type { Entry } from '../interpreter/journal/entry';
import { previewed } from '../interpreter/large-values';
import { asText } from '../interpreter/values';
import type { Changes, Seen } from '../protocol/names';
import {
  type DecisionRecord,
  isActive,
  type Question,
  type Run,
  type RunStatus,
  type RunSummary,
  type StepRecord,
} from '../protocol/run';
import { cut, hiding } from '../protocol/text';
import { addUsage, NO_USAGE, type Usage } from '../protocol/usage';
import { keptMs } from './breaks';
import type { Carried, CarriedView, EntryDetails, Revised } from './carried';

const STEP_TEXT_CHARS = 2000;
/** The kinds of step whose output no spool has. */
const UNLOGGED = new Set<Step['kind']>(['ask', 'checkpoint', 'value', 'wait-for', 'activity']);

export interface End extends Pick<Run, 'output' | 'error'> {
  status: Exclude<RunStatus, 'running' | 'waiting'>;
}

/** Which run it is, and what only its host can tell. */
export interface RunIdentity {
  id: string;
  flow: string;
  startedAt: string;
  now(): number;
  newSpool(): string;
}

/** What the run looks like from outside. */
export class RunView {
  /** Goes up with every change, so that a watcher can ask for only what is new. */
  revision: number;
  usage: Usage;
  budgetUsd = 0;
  project = '';
  paused: Run['paused'];
  isCancelling: Run['isCancelling'];
  waitsForDailyBudget: Run['waitsForDailyBudget'];
  variables = { all: (): Record<string, Value> => ({}), version: (): number => 0 };
  readonly secrets: string[];
  readonly questions = new Map<string, Question>();
  readonly active = new Set<StepRecord>();
  readonly steps = new Map<string, { record: StepRecord; revision: number }>();
  /** The spool of each condition that a model is deciding. */
  readonly deciding: Map<string, string>;
  /** The name of the event that each step waits for. */
  private readonly awaited = new Map<string, string>();
  private readonly decisions: Revised<DecisionRecord>[];
  private ending?: End & { at: string; keptMs?: number };
  private readonly startedAt: string;

  constructor(
    private readonly identity: RunIdentity,
    carried?: Carried,
  ) {
    const { ledger, view } = carried ?? {};
    this.startedAt = view?.startedAt ?? identity.startedAt;
    this.revision = view?.revision ?? 0;
    this.usage = ledger?.usage ?? NO_USAGE;
    this.secrets = ledger?.secrets ?? [];
    this.decisions = view?.decisions ?? [];
    this.deciding = new Map(view?.deciding);
    this.paused = view?.paused;
    this.waitsForDailyBudget = view?.waitsForDailyBudget;
    for (const { revision = this.revision, ...record } of view?.steps ?? []) this.add(record, revision);
    for (const { id, status, isHeldBack, awaiting } of this.active) {
      if (awaiting) this.awaited.set(id, awaiting);
      else if (status === 'waiting' && !isHeldBack) this.update(id, { status: 'running' });
    }
  }

  get status(): RunStatus {
    const isWaiting = this.questions.size + this.awaited.size > 0 || this.waitsForDailyBudget;
    return this.ending?.status ?? (isWaiting ? 'waiting' : 'running');
  }

  /** In ISO form. */
  time(afterMs = 0): string {
    return new Date(this.identity.now() + afterMs).toISOString();
  }

  observe(event: FlowEvent): void {
    if (event.type === 'step-started') this.start(event.execution, event.text);
    if (event.type === 'branch-picked') this.update(event.execution.id, { message: event.message });
    if (event.type !== 'step-ended') return;
    const record = this.steps.get(event.execution.id)?.record;
    // One that ended before the run continued as new is only being replayed.
    if (!record || !this.active.delete(record)) return;
    this.awaited.delete(record.id);
    const ms = record.kept ? record.ms : this.identity.now() - Date.parse(record.startedAt);
    this.update(record.id, {
      status: event.status,
      isHeldBack: undefined,
      waitsForDailyBudget: undefined,
      attachedBy: undefined,
      awaiting: undefined,
      ms,
      output: this.shownOutput(event.execution.node, event.output),
      error: event.error && cut(previewed(event.error), STEP_TEXT_CHARS),
    });
  }

  update(id: string, change: Partial<StepRecord>): void {
    const step = this.steps.get(id);
    if (!step) return;
    Object.assign(
      step.record,
      change,
      change.message && { message: cut(previewed(change.message), STEP_TEXT_CHARS) },
    );
    step.revision = ++this.revision;
  }

  /** For a rebuild, which learns of an execution's spool only after it has started. */
  moveTo(id: string, spool: string): void {
    this.update(id, { spool });
    if (this.deciding.has(id)) this.deciding.set(id, spool);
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

  /** Shows the step as waiting for an event, until it ends. */
  awaitEvent(id: string, name: string): void {
    this.awaited.set(id, name);
    this.update(id, { status: 'waiting', awaiting: name });
  }

  pause(by?: string): void {
    this.paused ??= { at: this.time(), by };
    this.revision++;
  }

  unpause(): void {
    this.paused = undefined;
    this.revision++;
    for (const { id } of this.active) this.release(id);
  }

  waitForDailyBudget(wait: Run['waitsForDailyBudget']): void {
    this.waitsForDailyBudget = wait;
    this.revision++;
  }

  /** A step that a pause held back starts now. */
  release(id: string): void {
    if (this.steps.get(id)?.record.isHeldBack)
      this.update(id, { status: 'running', startedAt: this.time(), isHeldBack: undefined });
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
    this.decisions.push({ ...decision, revision: ++this.revision });
  }

  /** Shows what a resumed run has kept as it was when it ran. */
  tookOver(id: string, { result, skipped, details }: Entry): void {
    const { record, decision } = (details ?? {}) as EntryDetails;
    if (result === undefined) return;
    if (decision) this.decided({ ...decision, id });
    if (!record) return;
    const { startedAt, ms, costUsd, usage, model, runner, spool } = record;
    const message = skipped ? 'skipped' : record.message;
    this.update(id, { startedAt, ms, costUsd, usage, model, runner, spool, message, kept: true });
  }

  end(end: End, at = this.time()): void {
    // A step that was carried over, and that the flow ended without reaching again, is not running.
    for (const { id, startedAt } of this.active)
      this.update(id, {
        status: 'cancelled',
        awaiting: undefined,
        ms: Date.parse(at) - Date.parse(startedAt),
      });
    this.active.clear();
    this.questions.clear();
    this.awaited.clear();
    this.isCancelling = undefined;
    this.paused = this.waitsForDailyBudget = undefined;
    const kept = [...this.steps.values()].flatMap(({ record }) => (record.kept ? record : []));
    this.ending = { ...end, at, keptMs: keptMs(kept, this.startedAt) || undefined };
    this.revision++;
  }

  /** A condition that a model decides is no step, and has a spool all the same. */
  spoolOf(id: string): string {
    return this.steps.get(id)?.record.spool ?? this.deciding.get(id) ?? this.identity.newSpool();
  }

  summary(): RunSummary {
    const { output = null, error = null, at = null } = this.ending ?? {};
    return {
      id: this.identity.id,
      flow: this.identity.flow,
      project: this.project,
      status: this.status,
      startedAt: this.startedAt,
      endedAt: at,
      keptMs: this.ending?.keptMs,
      output: this.hidingSecrets(output),
      questions: [...this.questions.values()].map(({ prompt, context, ...question }) => ({
        ...question,
        ...this.hidingSecrets({ prompt, context, default: question.default, choices: question.choices }),
      })),
      usage: this.usage,
      error: error && { ...error, message: this.hidingSecrets(error.message) },
      paused: this.paused,
      awaiting: this.awaited.size > 0 ? [...new Set(this.awaited.values())] : undefined,
      isCancelling: this.isCancelling,
      waitsForDailyBudget: this.waitsForDailyBudget,
    };
  }

  /** The run, with only the steps and decisions that changed after revision `since`. */
  snapshot(since = 0, withVariables = true): Run {
    const hide = hiding(this.secrets);
    return {
      ...this.summary(),
      vars: withVariables ? hide(this.variables.all()) : {},
      steps: [...this.steps.values()]
        .filter(({ revision }) => revision > since)
        .map(({ record }) => ({ ...record, error: hide(record.error), message: hide(record.message) })),
      decisions: this.decisions
        .filter(({ revision = 1 }) => revision > since)
        .map(({ revision, ...decision }) => ({ ...decision, reason: hide(decision.reason) })),
      deciding: [...this.deciding].map(([id, spool]) => ({ id, spool })),
      budgetUsd: this.budgetUsd,
    };
  }

  /** Values can be large, so a watcher is not sent them again at every step. */
  changes(seen: Seen, scratch: string): Changes {
    const version = this.variables.version();
    const isDue = seen.revision === 0 || (this.status !== 'running' && version !== seen.variablesVersion);
    return {
      revision: this.revision,
      variablesVersion: isDue ? version : seen.variablesVersion,
      run: this.snapshot(seen.revision, isDue),
      secrets: this.secrets,
      scratch,
    };
  }

  carried(): CarriedView {
    const { startedAt, revision, decisions } = this;
    return {
      startedAt,
      revision,
      decisions,
      steps: [...this.steps.values()].map(({ record, revision }) => ({ ...record, revision })),
      deciding: [...this.deciding],
      waitsForDailyBudget: this.waitsForDailyBudget,
      paused: this.paused,
    };
  }

  hidingSecrets<T>(data: T): T {
    return hiding(this.secrets)(data);
  }

  private shownOutput(step: Step, output: Value): string | undefined {
    if (!UNLOGGED.has(step.kind) || (step.kind === 'ask' && step.secret)) return undefined;
    return cut(previewed(asText(this.hidingSecrets(output))), STEP_TEXT_CHARS) || undefined;
  }

  private start({ id, node, checkout, item }: Execution<Step>, text: () => string | undefined): void {
    const isAgent = node.kind === 'agent' || undefined;
    const known = this.steps.get(id)?.record;
    // An earlier Tenuto may have started it.
    if (known) return void Object.assign(known, { isAgent });
    const record: StepRecord = {
      id,
      name: node.name,
      status: 'running',
      startedAt: this.time(),
      ms: 0,
      costUsd: 0,
      node: node.id,
      spool: this.spoolOf(id),
      capture: node.capture,
      item,
      text: text(),
      branch: checkout?.branch,
      isAgent,
      ...(this.paused && { status: 'waiting', isHeldBack: true }),
    };
    this.add(record, ++this.revision);
  }

  private add(record: StepRecord, revision: number): void {
    if (isActive(record)) this.active.add(record);
    this.steps.set(record.id, { record, revision });
  }
}
