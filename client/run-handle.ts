import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowHandle } from '@temporalio/client';
import type { Plan, Value } from '../dsl/plan';
import type { JournalState } from '../interpreter/journal/entry';
import { asText, isObject, parseJson } from '../interpreter/values';
import { TenutoError } from '../project/errors';
import {
  ANSWER_SIGNAL,
  type Changes,
  CHANGES_QUERY,
  PLAN_QUERY,
  type Receipt,
  RECEIPT_QUERY,
} from '../protocol/names';
import { findQuestion } from '../protocol/questions';
import { type Remains, REMAINS_QUERY } from '../protocol/resumption';
import { isActive, isOpen, type Question, type Run, type RunSummary, type StepRecord } from '../protocol/run';
import type { AnswerSignal } from '../protocol/schemas';
import { FollowerMark } from '../storage/followers';
import { pauseUnlessClosed } from './directory';
import type { Engine, WorkerAddress } from './engine';
import { type LogEntry, LogReader } from './logs';
import { unlessMissing } from './missing';
import { withHoldUps } from './pool/hold-ups';
import { type Hider, hiderOf, withProgress } from './progress';
import { hasClosed, type RunInfo, summaryOf, withOutsideEnd } from './summary';
import { Transcript } from './transcript';

const POLL_MS = { running: 100, waiting: 250 };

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
  private hide: Hider = (data) => data;

  constructor(
    private readonly engine: Engine,
    readonly id: string,
    private readonly worker: WorkerAddress,
  ) {}

  /** The run as it stands, with its values in full. */
  async status(): Promise<Run> {
    const info = await this.describe();
    return this.present((await this.changes(0)).run, info);
  }

  /** As `ls` has it. It asks nothing of the worker. */
  async summary(): Promise<RunSummary> {
    return summaryOf(await this.describe());
  }

  /** The plan that is pinned in its history. Absent until a run that was started by name has compiled. */
  async plan(): Promise<Plan | undefined> {
    return (await this.call((handle) => handle.query<Plan | null>(PLAN_QUERY))) ?? undefined;
  }

  /** Those that it was given, with secrets hidden. */
  async params(): Promise<Record<string, string>> {
    const { input } = (await this.remains()) ?? {};
    return hiderOf(this.engine.home, input?.setting.secrets ?? [])(input?.params ?? {});
  }

  /**
   * The run several times a second, until it ends. `vars` is current whenever it waits or has ended.
   * With `unattended`, nobody may be looking, so its end is announced as if nobody watched.
   */
  watch({ unattended, ...options }: WatchOptions & { unattended?: boolean } = {}): AsyncGenerator<Run> {
    const updates = this.poll(options);
    return unattended ? updates : new FollowerMark(this.engine.home, this.id).during(updates);
  }

  private async *poll({ signal }: WatchOptions): AsyncGenerator<Run> {
    const steps = new Map<string, StepRecord>();
    let known: (Changes & { position: string }) | undefined;
    for await (const info of this.looks(signal)) {
      const position = `${info.runId} ${info.historyLength}`;
      if (known?.position !== position) {
        const { run, ...changes } = await this.changes(known?.revision ?? 0);
        for (const step of run.steps) steps.set(step.id, step);
        const vars = { ...known?.run.vars, ...run.vars };
        known = {
          ...changes,
          position,
          run: { ...run, vars, steps: [...steps.values()] },
        };
      }
      const run = await this.present(known.run, info);
      yield run;
      if (run.status !== 'running' && run.status !== 'waiting') return;
      await sleep(POLL_MS[run.status]);
    }
  }

  /** Each look restarts the server or the worker, if it has died. */
  private async *looks(signal?: AbortSignal): AsyncGenerator<RunInfo> {
    const began = Date.now();
    while (!signal?.aborted) {
      if (this.engine.stoppedSince(began)) {
        throw new TenutoError(
          `the engine was stopped. ${this.id} goes on with the next command, such as \`tenuto up\``,
        );
      }
      yield await this.describe();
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
    const run = await this.status();
    const ended = (status: string): Receipt => ({
      taken: false,
      reason: `${this.id} has ended: it is ${status}`,
    });
    if (!isOpen(run.status)) return ended(run.status);
    // Naming the question keeps an answer that comes too late from landing on the next one.
    const found = findQuestion(run.questions, reply.question);
    if (typeof found === 'string' && reply.question === undefined) return { taken: false, reason: found };

    const id = randomUUID();
    const signal: AnswerSignal = { ...reply, id, text: text === undefined ? undefined : asText(text) };
    const sent =
      typeof found === 'string' ? signal : await this.sealed({ ...signal, question: found.id }, found);
    if (!(await this.unlessClosed((handle) => handle.signal(ANSWER_SIGNAL, sent)))) return ended('closed');
    for (;;) {
      const closed = hasClosed(await this.describe());
      const receipt = await this.call((handle) => handle.query<Receipt | null, [string]>(RECEIPT_QUERY, id));
      if (receipt ?? closed) return receipt ?? ended('closed');
      await sleep(POLL_MS.running);
    }
  }

  /** What `resume` goes on from. Absent if the run ended before it had a plan. */
  async remains(): Promise<Remains<JournalState> | undefined> {
    return (
      (await this.call((handle) => handle.query<Remains<JournalState> | null>(REMAINS_QUERY))) ?? undefined
    );
  }

  /** Cancels the run, and by default waits until its processes have ended. */
  async cancel({ wait = true } = {}): Promise<Run> {
    await this.unlessClosed((handle) => handle.cancel());
    return wait ? this.result() : this.status();
  }

  /** What the steps printed, said and did. `step` is a step's id, name or capture. */
  async *logs({
    step,
    follow,
    signal,
  }: WatchOptions & { step?: string; follow?: boolean } = {}): AsyncGenerator<LogEntry> {
    const reader = new LogReader(this.engine.home);
    const isWanted = ({ id, name, capture }: StepRecord): boolean =>
      step === undefined || [id, name.toLowerCase(), capture?.toLowerCase()].includes(step.toLowerCase());
    let steps: StepRecord[] = [];
    for await (const run of follow ? this.watch({ signal }) : [await this.status()]) {
      steps = run.steps;
      yield* reader.read(steps.filter(isWanted), this.hide, !follow);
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

  private async sealed(signal: AnswerSignal, { secret, fields, choices }: Question): Promise<AnswerSignal> {
    const given = signal.text ?? (signal.decision === 'approve' ? signal.note : undefined);
    if (!secret || given === undefined) return signal;
    if (choices && !choices.includes(given))
      throw new TenutoError(`the answer must be one of: ${choices.join(', ')}`);
    const { vault } = this.engine.home;
    const form = fields && parseJson(given);
    if (!isObject(form)) return { ...signal, note: undefined, text: await vault.seal(given) };
    for (const [name, value] of Object.entries(form)) {
      if (typeof value === 'string' && fields?.[name]?.type !== 'enum') form[name] = await vault.seal(value);
    }
    return { ...signal, note: undefined, text: JSON.stringify(form) };
  }

  private present(run: Run, info: RunInfo): Promise<Run> {
    const seen = withProgress(withOutsideEnd(run, info), this.engine.home, this.hide);
    return withHoldUps(seen, info, this.engine);
  }

  private async changes(since: number): Promise<Changes> {
    const changes = await this.call((handle) => handle.query<Changes, [number]>(CHANGES_QUERY, since));
    this.hide = hiderOf(this.engine.home, changes.secrets);
    return changes;
  }

  private describe(): Promise<RunInfo> {
    return this.call((handle) => handle.describe());
  }

  private async unlessClosed(work: (handle: WorkflowHandle) => Promise<unknown>): Promise<boolean> {
    return (await this.call(work).then(() => true, unlessMissing)) ?? false;
  }

  private call<T>(work: (handle: WorkflowHandle) => Promise<T>): Promise<T> {
    return this.engine.call((client) => work(client.workflow.getHandle(this.id)), { worker: this.worker });
  }
}
