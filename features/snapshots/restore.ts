import {
  accessSync,
  chmodSync,
  constants,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { TenutoError } from '../../project/errors';
import { foldedName, foldersOf, pathOf, shown, Spellings, statsOf } from './store/names';
import { type FileChange, LINK_MODE, type Objects } from './store/objects';

const DRAFT = '.tenuto-undo.tmp';

/** Makes changes to a folder's files. It follows no link, and each file is replaced whole. */
export class Restore {
  private readonly removed: Set<string>;
  private readonly foldedRemoved: Set<string>;
  private readonly spellings: Spellings;

  /** Each change's `before` is the file as it is now. */
  constructor(
    private readonly root: string,
    private readonly changes: FileChange[],
  ) {
    this.removed = new Set(changes.filter(({ after }) => !after).map(({ name }) => name));
    this.foldedRemoved = new Set([...this.removed].map(foldedName));
    this.spellings = new Spellings(root);
  }

  /** The files that something else is in the way of. */
  blocked(): string[] {
    return this.changes.filter((change) => !this.isFree(change)).map(({ name }) => name);
  }

  /** A folder that is left empty is removed, unless it is older than `since`. */
  async apply(objects: Objects, permissions: Map<string, number>, since: number): Promise<void> {
    const written = this.changes.flatMap(({ name, after }) => (after ? [{ name, ...after }] : []));
    // Nothing is removed unless all that is to be written can be read.
    await objects.sizesOf(written.map(({ object }) => object));
    for (const name of this.removed) if (this.isReachable(name)) unlinkSync(this.path(name));
    this.respellFolders(written.map(({ name }) => name));

    const made: string[] = [];
    const contents = objects.contents(written.map(({ object }) => object));
    for (const { name, mode } of written) {
      const content = (await contents.next()).value as Buffer;
      for (const folder of foldersOf(name)) {
        const stats = statsOf(this.root, folder);
        if (stats && !stats.isDirectory()) throw new TenutoError(`${shown(folder)} has just been replaced`);
        if (stats) continue;
        mkdirSync(this.path(folder), { mode: (permissions.get(folder) ?? 0o777) | 0o700 });
        made.push(folder);
      }
      this.write(name, content, mode);
    }
    for (const folder of made.reverse()) {
      const wanted = permissions.get(folder);
      if (wanted !== undefined) chmodSync(this.path(folder), wanted);
    }
    const emptied = [...new Set([...this.removed].flatMap(foldersOf))].sort().reverse();
    for (const folder of emptied) this.removeIfEmpty(folder, since);
  }

  /** What an undo of these changes may have left when it was killed. */
  removeDrafts(): void {
    for (const draft of new Set(this.changes.map(({ name }) => draftOf(name))))
      if (this.isReachable(draft)) rmSync(this.path(draft), { force: true });
  }

  /** Where case is ignored, `src/` that was renamed to `Src/` would otherwise keep its new name. */
  private respellFolders(written: string[]): void {
    const left = new Map([...this.removed].flatMap(foldersOf).map((folder) => [foldedName(folder), folder]));
    for (const folder of new Set(written.flatMap(foldersOf))) {
      const other = left.get(foldedName(folder));
      if (!other || other === folder || !this.isReachable(`${folder}/`)) continue;
      if (!new Spellings(this.root).has(folder)) renameSync(this.path(other), this.path(folder));
    }
  }

  /** Whether what is found by this name goes, though it may be spelt in another way. */
  private isRemoved(name: string): boolean {
    return this.removed.has(name) || (this.foldedRemoved.has(foldedName(name)) && !this.spellings.has(name));
  }

  private write(name: string, content: Buffer, mode: number): void {
    const draft = this.path(draftOf(name));
    rmSync(draft, { force: true });
    if (mode === LINK_MODE) symlinkSync(content, draft);
    else {
      writeFileSync(draft, content, { flag: 'wx', mode: 0o600 });
      chmodSync(draft, mode & 0o777);
    }
    if (statsOf(this.root, name)?.isDirectory()) this.removeFolders(`${name}/`);
    renameSync(draft, this.path(name));
  }

  private isFree({ name, before }: FileChange): boolean {
    try {
      let parent = '';
      for (const folder of foldersOf(name)) {
        const stats = statsOf(this.root, folder);
        if (!stats?.isDirectory()) {
          accessSync(this.path(parent), constants.W_OK);
          return !stats || this.isRemoved(folder.slice(0, -1));
        }
        parent = folder;
      }
      accessSync(this.path(parent), constants.W_OK);
      const stats = statsOf(this.root, name);
      return stats?.isDirectory()
        ? this.willBeEmpty(`${name}/`)
        : before !== undefined || !stats || this.isRemoved(name);
    } catch {
      return false;
    }
  }

  private willBeEmpty(folder: string): boolean {
    return this.namesIn(folder).every((name) =>
      statsOf(this.root, name)?.isDirectory() ? this.willBeEmpty(`${name}/`) : this.isRemoved(name),
    );
  }

  /** It fails at any file. */
  private removeFolders(folder: string): void {
    for (const name of this.namesIn(folder))
      if (statsOf(this.root, name)?.isDirectory()) this.removeFolders(`${name}/`);
    rmdirSync(this.path(folder));
  }

  private removeIfEmpty(folder: string, since: number): void {
    const stats = this.isReachable(folder) ? statsOf(this.root, folder) : undefined;
    // Some file systems keep no time of birth.
    const isNew = stats?.isDirectory() && (stats.birthtimeMs === 0 || stats.birthtimeMs >= since);
    if (isNew && this.namesIn(folder).length === 0) rmdirSync(this.path(folder));
  }

  /** Whether only real folders lead to it. */
  private isReachable(name: string): boolean {
    return foldersOf(name).every((folder) => statsOf(this.root, folder)?.isDirectory());
  }

  private namesIn(folder: string): string[] {
    return readdirSync(this.path(folder), 'latin1').map((name) => folder + name);
  }

  private path(name: string): Buffer {
    return pathOf(this.root, name);
  }
}

function draftOf(name: string): string {
  return `${foldersOf(name).at(-1) ?? ''}${DRAFT}`;
}
