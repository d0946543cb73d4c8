import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { digest } from '../digest';
import { readJson, writeDurably } from '../files';

interface FileFingerprint {
  /** While this holds, the file need not be read. */
  stat: string;
  content: string;
}

/**
 * The files in a worktree that are nobody's work, and are not committed. A copy from `.worktreeinclude` always
 * counts, since it may hold secrets. What a set-up command made counts for as long as it is unchanged.
 */
export class SetUpFiles {
  private readonly files: Map<string, FileFingerprint | 'copy'>;

  constructor(
    private readonly root: string,
    private readonly file: string,
  ) {
    this.files = new Map(readJson<[string, FileFingerprint | 'copy'][]>(file));
  }

  /** Changed or not. */
  paths(): string[] {
    return [...this.files.keys()];
  }

  copies(): string[] {
    return this.paths().filter((path) => this.files.get(path) === 'copy');
  }

  async has(path: string): Promise<boolean> {
    const stamp = this.files.get(path);
    if (typeof stamp !== 'object') return stamp === 'copy';
    const file = join(this.root, path);
    const stat = statOf(file);
    return stat !== undefined && (stat === stamp.stat || (await contentOf(file)) === stamp.content);
  }

  async addCopies(paths: string[]): Promise<void> {
    for (const path of paths) this.files.set(path, 'copy');
    if (paths.length > 0) await this.save();
  }

  /** As they are now. */
  async add(paths: string[]): Promise<void> {
    for (const path of paths) {
      const file = join(this.root, path);
      const stat = statOf(file);
      if (stat) this.files.set(path, { stat, content: await contentOf(file) });
    }
    if (paths.length > 0) await this.save();
  }

  async forget(paths: string[]): Promise<void> {
    for (const path of paths) this.files.delete(path);
    if (paths.length > 0) await this.save();
  }

  private save(): Promise<void> {
    return writeDurably(this.file, JSON.stringify([...this.files]));
  }
}

/** A folder is a repository that the set-up made. */
function statOf(path: string): string | undefined {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return stat && `${stat.size} ${stat.ctimeMs}`;
  return digest(filesIn(path).map(statOf).join());
}

async function contentOf(path: string): Promise<string> {
  const stat = lstatSync(path);
  if (stat.isSymbolicLink()) return digest(readlinkSync(path));
  const hash = createHash('sha256');
  if (stat.isFile()) await pipeline(createReadStream(path), hash, { end: false });
  if (stat.isDirectory()) for (const file of filesIn(path)) hash.update(`${file}\0${await contentOf(file)}`);
  return hash.digest('hex');
}

function filesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => name !== '.git')
    .map((name) => join(folder, name));
}
