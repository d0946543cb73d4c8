import { isWithin, realPath } from '../../activities/sandbox/paths';
import type { Engine } from '../../client/engine';
import { RunHandle } from '../../client/run-handle';
import { type Description, firstRunIdOf } from '../../client/run-reader';
import { summaryOf } from '../../client/summary';
import type { Workspace } from '../../project/workspace';
import { earlierSpoolsIn } from '../../protocol/names';
import type { Run } from '../../protocol/run';
import { describeRun } from './other-runs';
import { type Note, RunNotes } from './run-notes';
import { placeOf, siteOf } from './site';
import { Folder } from './store/folder';
import { isUnder, type Work } from './store/log';
import { UndoRecords } from './undo-records';

export type WorkTest = (work: Work) => boolean;

/** A folder that a run has worked in. `branch` is that of a `worktree` block. */
export interface Workplace {
  root: string;
  branch?: string;
}

/** Where a run has worked and which work in the logs is its own, across its resumes and its worktrees. */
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
    if (files.folderNotes().some(({ mergedInto }) => mergedInto)) {
      const setting = (await handle.reader.record(files.info))?.input.setting;
      files.cwd = setting && realPath(engine.folderOf(setting));
    }
    return files;
  }

  /** Those of another run, unless it has been forgotten. */
  async other(id: string): Promise<RunFiles | undefined> {
    const { engine } = this;
    const info = await describeRun(engine, id);
    if (!info) return undefined;
    const worker = { taskQueue: info.taskQueue, project: summaryOf(info).project };
    return RunFiles.open(engine, new RunHandle(engine, id, worker));
  }

  notes(spool = firstRunIdOf(this.info)): RunNotes {
    return new RunNotes(this.engine.home, spool);
  }

  workplaces(): Workplace[] {
    const places = this.folderNotes().map(({ root, branch, mergedInto }) => ({
      root,
      branch: branch ?? (this.cwd && !isWithin(this.cwd, root) ? mergedInto : undefined),
    }));
    return [...new Map(places.toReversed().map((place) => [place.root, place])).values()];
  }

  /** For each branch that the run has begun to merge, the folder that it goes to. */
  async merges(): Promise<Map<string, string>> {
    const merges = new Map<string, string>();
    for (const { root } of this.workplaces()) {
      for (const work of await this.folderAt(root).allWork())
        if (work.branch && this.owns(work)) merges.set(work.branch, root);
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

  /** When the run last began any work in a folder. */
  lastWorkIn({ log }: Folder): number {
    return log.works.findLast(this.owns)?.at ?? 0;
  }

  /** For a run whose jobs have all ended, though it may not have said so. */
  async endWork(): Promise<void> {
    for (const { root } of this.workplaces()) {
      const folder = this.folderAt(root);
      await folder.locked(() => this.spools.forEach((spool) => folder.endWork(spool)));
    }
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

  private folderNotes(): Extract<Note, { type: 'folder' }>[] {
    return this.spools.flatMap((spool) => this.notes(spool).of('folder'));
  }
}
