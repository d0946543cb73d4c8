import { existsSync } from 'node:fs';
import { isWithin, realPath } from '../../activities/sandbox/paths';
import type { Engine } from '../../client/engine';
import { unlessMissing } from '../../client/missing';
import { RunHandle } from '../../client/run-handle';
import { type Description, firstRunIdOf } from '../../client/run-reader';
import { summaryOf } from '../../client/summary';
import { TenutoError, UsageError } from '../../project/errors';
import type { Workspace } from '../../project/workspace';
import { earlierSpoolsIn } from '../../protocol/names';
import { isOpen, type Run, type StepRecord } from '../../protocol/run';
import { findEdits, type Findings } from './edits';
import { NoSnapshots } from './errors';
import { losingBranches } from './losers';
import { LATE_MS, withoutEndedWork } from './other-runs';
import { RunNotes } from './run-notes';
import { placeOf, siteOf } from './site';
import { Folder } from './store/folder';
import { isUnder, type Period, type Work } from './store/log';
import { UndoRecords } from './undo-records';

export type WorkTest = (work: Work) => boolean;

/** A folder that a run has worked in. `branch` is that of a `worktree` block. */
export interface Workplace {
  root: string;
  branch?: string;
}

/** A run's snapshots, across its resumes and its worktrees. */
export class RunFiles {
  /** One for the first run, and one for each resume. */
  readonly spools: string[];
  readonly undos: UndoRecords;
  private readonly moves: Map<string, string>[];
  /** The run's working folder. It is looked up only where the notes do not tell it from a block's worktree. */
  private cwd?: string;

  private constructor(
    readonly engine: Engine,
    readonly handle: RunHandle,
    readonly info: Description,
    readonly run: Run,
  ) {
    this.spools = [...earlierSpoolsIn(info.memo), firstRunIdOf(info)];
    this.undos = new UndoRecords(engine.home, this.spools[0] ?? '');
    this.moves = this.spools.map((spool) => new Map(this.notes(spool).of('resumed').at(-1)?.moved));
  }

  static async open(engine: Engine, handle: RunHandle): Promise<RunFiles> {
    const files = new RunFiles(engine, handle, await handle.reader.describe(), await handle.status());
    if (
      files.spools.some((spool) =>
        files
          .notes(spool)
          .of('folder')
          .some(({ mergedInto }) => mergedInto),
      )
    ) {
      const setting = (await handle.reader.record(files.info))?.input.setting;
      files.cwd = setting && realPath(engine.folderOf(setting));
    }
    return files;
  }

  /** Those of another run, unless it has been forgotten. */
  async other(id: string): Promise<RunFiles | undefined> {
    const { engine } = this;
    const info = await engine.call(({ workflow }) => workflow.getHandle(id).describe().catch(unlessMissing));
    if (!info) return undefined;
    const worker = { taskQueue: info.taskQueue, project: summaryOf(info).project };
    return RunFiles.open(engine, new RunHandle(engine, id, worker));
  }

  notes(spool = firstRunIdOf(this.info)): RunNotes {
    return new RunNotes(this.engine.home, spool);
  }

  workplaces(): Workplace[] {
    const notes = this.spools.flatMap((spool) => this.notes(spool).of('folder'));
    const places = notes.map(({ root, branch, mergedInto }) => ({
      root,
      branch: branch ?? (this.cwd && !isWithin(this.cwd, root) ? mergedInto : undefined),
    }));
    return [...new Map(places.toReversed().map((place) => [place.root, place])).values()];
  }

  /** For each branch that the run has begun to merge, the folder that it goes to. */
  async merges(): Promise<Map<string, string>> {
    const merges = new Map<string, string>();
    for (const { root } of this.workplaces()) {
      const folder = this.folderAt(root);
      for (const event of await folder.locked(() => folder.log.events))
        if (event.type === 'work' && event.branch && this.owns(event)) merges.set(event.branch, root);
    }
    return merges;
  }

  /** That of the `worktree` block which it belongs to, if any. */
  branchAt({ site }: Folder): string | undefined {
    return this.workplaces().find(({ root }) => root === site.root)?.branch;
  }

  folderAt(root: string): Folder {
    return Folder.at(this.engine.home.path, root);
  }

  /** The run's working folder, also if the run has no snapshot of it. */
  async settledFolder({ cwd, project }: Pick<Workspace, 'cwd' | 'project'>): Promise<Folder> {
    const { home, workspace } = this.engine;
    const where = { cwd, project, home, variables: workspace.variables };
    const site = siteOf(where, await placeOf(where));
    const folder = this.folderAt(site.root);
    await folder.locked(() => folder.settle(site));
    return folder;
  }

  readonly owns: WorkTest = (work) => this.spools.some((spool) => isUnder(work, spool));

  /** The work of these steps, with that of their earlier attempts from before a resume. */
  workOf(steps: { id: string }[]): WorkTest {
    const ids = new Set(steps.map(({ id }) => id));
    return (work) => this.owns(work) && ids.has(this.stepOf(work) ?? '');
  }

  /** By an id, a name or a capture. A name means each pass and attempt of its step, and a loser only if it names no other. */
  stepsCalled(name: string, losers = new Set<string>()): StepRecord[] {
    const { id: run, steps } = this.run;
    const wanted = name.toLowerCase();
    const byId = steps.filter(({ id }) => id === name);
    const isCalled = (step: StepRecord): boolean =>
      [step.name, step.name.replace(/^[@$]/, ''), step.capture].some((one) => one?.toLowerCase() === wanted);
    const called = byId.length > 0 ? byId : steps.filter(isCalled);
    const standing = called.filter(({ branch = '' }) => !losers.has(branch));
    const found = standing.length > 0 ? standing : called;
    const list = (some: StepRecord[]): string =>
      some
        .filter(({ node }, index) => some.findIndex((one) => one.node === node) === index)
        .slice(0, 20)
        .map(labelOf)
        .join(', ');
    if (found.length === 0)
      throw new UsageError(`no step of ${run} is called ${name}. These ran: ${list(steps)}`);
    if (found.some(({ node }) => node !== found[0]?.node))
      throw new UsageError(`${name} could be step ${list(found)}. Give its id`);
    return found;
  }

  /** Throws unless all that the run did is in the logs on this machine. */
  requireSnapshots(): void {
    const { id, status, worker, steps } = this.run;
    for (const spool of this.spools) {
      const notes = this.notes(spool);
      const [lost] = notes.of('lost');
      if (lost) throw new NoSnapshots(`the snapshots of ${id} are not complete: ${lost.reason}`);
      const hasBegun = steps.some((step) => step.spool.startsWith(spool) && step.status !== 'waiting');
      const mayComeYet = isOpen(status) && spool === this.spools.at(-1) && (!worker || !hasBegun);
      if (notes.all() || mayComeYet) continue;
      throw new NoSnapshots(
        worker
          ? `the snapshots of ${id} are on the machine of its worker, ${worker}`
          : `${id} has no snapshots on this machine`,
      );
    }
  }

  /** What the chosen work did there. Work that is still going on counts up to now. */
  async findings({ root }: Workplace, has: WorkTest): Promise<Findings> {
    const folder = this.folderAt(root);
    const periods = await folder.locked(async () => {
      const { log } = folder;
      if (log.current.works.some(this.owns)) {
        const off = this.notes()
          .of('off')
          .find((note) => note.root === root);
        if (off) folder.markProblem(off.reason);
        else await folder.mark();
      }
      if (this.lastWorkIn(folder) === 0 && !isOpen(this.run.status))
        throw new NoSnapshots(`the snapshots of ${root} have gone missing`);
      return log.periods.filter(({ works }) => works.some(has));
    });
    return findEdits(folder, await withoutEndedWork(this.engine, periods, this.owns), {
      has,
      doubtAbout: (period) => this.doubtAbout(period),
      describe: (work) => this.describe(work),
    });
  }

  /** The findings in the one folder where a step, or else the run, changed files. `elsewhere` are its other worktrees. */
  async find(step?: string, branch?: string): Promise<{ findings?: Findings; elsewhere: Workplace[] }> {
    const losers = await this.losers();
    const steps = step === undefined ? undefined : this.stepsCalled(step, losers);
    const [first] = steps ?? [];
    if (first && !this.spools.some((spool) => first.spool.startsWith(spool)) && first.kept)
      throw new TenutoError(`step ${labelOf(first)} was taken over from another run. Ask that run`);
    this.requireSnapshots();
    const inUse = ({ root, branch: its }: Workplace): boolean =>
      steps ? steps.some((one) => one.branch === its) : branch ? its === branch : !its || existsSync(root);
    const changed: (Workplace & { findings: Findings })[] = [];
    let unchanged: Findings | undefined;
    for (const place of this.workplaces().filter(inUse)) {
      const findings = await this.findings(place, steps ? this.workOf(steps) : this.owns);
      if (findings.edits.length > 0) changed.push({ ...place, findings });
      else if (steps ?? place.branch === branch) unchanged ??= findings;
    }
    if (steps && changed.length > 1)
      throw new UsageError(
        `${step} ran in several worktrees. Give one of its ids: ${steps.map(({ id }) => id).join(', ')}`,
      );
    const isMeant = ({ branch: its = '' }: Workplace): boolean =>
      Boolean(steps ?? branch) || !losers.has(its);
    const meant = changed.filter(isMeant);
    const chosen = meant.length === 1 ? meant[0] : meant.find((place) => !place.branch);
    return {
      findings: chosen?.findings ?? unchanged,
      elsewhere: changed.filter((place) => place !== chosen),
    };
  }

  /** When the run last began any work in a folder. */
  lastWorkIn({ log }: Folder): number {
    return log.events.findLast((event): event is Work => event.type === 'work' && this.owns(event))?.at ?? 0;
  }

  /** For a run whose jobs have all ended, though it may not have said so. */
  async endWork(): Promise<void> {
    for (const { root } of this.workplaces()) {
      const folder = this.folderAt(root);
      await folder.locked(() => this.spools.forEach((spool) => folder.endWork(spool)));
    }
  }

  describe(work: Work): string {
    if (!this.owns(work)) return `the run ${work.run}`;
    const step = this.run.steps.find(({ id }) => id === this.stepOf(work));
    return work.by === 'merge' ? 'the merge of a worktree' : `step ${step ? labelOf(step) : work.step}`;
  }

  private async losers(): Promise<Set<string>> {
    const flow = this.run.steps.some(({ branch }) => branch) && (await this.handle.reader.flow(this.info));
    return flow ? losingBranches(flow, this.run.steps, await this.merges()) : new Set();
  }

  /** Its step's id in the flow as it is now. Absent if an edit of the flow has removed the step. */
  stepOf(work: Work): string | undefined {
    const generation = this.spools.findIndex((spool) => isUnder(work, spool));
    let parts = work.step.split('/');
    for (const moved of this.moves.slice(generation, -1)) {
      const renamed = parts.map((part) => part.replace(/^[^.~]+/, (node) => moved.get(node) ?? '?'));
      if (renamed.some((part) => part.startsWith('?'))) return undefined;
      parts = renamed;
    }
    return parts.join('/');
  }

  private doubtAbout({ to }: Period): string | undefined {
    const closedAt = this.info.closeTime?.getTime() ?? Infinity;
    return (to?.at ?? 0) > closedAt + LATE_MS
      ? 'the last snapshot was taken long after the run ended'
      : undefined;
  }
}

function labelOf({ id, name, capture }: StepRecord): string {
  return `${id} (${name}${capture ? `:${capture}` : ''})`;
}
