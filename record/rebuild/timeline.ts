import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Execution } from '../../interpreter';
import type { ReadRequest, ReadResult } from '../../interpreter/reads';
import type { StepContext } from '../../protocol/step';
import type { ValueStore } from '../value-store';
import type { RunView } from '../view';
import { cancellation } from './cancellation';
import type { WorkEnd } from './facts';
import { promisesSettled } from './settling';
import { endOf, RecordedWork, type Work } from './work';

/** A step and its timer go by the same task's time, give or take rounding. */
const TIMER_SLACK_MS = 5;
const FACTS_BETWEEN_BREAKS = 200;

type Fits = (input: unknown, context: StepContext | undefined) => boolean;

type WorktreeInput = { branch?: string; key: string };

interface StepOptions {
  /** For format 1. */
  fits: (input: unknown) => boolean;
  began?: (spool: string, work: Work) => void;
  timeoutMs?: number;
}

/** Ends each effect at the point in the history where it ended, so that races and `serial` blocks go as they went. */
export class Timeline {
  readonly recordedWork = new RecordedWork();
  /** The spools of cancelled steps whose processes were never ended. */
  readonly abandoned: string[] = [];
  /** What each timer sets off, by its summary. */
  readonly timeOuts = new Map<string | undefined, () => void>();
  private readonly sleepers = new Map<() => void, number>();
  /** What is done for an effect that the history has stopped short of. */
  private readonly lastResorts = new Set<() => unknown>();
  /** By the worktree's branch. */
  private readonly entries = new Map<string, Promise<WorkEnd>>();
  /** What starts each step that a pause holds back. */
  private readonly heldBack = new Map<string, () => void>();
  private beginning = 0;
  private facts = 0;
  private readonly carriedSpools: Map<string, string>;

  constructor(
    private readonly view: RunView,
    private readonly values: ValueStore,
    private readonly isFormat1: boolean,
  ) {
    this.carriedSpools = new Map([
      ...[...view.active].map(({ id, spool }) => [id, spool] as const),
      ...view.deciding,
    ]);
  }

  /** The work of a step. Once cancelled, it ends when its processes have. */
  step(name: string, { id, checkout }: Execution, { fits, began, timeoutMs }: StepOptions): Promise<WorkEnd> {
    const carried = this.carriedSpools.get(id);
    const isIt: Fits = (input, context) => {
      // A step looks for its worktree with an activity of that name too.
      if (name === 'openWorktree' || !context) return fits(input);
      if (context.step !== undefined) return context.step === id;
      return carried
        ? context.spool === carried
        : context.checkout?.branch === checkout?.branch && fits(input);
    };
    const cancelled = cancellation();
    return new Promise((resolve, reject) => {
      let cancelledWith: Error | undefined;
      let spool: string | undefined;
      let stopWatching = (): void => undefined;
      const giveUp = (): void => {
        this.abandoned.push(spool ?? '');
        reject(cancelledWith ?? new Error('cancelled'));
      };
      const processesEnded = (): void => {
        this.lastResorts.delete(giveUp);
        if (cancelledWith) reject(cancelledWith);
        else if (timeoutMs) resolve({ error: `timed out after ${timeoutMs / 1000} s`, fatal: false });
      };
      const takeBack = this.recordedWork.want({
        name,
        fits: isIt,
        found: (work) => {
          spool = work.context?.spool ?? '';
          this.view.moveTo(id, spool);
          began?.(spool, work);
          const found = (ending: Work): void => void endOf(ending).then(processesEnded);
          stopWatching = this.recordedWork.want({ name: 'endJobs', fits: (input) => input === spool, found });
          void endOf(work).then((end) => {
            if (cancelledWith) return;
            stopWatching();
            spool = undefined;
            resolve(end);
          });
        },
      });
      const unentered = (end: WorkEnd): void => {
        takeBack();
        if (spool === undefined) resolve(end);
      };
      if (checkout) void this.failureToEnter(checkout.branch).then(unentered);
      cancelled.catch((error: Error) => {
        cancelledWith = error;
        takeBack();
        if (spool === undefined) reject(error);
        else this.lastResorts.add(giveUp);
      });
    });
  }

  /** Resolves if a run that came back to a worktree could not. Each step there then fails, with no work of its own. */
  private failureToEnter(branch: string): Promise<WorkEnd> {
    const fits: Fits = (input) =>
      isDeepStrictEqual([(input as WorktreeInput).branch, (input as WorktreeInput).key], [branch, '']);
    const failure =
      this.entries.get(branch) ??
      new Promise<WorkEnd>((resolve) => {
        // An attempt that was cancelled has no end, and another follows it.
        const watch = (): unknown => this.recordedWork.want({ name: 'openWorktree', fits, found });
        function found(work: Work): void {
          void endOf(work).then((end) => 'error' in end && resolve(end));
          watch();
        }
        watch();
      });
    this.entries.set(branch, failure);
    return failure;
  }

  /** An activity that is no step's work. `lastResort` stands in for it if the history ends first. */
  helperActivity(name: string, fits: Fits, lastResort?: () => Promise<unknown>): Promise<WorkEnd> {
    const ended = new Promise<WorkEnd>((resolve) => {
      const standIn = async (): Promise<void> => resolve({ value: await lastResort?.() });
      if (lastResort) this.lastResorts.add(standIn);
      const found = async (work: Work): Promise<void> => {
        resolve(await endOf(work));
        this.lastResorts.delete(standIn);
      };
      this.recordedWork.want({ name, fits, found: (work) => void found(work) });
    });
    return name === 'readValue' ? ended : Promise.race([ended, cancellation()]);
  }

  async read(request: ReadRequest): Promise<ReadResult> {
    // Format 1 held every value whole, and its activities' inputs must be recognised.
    if (this.isFormat1 && request.name === 'whole') return { value: request.args[0] ?? null };
    const perform = (): Promise<ReadResult> => this.values.read(request);
    const end = await this.helperActivity('readValue', (input) => isDeepStrictEqual(input, request), perform);
    return 'value' in end ? (end.value as ReadResult) : { error: end.error, fatal: true };
  }

  async fingerprint({ id }: Execution): Promise<string | null> {
    const end = await this.helperActivity(
      'fingerprintFiles',
      (_, context) => context?.step === id,
      () => Promise.resolve(null),
    );
    return 'value' in end ? (end.value as string | null) : null;
  }

  async sleepUntil(due: number): Promise<void> {
    let wake = (): void => undefined;
    const woken = new Promise<void>((resolve) => (wake = resolve));
    this.sleepers.set(wake, due);
    await Promise.race([woken, cancellation()]).finally(() => this.sleepers.delete(wake));
  }

  /** The timer's own step may have been cancelled in the same task, so only one that is due by then wakes. */
  wake(due: number): void {
    const [first] = [...this.sleepers]
      .filter(([, own]) => own <= due + TIMER_SLACK_MS)
      .sort((left, right) => Math.abs(left[1] - due) - Math.abs(right[1] - due));
    first?.[0]();
  }

  /** As in a workflow, real work begins only once all that the journal holds has been replayed, and a pause is over. */
  async beforeWork({ id }: Execution): Promise<void> {
    if (this.isHeldBack(id)) {
      const released = new Promise<void>((resolve) => this.heldBack.set(id, resolve));
      await Promise.race([released, cancellation()]).finally(() => this.heldBack.delete(id));
    }
    this.beginning++;
    await Promise.race([cancellation(), promisesSettled()]).finally(() => this.beginning--);
  }

  private isHeldBack(id: string): boolean {
    return this.view.steps.get(id)?.record.isHeldBack === true;
  }

  /** Resolves when nothing can move until the next fact. */
  async settled(): Promise<void> {
    for (const [id, release] of this.heldBack) if (!this.isHeldBack(id)) release();
    // A long rebuild must not keep a worker from its heartbeats.
    if (++this.facts % FACTS_BETWEEN_BREAKS === 0) await setImmediate();
    do await promisesSettled();
    while (this.beginning > 0);
  }

  /** Lets the interpreter go as far as it can without the history. */
  async finish(): Promise<void> {
    for (await this.settled(); this.lastResorts.size > 0; await this.settled()) {
      for (const lastResort of [...this.lastResorts]) {
        this.lastResorts.delete(lastResort);
        await lastResort();
      }
    }
  }
}
