import { join, relative } from 'node:path';
import { CancelledFailure } from '@temporalio/activity';
import { LRUCache } from 'lru-cache';
import { type ActivityContext, detachSignal } from '../../activities/context';
import type { FileWatcher, FileWork } from '../../activities/file-work';
import { isWithin, realPath } from '../../activities/sandbox/paths';
import { type PermissionEvent, permissionListener } from '../../activities/sandbox/permissions';
import { type Permission, subjectOf } from '../../protocol/permissions';
import { type PartContext, runSpoolOf } from '../../protocol/step';
import { isDiskFull, whenThereIsSpace } from '../../storage/disk-space';
import { lastingHome } from '../../storage/ephemeral';
import type { Home } from '../../storage/home';
import { RunNotes } from './run-notes';
import { type Place, placeOf, siteOf, type Where } from './site';
import type { CaptureOptions } from './store/capture';
import { Folder } from './store/folder';
import { PULSE_MS } from './store/idle';
import { branchIn } from './store/listing';
import { isUnder, type Work } from './store/log';
import { nameOf } from './store/names';

/** After this long without work, a period is ended, so that a person's later edits are not taken for the run's. */
const QUIET_MS = 3000;
/** So many commands in a row each get a snapshot. Further quick ones share one, or a long list would crawl. */
const COMMANDS_APART = 10;
const SHARED_MS = 5000;

const places = new LRUCache<string, Promise<Place>>({ max: 1000 });
const recorders = new LRUCache<string, Recorder>({ max: 1000 });

/** Takes the snapshots of one run in one folder, and logs the work between them. All that lasts is on the disk. */
class Recorder {
  private readonly notes: RunNotes;
  private isNoted: boolean;
  /** Why it takes no snapshots. Its work is still logged, since it may overlap with another run's. */
  private off?: string;
  private commandsInARow = 0;
  private quiet?: NodeJS.Timeout;

  private constructor(
    private readonly home: Home,
    private readonly spool: string,
    private readonly root: string,
  ) {
    this.notes = new RunNotes(home, spool);
    this.isNoted = this.notes.of('folder').some((note) => note.root === root);
    this.off = this.notes.whyOffIn(root);
  }

  static of(home: Home, spool: string, root: string): Recorder {
    const recorder = recorders.get(`${spool} ${root}`) ?? new Recorder(home, spool, root);
    recorders.set(`${spool} ${root}`, recorder);
    return recorder;
  }

  /** Returns the work's id. */
  begin(activity: ActivityContext, place: Place, { by, file }: FileWork): Promise<string> {
    const { run, step = '', spool, part = 0, checkout } = activity.context as PartContext;
    const work: Omit<Work, 'at'> = {
      type: 'work',
      id: `${spool}/${part}`,
      ...{ run, step, spool, by },
      name: file && nameOf(relative(this.root, file)),
      branch: by === 'merge' ? checkout?.branch : undefined,
    };
    const askedAt = Date.now();
    const folder = this.folder();
    return folder.locked(async () => {
      const { log } = folder;
      const attempted = log.running.get(work.id);
      if (attempted) {
        // It ended or died with nobody watching, perhaps days ago.
        if (folder.idleness.endOf(attempted) < Infinity) await this.mark(folder);
        folder.idleness.pulse();
        return work.id;
      }
      const isFirst = !this.isNoted;
      const isDue = isFirst || this.needsMark(folder, work, askedAt);
      if (isDue) {
        await folder.settle(siteOf(whereOf(activity), place));
        if (isFirst && activity.settings.snapshots === false)
          this.turnOff('the setting `snapshots` is off', true);
        await this.mark(folder, { isFresh: isFirst && log.current.works.length === 0 });
      }
      // Only now, so that a cancel does not wait for the first snapshot.
      if (isFirst)
        this.notes.add({
          type: 'folder',
          root: this.root,
          branch: by === 'merge' ? undefined : checkout?.branch,
          mergedInto: by === 'merge' && this.isInWorktrees() ? branchIn(this.root) : undefined,
        });
      this.isNoted = true;
      log.add({ ...work, at: Date.now() }, { flush: isDue });
      return work.id;
    });
  }

  async end(id: string): Promise<void> {
    const folder = this.folder();
    const at = Date.now();
    await folder.locked(() => folder.log.add({ type: 'ended', id, at }));
    clearTimeout(this.quiet);
    this.quiet = setTimeout(() => void this.markIfIdle().catch(() => undefined), QUIET_MS).unref();
  }

  pulse(): void {
    this.folder().idleness.pulse();
  }

  /** The work asks a person, and goes on by itself after `waitMs`, if that is given. */
  wait(id: string, permission: Permission, waitMs?: number): Promise<void> {
    const [folder, subject, at] = [this.folder(), subjectOf(permission), Date.now()];
    return folder.locked(() => {
      const { log } = folder;
      const work = log.running.get(id);
      const isForHost = permission.kind === 'network';
      // Each attempt tells of a job's hosts anew.
      if (isForHost && work && log.waits.get(work)?.some((wait) => wait.subject === subject)) return;
      const until = waitMs === undefined ? undefined : at + waitMs;
      // Only the connection waits. A build that reports to its maker does not.
      log.add({ type: 'wait', id, subject, at, until, isUnsure: isForHost });
    });
  }

  /** Takes a snapshot before the work that waited goes on. */
  endWaits(permission: Permission): Promise<void> {
    const folder = this.folder();
    return folder.locked(async () => {
      const { log } = folder;
      const open = [...log.running.values()]
        .flatMap((work) => (isUnder(work, this.spool) && log.waits.get(work)) || [])
        .filter(({ subject, until = Infinity }) => subject === subjectOf(permission) && until > Date.now());
      for (const wait of open) log.add({ ...wait, until: Date.now(), isUnsure: false });
      if (open.length > 0) await this.mark(folder);
    });
  }

  /** `spool` is that of the run, or of one of its steps. */
  rest(spool: string, { hasStopped }: { hasStopped: boolean }): Promise<void> {
    const folder = this.folder();
    return folder.locked(async () => {
      if (hasStopped) folder.endWork(spool);
      if (folder.hasUnmarkedWork(spool)) await this.mark(folder);
    });
  }

  private markIfIdle(): Promise<void> {
    const folder = this.folder();
    return folder.locked(async () => {
      if (folder.log.running.size === 0 && folder.hasUnmarkedWork(this.spool)) await this.mark(folder);
    });
  }

  private needsMark({ log }: Folder, work: Omit<Work, 'at'>, askedAt: number): boolean {
    const { from, works } = log.current;
    // Its worker was stopped before the quiet could end the period.
    if (works.length > 0 && works.every((one) => (log.ends.get(one) ?? Infinity) < askedAt - QUIET_MS))
      return true;
    // Steps that start together wait for one snapshot, not for one each.
    if ((from?.at ?? 0) > askedAt || works.some(({ spool }) => spool === work.spool)) return false;
    const isOwnCommand = ({ run, by }: Pick<Work, 'run' | 'by'>): boolean =>
      run === work.run && by === 'command';
    if (!isOwnCommand(work) || works.length === 0 || !works.every(isOwnCommand)) {
      if (!isOwnCommand(work)) this.commandsInARow = 0;
      return true;
    }
    return ++this.commandsInARow < COMMANDS_APART || askedAt - (from?.at ?? 0) > SHARED_MS;
  }

  private async mark(folder: Folder, options?: CaptureOptions): Promise<void> {
    if (this.off) return void folder.markProblem(this.off);
    const { problem, isLasting } = await folder.mark(options);
    if (problem && isLasting) this.turnOff(problem);
  }

  private turnOff(reason: string, isChosen?: boolean): void {
    this.off = reason;
    this.notes.add({ type: 'off', root: this.root, reason, isChosen });
  }

  private isInWorktrees(): boolean {
    return isWithin(this.root, realPath(join(lastingHome(this.home.path), 'worktrees')));
  }

  private folder(): Folder {
    return Folder.at(this.home.path, this.root);
  }
}

/** Snapshots each working folder around the work that may change it. */
export const RECORDER: FileWatcher = {
  async during(activity, work, perform) {
    const { home, context } = activity;
    const spool = runSpoolOf(context.spool);
    const key = `${spool} ${context.cwd}`;
    const begun = await orNoted(home, spool, async () => {
      const finding = places.get(key) ?? placeOf(whereOf(activity));
      places.set(key, finding);
      const place = await finding;
      const recorder = Recorder.of(home, spool, place.root);
      return { recorder, id: await recorder.begin(activity, place, work) };
    });
    const pulse = setInterval(() => begun?.recorder.pulse(), PULSE_MS);
    const listen = async ({ type, permission }: PermissionEvent): Promise<void> => {
      const waitMs = permission.kind === 'sandbox' ? undefined : activity.settings.hostWaitSeconds * 1000;
      const noting =
        type === 'request'
          ? begun?.recorder.wait(begun.id, permission, waitMs)
          : begun?.recorder.endWaits(permission);
      await noting?.catch(() => undefined);
    };
    const signal = detachSignal();
    // A first snapshot takes a while, and the step may have been cancelled meanwhile.
    let isDone = activity.step.has('ended');
    try {
      if (isDone) throw new CancelledFailure('cancelled');
      signal.throwIfAborted();
      const result = await permissionListener.run(listen, perform);
      isDone = true;
      return result;
    } finally {
      clearInterval(pulse);
      // An attempt that is detached leaves its job running.
      if (begun && (isDone || !signal.aborted))
        await whenThereIsSpace(() => orNoted(home, spool, () => begun.recorder.end(begun.id)));
    }
  },
  paused: (home, spool) => inEachFolder(home, spool, (one) => one.rest(spool, { hasStopped: false })),
  stopped: (home, spool) => inEachFolder(home, spool, (one) => one.rest(spool, { hasStopped: true })),
  answered: (home, spool, permission) => inEachFolder(home, spool, (one) => one.endWaits(permission)),
};

function whereOf({ context: { cwd, project, checkout }, home, variables }: ActivityContext): Where {
  return { cwd, project, home, variables, isInWorktree: checkout !== undefined };
}

async function inEachFolder(
  home: Home,
  spool: string,
  act: (recorder: Recorder) => Promise<void>,
): Promise<void> {
  const run = runSpoolOf(spool);
  // A later snapshot does as well. The person who cancels a run on a full disk must not be kept waiting.
  try {
    const notes = new RunNotes(home, run);
    notes.add();
    for (const { root } of notes.of('folder')) await act(Recorder.of(home, run, root));
  } catch {
    return;
  }
}

/** On a full disk the activity waits, as it would for its own first write. */
async function orNoted<T>(home: Home, spool: string, work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (isDiskFull(error)) throw error;
    new RunNotes(home, spool).add({ type: 'lost', reason: (error as Error).message });
    return undefined;
  }
}
