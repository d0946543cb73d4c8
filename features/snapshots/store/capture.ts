import { accessSync, constants, type Stats, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { realPath } from '../../../activities/sandbox/paths';
import { isEnvFile } from '../../../activities/sandbox/secrets';
import { TenutoError } from '../../../project/errors';
import { freeBytes, LOW_BYTES } from '../../../storage/disk-space';
import { readText } from '../../../storage/files';
import { deniedIn } from './denied';
import { listFiles, type Listing, type Site } from './listing';
import { foldersOf, isCovered, joinedByNul, nameOf, pathOf, splitAtNul, Spellings, statsOf } from './names';
import { EMPTY_TREE, type Objects } from './objects';
import { Snapshot, usualPermissions } from './snapshot';

export const MAX_FILES = 200_000;
export const MAX_FILE_BYTES = 50 * 2 ** 20;
/** Of what one snapshot has to read. */
export const MAX_NEW_BYTES = 2 ** 30;

const FILES_BETWEEN_BREAKS = 2000;
/** Git compares whole seconds, so it misses a `chmod` in the second of a file's last change. */
const GIT_CLOCK_MS = 1000;

const namesByTree = new LRUCache<string, ReadonlySet<string>>({
  max: 10,
  maxSize: MAX_FILES + 1,
  sizeCalculation: (names) => names.size + 1,
});

/** Trying again would not help. */
export class TooLarge extends TenutoError {}

export interface CaptureOptions {
  /**
   * It goes by what git ignores now, and not by the last snapshot. A file that is dropped looks deleted, so this is
   * only for the end of a period with no work.
   */
  isFresh?: boolean;
  /** These are taken even if they are ignored. */
  including?: string[];
}

/** Takes one snapshot. The index in `gitFolder` holds the last one, so only what has changed since is read. */
export class Capture {
  /** The files that it has read. */
  added = new Map<string, Stats>();
  private isDenied: (name: string) => boolean = () => false;
  private readonly permissions: Map<string, number>;
  private readonly skipped = new Map<string, string>();
  private readonly hidden: Set<string>;
  private readonly folders = new Map<string, Stats | undefined>();

  constructor(
    private readonly objects: Objects,
    private readonly site: Site,
    private readonly gitFolder: string,
    private readonly last: Snapshot,
  ) {
    this.permissions = new Map(last.permissions);
    this.hidden = new Set(site.hidden.flatMap((name) => [name, `${name}/`]));
  }

  async take({ isFresh = false, including = [] }: CaptureOptions): Promise<Snapshot> {
    const { objects, site, last } = this;
    const ask = async (...args: string[]): Promise<string[]> =>
      last.tree === EMPTY_TREE ? [] : splitAtNul(await this.git(args));
    const [listing, known, touched] = await Promise.all([
      listFiles(objects, site, this.gitFolder),
      namesByTree.get(last.tree) ?? ask('ls-files', '-z').then((names) => new Set(names)),
      ask('diff-files', '-z', '--name-only'),
    ]);
    namesByTree.set(last.tree, known);
    const { files, ignored } = listing;
    if (!isFresh) this.keepIgnoring(listing, known);
    const spellings = new Spellings(site.root);
    for (const name of including) if (!files.has(name) && spellings.has(name)) files.add(name);
    this.isDenied = deniedIn(site, listing.tracked);
    if (files.size > MAX_FILES)
      throw new TooLarge(`it has more than ${MAX_FILES.toLocaleString('en')} files`);

    const hidden = this.hiddenIn(listing);
    for (const name of hidden) files.add(name);
    const recentFile = join(this.gitFolder, 'recent');
    const recentSince = Date.now() - GIT_CLOCK_MS;
    const candidates = new Set([...touched, ...hidden, ...splitAtNul(readText(recentFile) ?? '')]);
    for (const name of known) if (!files.has(name)) candidates.add(name);
    for (const name of files) if (!known.has(name)) candidates.add(name);
    const added = (this.added = await this.storable([...candidates].filter((name) => files.has(name))));
    const removed = [...candidates].filter((name) => known.has(name) && !added.has(name));
    const recent = [...added].flatMap(([name, { ctimeMs }]) => (ctimeMs > recentSince ? name : []));
    writeFileSync(recentFile, joinedByNul(recent));

    const umask = last.tree === EMPTY_TREE ? commonUmask([...added.values()]) : last.details.umask;
    for (const name of removed) this.permissions.delete(name);
    for (const [name, stats] of [...added, ...this.folders]) {
      const permissions = (stats?.mode ?? 0) & 0o777;
      if (!stats || stats.isSymbolicLink() || permissions === usualPermissions(permissions, umask))
        this.permissions.delete(name);
      else this.permissions.set(name, permissions);
    }
    const tree = await this.stage(added, removed);
    return new Snapshot(tree, {
      umask,
      permissions: [...this.permissions],
      ignored: [...ignored],
      skipped: [...this.skipped],
    });
  }

  /** What was in the last snapshot stays in, and what was ignored stays out, whatever has become of `.gitignore`. */
  private keepIgnoring({ files, ignored }: Listing, known: ReadonlySet<string>): void {
    const lapsed = new Set(this.last.details.ignored.filter((name) => !ignored.has(name)));
    for (const name of lapsed.size > 0 ? files : []) {
      const cover = [...foldersOf(name), name].find((one) => lapsed.has(one));
      if (!cover || known.has(name)) continue;
      files.delete(name);
      ignored.add(cover);
    }
    for (const name of known) if (!files.has(name) && isCovered(name, ignored)) files.add(name);
  }

  /** Hides the files that names such as `.env` link to. Returns all listed files that are hidden. */
  private hiddenIn({ files, ignored }: Listing): string[] {
    const { root } = this.site;
    for (const names of [files, ignored]) {
      for (const name of names) {
        if (!/\.env/i.test(name) || name.endsWith('/') || !isEnvFile(name)) continue;
        this.hidden.add(name).add(nameOf(relative(root, realPath(pathOf(root, name).toString()))));
      }
    }
    const folders = this.site.hidden.map((name) => `${name}/`).filter((name) => this.isFolder(name));
    const inFolders = folders.length === 0 ? [] : [...files].filter((name) => isCovered(name, this.hidden));
    return [...inFolders, ...[...this.hidden].filter((name) => files.has(name) || ignored.has(name))];
  }

  /** Those that are there and can go into the store. */
  private async storable(names: string[]): Promise<Map<string, Stats>> {
    const found = new Map<string, Stats>();
    let bytes = 0;
    for (const [index, name] of names.entries()) {
      if ((index + 1) % FILES_BETWEEN_BREAKS === 0) await setImmediate();
      const stats = this.inspect(name);
      if (stats) found.set(name, stats);
      bytes += stats?.size ?? 0;
      if (bytes > MAX_NEW_BYTES)
        throw new TooLarge(`it has more than ${MAX_NEW_BYTES / 2 ** 30} GB of new or changed files`);
    }
    // The server needs the room more.
    if (bytes > 2 ** 20 && bytes > freeBytes(this.objects.path) - LOW_BYTES)
      throw new TenutoError(`the disk that holds ${this.objects.path} has too little room`);
    return found;
  }

  private inspect(name: string): Stats | undefined {
    const { root, placeholders } = this.site;
    let stats: Stats | undefined;
    try {
      if (!foldersOf(name).every((folder) => this.isFolder(folder))) return undefined;
      stats = statsOf(root, name);
      if (!stats || stats.isDirectory()) return undefined;
      if (stats.size === 0 && placeholders.includes(name) && !this.hidden.has(name)) return undefined;
      if (stats.isFile()) accessSync(pathOf(root, name), constants.R_OK);
      const isOrdinary = stats.isSymbolicLink() || (stats.isFile() && stats.size <= MAX_FILE_BYTES);
      if (isOrdinary && !isCovered(name, this.hidden) && !this.isDenied(name)) return stats;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    }
    this.skipped.set(name, `${stats?.size} ${stats?.mtimeMs}`);
    return undefined;
  }

  /** A link to a folder is none. */
  private isFolder(name: string): boolean {
    if (!this.folders.has(name)) {
      const stats = statsOf(this.site.root, name);
      this.folders.set(name, stats?.isDirectory() ? stats : undefined);
    }
    return this.folders.get(name) !== undefined;
  }

  private async stage(added: Map<string, Stats>, removed: string[]): Promise<string> {
    if (added.size + removed.length === 0) return this.last.tree;
    const update = (names: string[], ...how: string[]): Promise<string> =>
      this.git(['update-index', ...how, '-z', '--stdin'], joinedByNul(names));
    if (removed.length > 0) await update(removed, '--force-remove');
    if (added.size > 0) await update([...added.keys()], '--add', '--remove', '--replace');
    return (await this.git(['write-tree'])).trim();
  }

  private git(args: string[], input?: string): Promise<string> {
    const where = ['-C', this.site.root, `--git-dir=${this.gitFolder}`, '--work-tree=.'];
    return this.objects.git.run([...where, ...args], { input });
  }
}

function commonUmask(files: Stats[]): number {
  const counts = new Map<number, number>();
  for (const { mode } of files.filter((stats) => stats.isFile())) {
    // Whoever may read a new file may also run a new program.
    const umask = 0o777 & ~(mode | ((mode & 0o444) >> 2));
    counts.set(umask, (counts.get(umask) ?? 0) + 1);
  }
  return [...counts].sort(([, left], [, right]) => right - left)[0]?.[0] ?? 0o022;
}
