import { randomUUID } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { TenutoError } from '../../../project/errors';
import { findProgram } from '../../../storage/find-program';
import { digest } from '../../../storage/digest';
import { spaceWaiter } from '../../../storage/disk-space';
import { readJson, readText, writeDurably } from '../../../storage/files';
import { Lock } from '../../../storage/lock';
import { Capture, type CaptureOptions, TooLarge } from './capture';
import { Idleness } from './idle';
import { headOf, type Site, siteSchema } from './listing';
import { isUnder, Log, type Mark, type Work } from './log';
import { EMPTY_TREE, GitTimeout, makeGitFolder, Objects, storePath } from './objects';
import { detailsSchema, NO_DETAILS, Snapshot } from './snapshot';

const LOCK_WAIT_MS = 10 * 60_000;
/** A file may vanish, or be cut short, while git reads it. */
const ATTEMPTS = 3;
/** How long a folder that took too long is left alone, so that not every run waits for it. */
const SLOW_FOLDER_MS = 60 * 60_000;

const NOTHING = new Snapshot(EMPTY_TREE, NO_DETAILS);

const logs = new LRUCache<string, Log>({ max: 100 });
/** The last in line for each lock. Waiting here is quicker than polling, and keeps the order. */
const lines = new Map<string, Promise<unknown>>();

export type MarkResult = Mark & {
  /** Trying again would not help. */
  isLasting?: boolean;
};

/** The snapshots of one working folder, which all runs there share. */
export class Folder {
  readonly path: string;
  readonly log: Log;
  readonly idleness: Idleness;
  private lock?: Lock;

  constructor(
    private readonly homePath: string,
    readonly key: string,
  ) {
    this.path = join(foldersPath(homePath), key);
    this.log = logs.get(this.path) ?? new Log(join(this.path, 'log'));
    logs.set(this.path, this.log);
    this.idleness = new Idleness(homePath, this.path, this.log);
  }

  static at(homePath: string, root: string): Folder {
    return new Folder(homePath, digest(root, 24));
  }

  get site(): Site {
    const site = readJson(join(this.path, 'site.json'));
    if (!site) throw new TenutoError(`the snapshots in ${this.path} have gone missing`);
    return siteSchema.parse(site);
  }

  get objects(): Objects {
    return new Objects(this.homePath, this.site.PATH, this.lock ? [this.lock.fd] : []);
  }

  /** All that reads the log or changes anything is done in this. */
  locked<T>(work: () => T | Promise<T>): Promise<T> {
    // A lock file cannot safely be removed, so folders share a fixed number of them.
    const file = join(storePath(this.homePath), 'locks', this.key.slice(0, 3));
    const holding = async (lock: Lock): Promise<T> => {
      this.lock = lock;
      try {
        this.log.refresh();
        return await work();
      } finally {
        this.lock = undefined;
        lock.release();
      }
    };
    const turn = (lines.get(file) ?? Promise.resolve()).then(async () =>
      holding(Lock.try(file) ?? (await Lock.acquire(file, AbortSignal.timeout(LOCK_WAIT_MS)))),
    );
    lines.set(file, turn.then(nothing, nothing));
    return turn;
  }

  async settle(site: Site): Promise<void> {
    makeGitFolder(this.path);
    const file = join(this.path, 'site.json');
    const known = readText(file);
    // Rules that cannot be read just now hide what they hid before.
    const text = JSON.stringify({ ...site, denied: site.denied ?? (known ? this.site.denied : undefined) });
    if (known !== text) await writeNow(file, text);
  }

  /** Ends the current period with a snapshot, or else with the reason that there is none. */
  async mark(options: CaptureOptions = {}): Promise<MarkResult> {
    const at = Date.now();
    const slow = join(this.path, 'slow');
    if (at - Number(readText(slow)) < SLOW_FOLDER_MS)
      return { ...this.markProblem('it took too long to read, within the last hour'), isLasting: true };
    if (!findProgram('git', { PATH: this.site.PATH }))
      return { ...this.markProblem('git is not installed'), isLasting: true };
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.capture(at, options);
      } catch (error) {
        const isLasting = error instanceof TooLarge || error instanceof GitTimeout;
        if (error instanceof GitTimeout) writeFileSync(slow, `${Date.now()}`);
        if (isLasting || attempt === ATTEMPTS)
          return { ...this.markProblem((error as Error).message), isLasting };
      }
    }
  }

  markProblem(problem: string): Mark {
    const mark: Mark = { type: 'mark', id: randomUUID(), at: Date.now(), problem };
    this.log.add(mark);
    return mark;
  }

  allWork(): Promise<Work[]> {
    return this.locked(() => this.log.works);
  }

  hasUnmarkedWork(spool: string): boolean {
    return this.log.current.works.some((work) => isUnder(work, spool));
  }

  /** For work that was cut short, once its jobs have ended. */
  endWork(spool: string): void {
    for (const work of [...this.log.running.values()])
      if (isUnder(work, spool))
        this.log.add({ type: 'ended', id: work.id, at: Math.min(Date.now(), this.idleness.endOf(work)) });
  }

  /** Throws if the mark has none. */
  snapshotAt(mark: Mark | undefined): Snapshot {
    if (!mark?.snapshot)
      throw new TenutoError(
        `no snapshot of ${this.site.root} could be taken: ${mark?.problem ?? 'it is gone'}`,
      );
    const { tree, details } = mark.snapshot;
    return new Snapshot(tree, detailsSchema.parse(readJson(this.detailsFile(details))));
  }

  detailsFile(name: string): string {
    return join(this.path, 'details', name);
  }

  private async capture(at: number, options: CaptureOptions): Promise<Mark> {
    const { site, objects, log } = this;
    const last = log.latest ? this.snapshotAt(log.latest) : NOTHING;
    const indexed = join(this.path, 'indexed');
    if (readText(indexed) !== last.tree) await this.resetIndex(last.tree);
    // Until it is written again, the index may be ahead of the log.
    rmSync(indexed, { force: true });
    const capture = new Capture(objects, site, this.path, last);
    const isIdle = this.idleness.test();
    const [taken, head] = await Promise.allSettled([
      existsSync(site.root) ? capture.take(options) : NOTHING,
      headOf(site),
    ]);
    if (taken.status === 'rejected') throw taken.reason;

    const { tree } = taken.value;
    const text = JSON.stringify(taken.value.details);
    const details = digest(text, 24);
    if (!existsSync(this.detailsFile(details))) await writeNow(this.detailsFile(details), text);
    const snapshot = { tree, details, head: head.status === 'fulfilled' ? head.value : undefined };
    // A time that is yet to come is by another machine's clock.
    const now = Date.now() + 1;
    const idle = [...capture.added].flatMap(([name, { ctimeMs }]) =>
      ctimeMs < now && isIdle(ctimeMs) ? name : [],
    );
    const mark: Mark = { type: 'mark', id: randomUUID(), at, snapshot, ...(idle.length > 0 && { idle }) };
    log.add(mark, { flush: tree !== last.tree });
    if (taken.value !== NOTHING) writeFileSync(indexed, tree);
    return mark;
  }

  private async resetIndex(tree: string): Promise<void> {
    for (const name of ['index', 'index.lock']) rmSync(join(this.path, name), { force: true });
    if (tree !== EMPTY_TREE) await this.objects.git.run([`--git-dir=${this.path}`, 'read-tree', tree]);
  }
}

export function foldersPath(homePath: string): string {
  return join(storePath(homePath), 'folders');
}

/** On a full disk it fails, where an activity's other writes would wait. */
function writeNow(path: string, text: string): Promise<void> {
  return spaceWaiter.exit(() => writeDurably(path, text));
}

function nothing(): void {}
