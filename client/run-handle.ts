import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowHandle } from '@temporalio/client';
import type { CompiledFlow, Value } from '../dsl/compiled-flow';
import type { JournalState } from '../interpreter/journal/entry';
import { previewed } from '../interpreter/large-values';
import { asText } from '../interpreter/values';
import { TenutoError } from '../project/errors';
import { isInItem } from '../protocol/failure';
import { ANSWER_SIGNAL, type Changes, type Receipt, type Seen } from '../protocol/names';
import type { ResumeState } from '../protocol/resume-state';
import {
  type DecisionRecord,
  hasFailed,
  isActive,
  type Question,
  type Run,
  type RunSummary,
  type StepRecord,
} from '../protocol/run';
import type { AnswerSignal, Presentation } from '../protocol/schemas';
import type { SteeringReceipt } from '../protocol/steering';
import { hiding } from '../protocol/text';
import { resumeStateOf } from '../record/run-record';
import { ValueStore } from '../record/value-store';
import { StorageError } from '../storage/errors';
import { FollowerMark } from '../storage/followers';
import { type Screen, Terminal } from '../storage/terminal';
import type { Engine, WorkerAddress } from './engine';
import { type LogEntry, LogReader } from './logs';
import { unlessMissing } from './missing';
import { withStallReason } from './pool/stall-reason';
import { type Redactor, redactorFor, withProgress } from './progress';
import { Pauses, pauseUnlessClosed } from './run-lookup';
import { type Description, positionOf, RunReader } from './run-reader';
import { sealedAnswer } from './sealing';
import { type AgentOptions, steer, type SteerOptions } from './steering';
import { blankRun, hasClosed, presentationOf, summaryOf, withOutsideEnd } from './summary';
import { endProcesses, terminate } from './terminate';
import { Transcript } from './transcript';

const POLL_MS = { running: 100, waiting: 250 };
/** Ending a step's processes takes ten seconds at the most. */
const CANCEL_STALL_MS = 20_000;

export interface Reply extends Omit<AnswerSignal, 'id' | 'text'> {
  /** An object answers a form. */
  text?: string | Record<string, Value>;
}

export interface WatchOptions {
  /** Ends the watching, not the run. */
  signal?: AbortSignal;
}

/** One run. Nothing here holds it up: it goes on whether or not anyone has a handle. */
export class RunHandle {
  readonly reader: RunReader;
  private hide: Redactor = (data) => data;
  private scratch = '';

  constructor(
    private readonly engine: Engine,
    readonly id: string,
    worker: WorkerAddress,
  ) {
    this.reader = new RunReader(engine, id, worker);
  }

  /** The run as it stands, with its values in full. */
  async status(): Promise<Run> {
    const info = await this.reader.describe();
    return this.present((await this.changes(info, { revision: 0 })).run, info);
  }

  /** As `ls` has it. It asks nothing of the worker. */
  async summary(): Promise<RunSummary> {
    return summaryOf(await this.reader.describe());
  }

  /** The compiled flow that is pinned in its history. Absent until a run that was started by name has compiled. */
  async plan(): Promise<CompiledFlow | undefined> {
    return this.reader.flow(await this.reader.describe());
  }

  async presentation(): Promise<Presentation> {
    return presentationOf(await this.reader.describe());
  }

  /** Those that it was given, with secrets hidden. */
  async params(): Promise<Record<string, string>> {
    const { input } = (await this.reader.record(await this.reader.describe())) ?? {};
    return redactorFor(this.engine.home, input?.setting.secrets ?? [])(input?.params ?? {});
  }

  /**
   * The run several times a second, until it ends. `vars` is current whenever it waits or has ended.
   * With `unattended`, nobody may be looking, so its end is announced as if nobody watched.
   */
  watch({ unattended, ...options }: WatchOptions & { unattended?: boolean } = {}): AsyncGenerator<Run> {
    const updates = this.updates(options);
    return unattended ? updates : new FollowerMark(this.engine.home, this.id).during(updates);
  }

  private async *updates(options: WatchOptions): AsyncGenerator<Run> {
    const pauses = new Pauses(this.engine, this.id);
    try {
      for await (const run of this.poll(options)) {
        yield run;
        if (run.status !== 'running' && run.status !== 'waiting') return;
        await pauses.pause(POLL_MS[run.status]);
      }
    } finally {
      pauses.end();
    }
  }

  private async *poll({ signal }: WatchOptions): AsyncGenerator<Run> {
    const steps = new Map<string, StepRecord>();
    const decisions = new Map<string, DecisionRecord>();
    let known: (Changes & { position: string }) | undefined;
    for await (const info of this.looks(signal)) {
      const position = `${positionOf(info)} ${info.status.name}`;
      if (known?.position !== position) {
        const { revision = 0, variablesVersion } = known ?? {};
        const { run, ...changes } = await this.changes(info, { revision, variablesVersion });
        for (const step of run.steps) steps.set(step.id, step);
        for (const decision of run.decisions) decisions.set(decision.id, decision);
        const whole = {
          vars: { ...known?.run.vars, ...run.vars },
          steps: [...steps.values()],
          decisions: [...decisions.values()],
        };
        known = { ...changes, position, run: { ...run, ...whole } };
      }
      yield await this.present(known.run, info);
    }
  }

  /** Each look restarts the server or the worker, if it has died. */
  private async *looks(signal?: AbortSignal): AsyncGenerator<Description> {
    const began = Date.now();
    while (!signal?.aborted) {
      if (this.engine.stoppedSince(began)) {
        throw new TenutoError(
          `the engine was stopped. ${this.id} goes on with the next command, such as \`tenuto up\``,
        );
      }
      yield await this.reader.describe();
    }
  }

  /** Waits for the end, whatever its `status`. */
  async result(): Promise<Run> {
    const looks = new FollowerMark(this.engine.home, this.id).during(this.looks());
    // Unlike a watcher, it asks nothing of the worker meanwhile, and so does not slow the run.
    for await (const info of looks) {
      if (hasClosed(info)) break;
      await pauseUnlessClosed(this.engine, this.id);
    }
    return this.status();
  }

  /** Waits for a question. Absent if the run ends first. */
  async nextQuestion(): Promise<Question | undefined> {
    for await (const { questions } of this.watch()) if (questions.length > 0) return questions[0];
    return undefined;
  }

  /** Sends an answer, and says whether it was taken. `question` may be left out when only one is open. */
  async answer({ text, ...reply }: Reply): Promise<Receipt> {
    const info = await this.reader.describe();
    const ended = (status: string): Receipt => ({
      taken: false,
      reason: `${this.id} has ended: it is ${status}`,
    });
    if (hasClosed(info)) return ended(summaryOf(info).status);
    // Only an open question says whether its answer is secret, so nothing is sent to any other.
    const found = await this.reader.question(info, reply.question);
    if (typeof found === 'string') return { taken: false, reason: found };

    const id = randomUUID();
    // Naming the question keeps an answer that comes too late from landing on the next one.
    const signal = { ...reply, id, question: found.id, text: text === undefined ? undefined : asText(text) };
    const sent = await sealedAnswer(this.engine.home.vault, signal, found);
    if (typeof sent === 'string') return { taken: false, reason: sent };
    if (!(await this.unlessClosed((handle) => handle.signal(ANSWER_SIGNAL, sent)))) return ended('closed');
    for (;;) {
      const latest = await this.reader.describe();
      const receipt = await this.reader.receipt(latest, id);
      if (receipt ?? hasClosed(latest)) return receipt ?? ended('closed');
      const trouble = await this.reader.trouble(latest);
      if (trouble && !trouble.needsRecovery)
        throw new TenutoError(`the answer was sent, but ${this.id} is stuck: ${trouble.reason}`);
      await sleep(POLL_MS.running);
    }
  }

  /** Gives a running agent a message, or with `all` every one. It gets it before its next request. */
  tell(text: string, options: AgentOptions & { all?: boolean } = {}): Promise<SteeringReceipt> {
    return steer(this.engine, this.reader, 'tell', { ...options, text });
  }

  /** Until `unpause`, no step and no request starts. */
  pause(options: SteerOptions = {}): Promise<SteeringReceipt> {
    return steer(this.engine, this.reader, 'pause', options);
  }

  unpause(options: SteerOptions = {}): Promise<SteeringReceipt> {
    return steer(this.engine, this.reader, 'unpause', options);
  }

  /**
   * Takes an agent over, until the terminal is closed or this process ends. Tenuto's own agent then only answers what
   * `tell` gives it. A program shows its own interface on `screen`.
   */
  async attach({ screen, ...options }: AgentOptions & { screen?: Screen } = {}): Promise<{
    step: string;
    terminal: Terminal;
  }> {
    const terminal = new Terminal(this.engine.home, randomUUID());
    try {
      await terminal.open(screen);
      const receipt = await steer(this.engine, this.reader, 'attach', { ...options, terminal: terminal.id });
      if (!receipt.taken) throw new TenutoError(receipt.reason);
      return { step: receipt.steps[0] ?? '', terminal };
    } catch (error) {
      terminal.close();
      throw error;
    }
  }

  /** What `resume` goes on from. Absent if the run ended before it had a compiled flow. */
  async resumeState(): Promise<ResumeState<JournalState> | undefined> {
    const record = await this.reader.record(await this.reader.describe());
    return record && resumeStateOf(record);
  }

  /** Cancels the run, and by default waits for its processes and its clean-up. With `force`, or if it cannot end, it is terminated. */
  async cancel({ wait = true, force = false } = {}): Promise<Run> {
    await this.unlessClosed(async (handle) => force || handle.cancel()).catch(async (error: Error) => {
      if (!this.engine.isDiskFull()) throw error;
      // One of them may be what fills the disk.
      await endProcesses(this.engine, await this.reader.describe());
      throw new TenutoError(
        `${error.message}. The processes of ${this.id} were ended. Make room, and cancel it again`,
      );
    });
    let last = { position: '', at: Date.now() };
    for await (const info of new FollowerMark(this.engine.home, this.id).during(this.looks())) {
      if (hasClosed(info)) break;
      const position = `${info.runId} ${info.historyLength}`;
      if (position !== last.position || summaryOf(info).isCancelling) last = { position, at: Date.now() };
      if (force || (await this.reader.trouble(info)) || Date.now() - last.at > CANCEL_STALL_MS)
        await terminate(this.engine, info, 'It was cancelled, and could not end by itself');
      else if (wait) await pauseUnlessClosed(this.engine, this.id);
      else break;
    }
    return this.status().catch(async (error: unknown) => {
      // It has ended, though what it stored is gone.
      if (!(error instanceof TenutoError)) throw error;
      return { ...blankRun(await this.reader.describe()), heldUp: error.message };
    });
  }

  /** What the steps printed, said and did. `step` is a step's id, name or capture, or an item's name. */
  async *logs({
    step,
    follow,
    failed,
    signal,
  }: WatchOptions & { step?: string; follow?: boolean; failed?: boolean } = {}): AsyncGenerator<LogEntry> {
    const reader = new LogReader(this.engine.home);
    const isWanted = ({ id, name, capture, item }: StepRecord): boolean =>
      step === undefined ||
      isInItem(item, step) ||
      [id, name.toLowerCase(), capture?.toLowerCase()].includes(step.toLowerCase());
    let steps: StepRecord[] = [];
    for await (const run of follow ? this.watch({ signal }) : [await this.status()]) {
      steps = run.steps;
      const shown = steps.filter((one) => isWanted(one) && (!failed || hasFailed(one)));
      yield* reader.read(shown, { hide: this.hide, scratch: this.scratch }, !follow);
    }
    if (step !== undefined && !steps.some(isWanted) && !signal?.aborted) {
      const names = [...new Set(steps.map(({ name }) => name))].join(', ');
      throw new TenutoError(`no step of ${this.id} that has started is called ${step}. It has: ${names}`);
    }
  }

  /** What one step was told, said and did, by the step's id. */
  async transcript(id: string): Promise<Transcript> {
    const step = (await this.status()).steps.find((one) => one.id === id);
    if (!step) throw new TenutoError(`${this.id} has no step ${id}`);
    return new Transcript(this.engine.home.spool(step.spool), isActive(step), this.hide);
  }

  private present(run: Run, info: Description): Promise<Run> {
    const seen = withProgress(withOutsideEnd(run, info), this.engine.home, this.hide);
    return withStallReason(seen, info, this.engine);
  }

  /** With large values put back. */
  private async changes(info: Description, seen: Seen): Promise<Changes> {
    const { home } = this.engine;
    const changes = await this.reader.changes(info, seen);
    this.hide = redactorFor(home, changes.secrets);
    this.scratch = changes.scratch;
    const { steps, ...rest } = changes.run;
    const whole = await ValueStore.of(home.blobs)
      .show(rest, hiding(changes.secrets))
      .catch((error: unknown) => {
        if (!(error instanceof StorageError)) throw error;
        return { ...previewed(rest), heldUp: error.message };
      });
    return { ...changes, run: { ...whole, steps } };
  }

  private async unlessClosed(work: (handle: WorkflowHandle) => Promise<unknown>): Promise<boolean> {
    const done = this.engine.call((client) => work(client.workflow.getHandle(this.id)));
    return (await done.then(() => true, unlessMissing)) ?? false;
  }
}
