import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { ResidentContext } from '../../../activities/resident';
import type { SourceEvent } from '../source';
import { Backlog } from './backlog';
import { type Definition, TriggerFolder } from './definition';
import { Progress, type Status } from './progress';
import { siteOf, sourceFor } from './sources';
import { hasEnded, runIdOf, startRun } from './start-run';

const LAST_RUNS = 5;
const LOOK_MS = 200;
/** With no event waiting, it matters little when a run ends. */
const IDLE_LOOK_MS = 10_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 60_000;
/** A timer cannot be set for much longer. */
const LONGEST_PAUSE_MS = 24 * 3_600_000;

type Loop = 'poll' | 'start';

/** Keeps one trigger going in a worker: it polls the source, and starts a run for each event as places come free. */
export class Watcher {
  readonly backlog: Backlog;
  private readonly progress: Progress;
  private readonly loops: Promise<unknown>;
  private readonly pauses = new Map<Loop, AbortController>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly worker: ResidentContext,
    private readonly folder: TriggerFolder,
    public definition: Definition,
    /** That of the file which `definition` was read from. */
    public stamp: string,
  ) {
    this.backlog = new Backlog(folder.eventsOf(definition));
    this.progress = new Progress(folder.eventsOf(definition));
    this.loops = Promise.all([
      this.repeat('poll', (signal) => this.poll(signal)),
      this.repeat('start', () => this.startWaiting()),
    ]);
  }

  /** False from the moment that the trigger is removed or added again, until `update`. */
  get isCurrent(): boolean {
    const stamp = this.folder.stampOf(TriggerFolder.keyOf(this.definition.input.plan.name));
    return stamp === this.stamp && !this.stopping.signal.aborted;
  }

  update(definition: Definition, stamp: string): void {
    this.definition = definition;
    this.stamp = stamp;
    for (const pause of this.pauses.values()) pause.abort();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    for (const pause of this.pauses.values()) pause.abort();
    await this.loops;
  }

  /** Stores the events. Returns their runs, and whether any is new. */
  async take(events: SourceEvent[]): Promise<{ runs: string[]; isNew: boolean }> {
    const taken = { runs: [] as string[], isNew: false };
    for (const event of events) {
      const run = runIdOf(this.definition, event);
      taken.runs.push(run);
      if (!(await this.backlog.add(run, event))) continue;
      taken.isNew = true;
      this.pauses.get('start')?.abort();
    }
    return taken;
  }

  /** Tells the client that added it that it is at work. */
  acknowledge(listen: string | undefined): Promise<void> {
    const { revision } = this.definition;
    return this.progress.changeStatus((status) => ({ ...withProblem(status, 'listen', listen), revision }));
  }

  /** `work` says how long to pause. Its signal fires when there is news, which also ends that pause. */
  private async repeat(
    loop: Loop,
    work: (signal: AbortSignal) => Promise<{ waitMs: number; warning?: string }>,
  ): Promise<void> {
    const { worker } = this;
    for (let failures = 0; !this.stopping.signal.aborted;) {
      const pause = new AbortController();
      this.pauses.set(loop, pause);
      const { waitMs, warning } = await work(pause.signal).then(
        (result) => ((failures = 0), result),
        (error: Error & { retryAt?: number | Date }) => {
          if (pause.signal.aborted) return { waitMs: 0, warning: undefined };
          if (failures === 0) worker.warn(error, `The trigger ${this.definition.id} cannot ${loop}`);
          const retryMs = Math.min(FIRST_RETRY_MS * 2 ** failures++, LONGEST_RETRY_MS);
          return {
            waitMs: Math.max(retryMs, Number(error.retryAt ?? 0) - Date.now()),
            warning: error.message,
          };
        },
      );
      if (this.isCurrent)
        await this.progress
          .changeStatus((status) => withProblem(status, loop, warning))
          .catch(() => undefined);
      await sleep(Math.min(waitMs, LONGEST_PAUSE_MS), undefined, { signal: pause.signal }).catch(
        () => undefined,
      );
    }
  }

  private async poll(signal: AbortSignal): Promise<{ waitMs: number; warning?: string }> {
    const { definition, progress } = this;
    const before = progress.position(definition);
    if (before.events.length > 0) {
      await this.take(before.events);
      await progress.savePosition({ ...before, events: [] });
    }
    const { polling } = sourceFor(definition.input.plan.trigger.on);
    if (!polling) return { waitMs: Infinity };
    const site = siteOf(this.worker.home, definition, signal);
    const { events, cursor, ...rest } = await polling.poll(site, polling.cursor.parse(before.cursor));
    if (events.length === 0 && isDeepStrictEqual(cursor, before.cursor)) return rest;
    const position = { since: definition.since, cursor, events };
    await progress.savePosition(position);
    if (events.length === 0) return rest;
    await this.take(events);
    await progress.savePosition({ ...position, events: [] });
    return rest;
  }

  private async startWaiting(): Promise<{ waitMs: number }> {
    const { worker, backlog } = this;
    for (const run of [...backlog.open]) if (await hasEnded(worker, run)) backlog.markEnded(run);
    while (this.isCurrent && backlog.open.size < this.definition.input.plan.trigger.concurrency) {
      const next = backlog.next();
      if (!next) break;
      await startRun(worker, this.definition, next.run, next.event);
      backlog.markStarted(next.run);
      await this.progress.changeStatus((status) => ({
        ...status,
        last: [next.run, ...status.last].slice(0, LAST_RUNS),
      }));
    }
    return { waitMs: backlog.waiting.size > 0 ? LOOK_MS : IDLE_LOOK_MS };
  }
}

function withProblem(status: Status, kind: keyof Status['problems'], problem: string | undefined): Status {
  return { ...status, problems: { ...status.problems, [kind]: problem } };
}
