import type { CleanUpRequest, Execution, FlowEvent, HeadStart } from '../effects';
import type { ReadRequest, ReadResult } from '../reads';
import { isActivityKind } from '../steps/activity';
import { type Earlier, EarlierByPlace } from './earlier';
import { type EffectName, EMPTY_JOURNAL, type Entry, hashOf, type JournalState } from './entry';
import { FileChanges } from './file-changes';

export interface JournalHooks {
  /** Awaited before a result is replayed, so that a long replay can pause. */
  beforeReplay(): Promise<void> | undefined;
  /** Awaited before real work. It must wait until all that can be replayed has been. */
  beforeWork(execution: Execution): Promise<void>;
  /** An execution has taken over an earlier run's entry, finished or not. */
  tookOver(execution: Execution, entry: Entry): void;
  /** A digest of the files that a step could change. Null if they cannot be read. */
  fingerprint(execution: Execution, cwd: string | undefined): Promise<string | null>;
}

interface Work {
  /** What makes it the same work. */
  inputs: unknown;
  /** The executions that it passes judgement on. If one was done again, so is the judging. */
  about?: string[];
  /** It deals with what is in its worktree, so it is done again if any work there was. */
  isAboutWorktree?: boolean;
  mayWrite?: boolean;
  /** A folder of its own to work in. */
  cwd?: string;
}

/**
 * The result of every effect. With it in front of the effects, the interpreter skips what it holds. That is how
 * a run continues as new, and how it is resumed. Recovery from a crash is Temporal's replay, not this.
 */
export class Journal {
  private readonly entries: Map<string, Entry>;
  private readonly runners: Map<string, boolean>;
  private readonly reads: Map<string, ReadResult>;
  private readonly files: Map<string, string | null>;
  private readonly reading = new Map<string, Promise<ReadResult>>();
  /** What ends the head start in each race that has one, by the race's order. */
  private readonly headStarts = new Map<string, () => void>();
  private readonly fileChanges = new FileChanges();
  /** The branches of the worktrees in which this run has done work of its own. */
  private readonly touched = new Set<string>();

  constructor(
    private readonly hooks: JournalHooks,
    private readonly start: JournalState = EMPTY_JOURNAL,
    private readonly earlier: Earlier = new EarlierByPlace(start.earlier),
  ) {
    this.entries = new Map(start.entries.map((entry) => [keyOf(entry.id, entry.effect), entry]));
    this.runners = new Map(Object.entries(start.available));
    this.reads = new Map(start.reads);
    this.files = new Map(start.files);
  }

  state(): JournalState {
    return {
      ...this.start,
      entries: [...this.entries.values()],
      available: Object.fromEntries(this.runners),
      reads: [...this.reads],
      files: [...this.files],
    };
  }

  async through<T extends NonNullable<Entry['result']> | null>(
    effect: EffectName,
    execution: Execution,
    work: Work,
    perform: () => Promise<T>,
  ): Promise<T> {
    const entry = this.open(effect, execution, work);
    if (execution.checkout && !entry.kept && effect !== 'turn') this.touched.add(execution.checkout.branch);
    try {
      let result = entry.result as T | undefined;
      if (result === undefined) {
        if (effect !== 'turn') this.reopenRaces(entry);
        await this.hooks.beforeWork(execution);
        await this.watchFiles(entry, execution, work);
        entry.result = result = await perform();
        // These are no steps, so no event tells of their failure.
        if (result && ['decide', 'worktree', 'commit', 'merge'].includes(effect) && 'error' in result)
          entry.failed = true;
      } else {
        await this.hooks.beforeReplay();
      }
      if (entry.watched) await this.compareFiles(entry, execution, work);
      return result;
    } finally {
      this.fileChanges.note(entry);
    }
  }

  async available(runner: string, look: () => Promise<boolean>): Promise<boolean> {
    const found = this.runners.get(runner) ?? (await look());
    if (!this.runners.has(runner)) this.runners.set(runner, found);
    return this.runners.get(runner) === true;
  }

  /** The same read always has the same result, so it is known by what it asks and not by its place. */
  async read(request: ReadRequest, perform: () => Promise<ReadResult>): Promise<ReadResult> {
    const key = hashOf(request);
    const known = this.reads.get(key);
    if (known) return known;
    const reading = this.reading.get(key) ?? perform().finally(() => this.reading.delete(key));
    this.reading.set(key, reading);
    const result = await reading;
    this.reads.set(key, result);
    return result;
  }

  /** Notes that what the block's steps made may be gone from now on. */
  cleaningUp({ execution, isCutShort }: CleanUpRequest): void {
    Object.assign(this.open('cleanup', execution, { inputs: null }), { result: null, isCutShort });
  }

  itemsBegun({ order: block }: Execution): Set<number | undefined> {
    const inside = [...this.entries.values()].filter(({ order }) =>
      block.every((step, at) => order[at] === step),
    );
    return new Set(inside.map(({ order }) => order[block.length]));
  }

  headStart(race: Execution): HeadStart | undefined {
    const entry = this.open('race', race, { inputs: null });
    const { result, passes, isEnding } = entry;
    if (!result || !('winner' in result)) return undefined;
    const over = new Promise<void>((resolve) => {
      this.headStarts.set(race.order.join(), () => {
        entry.result = undefined;
        resolve();
      });
    });
    return { branch: result.winner, over, passes, isEnding };
  }

  observe(event: FlowEvent): void {
    if (event.type === 'arm-taken' || event.type === 'step-started') return;
    const { id, order } = event.execution;
    if (event.type === 'item-started') this.fileChanges.inherit(order, event.index, event.after);
    if (event.type === 'race-over') {
      this.headStarts.delete(order.join());
      const { winner, passes, isEnding } = event;
      Object.assign(this.entries.get(keyOf(id, 'race')) ?? {}, {
        result: winner === undefined ? undefined : { winner },
        passes,
        isEnding,
      });
    }
    if (event.type === 'step-ended' && (event.status === 'failed' || event.status === 'rejected')) {
      for (const entry of this.entriesOf(id)) entry.failed = true;
    }
  }

  private open(effect: EffectName, execution: Execution, work: Work): Entry {
    const { id, node, slot, order } = execution;
    const known = this.entries.get(keyOf(id, effect));
    const name = 'name' in node ? node.name : node.kind;
    const entry = known ?? { id, effect, node: node.id, name, capture: node.capture, order, hash: '' };
    // An entry of format 1 has no slot, and its hash is of values that now go by reference.
    if (entry.slot === undefined) Object.assign(entry, { slot, hash: hashOf([effect, work.inputs]) });
    if (effect === 'agent' && !work.mayWrite) entry.isReadOnly = true;
    this.entries.set(keyOf(id, effect), entry);

    const found = this.earlier.claim(entry);
    if (known) return entry;
    Object.assign(entry, { generation: this.start.generation, changedFilesIn: found?.changedFilesIn });
    if (!found) return entry;
    if (!found.takesAnyInputs && (found.hash !== entry.hash || !this.stillHolds(found, execution, work)))
      return entry;
    this.hooks.tookOver(execution, found);
    const { result, generation } = found;
    return result === undefined ? entry : Object.assign(entry, { result, generation, kept: true });
  }

  private stillHolds(
    found: Entry,
    { order, checkout }: Execution,
    { about = [], isAboutWorktree }: Work,
  ): boolean {
    // A place in a `serial` block ends with its run.
    if (found.effect === 'turn' || this.fileChanges.outdate(found, order)) return false;
    if (isAboutWorktree && checkout && this.touched.has(checkout.branch)) return false;
    return about.every((judged) => this.entriesOf(judged).every(({ kept }) => kept));
  }

  /** A winner that has real work to do must win again. */
  private reopenRaces({ order }: Entry): void {
    if (this.headStarts.size === 0) return;
    for (const length of order.keys()) this.headStarts.get(order.slice(0, length).join())?.();
  }

  /** Only while there is earlier work that a change could outdate, so a first run pays nothing. */
  private async watchFiles(entry: Entry, execution: Execution, { mayWrite, cwd }: Work): Promise<void> {
    const alwaysWrites = entry.effect === 'worktree' || entry.effect === 'merge';
    if (!(mayWrite || alwaysWrites) || entry.watched || !this.earlier.hasMore()) return;
    const folder = folderOf(execution, cwd);
    if (mayWrite && !this.files.has(folder)) {
      const digest = await this.hooks.fingerprint(execution, cwd);
      if (!this.files.has(folder)) this.files.set(folder, digest);
    }
    if (mayWrite) entry.watched = { changedFilesIn: entry.changedFilesIn };
    // Until the comparison says otherwise, as it never will if the step is cut short.
    entry.changedFilesIn = this.start.generation;
  }

  /** With the files as the resume found them: an item may find a change made already, by one that ran before it. */
  private async compareFiles(entry: Entry, execution: Execution, { cwd }: Work): Promise<void> {
    const digest = await this.hooks.fingerprint(execution, cwd);
    if (digest !== null && digest === this.files.get(folderOf(execution, cwd)))
      entry.changedFilesIn = entry.watched?.changedFilesIn;
    entry.watched = undefined;
  }

  private entriesOf(id: string): Entry[] {
    return (['agent', 'command', 'activity', 'ask', 'decide', 'event'] as const).flatMap(
      (effect) => this.entries.get(keyOf(id, effect)) ?? [],
    );
  }
}

/** A checkpoint can ask, then decide or notify, all in one execution. No step runs two kinds of activity. */
function keyOf(id: string, effect: EffectName | 'activity'): string {
  return `${id} ${isActivityKind(effect) ? 'activity' : effect}`;
}

function folderOf({ checkout }: Execution, cwd = ''): string {
  return `${checkout?.branch ?? ''} ${cwd}`;
}
