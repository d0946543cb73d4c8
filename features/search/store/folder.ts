import { join } from 'node:path';
import { setImmediate as yieldNow } from 'node:timers/promises';
import { entryAt } from '../../../activities/sandbox/paths';
import type { Site } from '../files/hidden';
import { Listing, type Stamps } from '../files/listing';
import { readSource, type Source } from '../files/source';
import { guessNames } from '../syntax/guessed-symbols';
import { termsOf } from '../terms';
import type { Store } from './store';

/** A transaction takes about this much, so that a kill loses little and other work gets its turn. */
const BATCH = { chars: 2_000_000, files: 1_000 };

export interface IndexedFile {
  path: string;
  /** The id of its content. */
  content: number;
  hash: string;
}

export interface Progress {
  stage: 'reading' | 'parsing' | 'downloading' | 'embedding';
  done: number;
  total: number;
}

export interface Watching {
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

/** A file that is not indexed has no content. Its stamp saves reading it again. */
interface Row {
  stamp: string;
  file?: IndexedFile;
}

interface Read {
  path: string;
  stamp: string;
  source?: Source;
}

/** One folder's files in a store. */
export class Folder {
  /** Since the last update, `read` has met a file that is not what the index has. */
  isOutdated = false;
  private id = 0;
  private version = -1;
  private rows = new Map<string, Row>();
  private readonly listing: Listing;

  constructor(
    readonly store: Store,
    readonly root: string,
  ) {
    this.listing = new Listing(root);
  }

  close(): void {
    this.listing.close();
  }

  /** As of the last update, by any process. */
  files(): IndexedFile[] {
    this.load();
    const files: IndexedFile[] = [];
    for (const { file } of this.rows.values()) if (file) files.push(file);
    return files;
  }

  /** Nothing if the file is not what the index has. The next update then reads it, whatever its stamp. */
  read({ path, hash }: IndexedFile): Source | undefined {
    const source = readSource(this.root, path);
    if (source?.hash === hash) return source;
    const row = this.rows.get(path);
    if (row) row.stamp = '';
    this.isOutdated = true;
    return undefined;
  }

  /** Reads what has changed. Files that `isHidden` names are left as they are. */
  async update(site: Site, watching: Watching, isHidden?: (path: string) => boolean): Promise<void> {
    this.load();
    this.isOutdated = false;
    const stamps = await this.listing.files(site, this.rows.keys());
    const isStale = (path: string): boolean => {
      const known = this.rows.get(path)?.stamp;
      return (!known || known !== stamps.get(path)) && !isHidden?.(path);
    };
    const stale = [...stamps.keys()].filter(isStale);
    if (stale.length === 0 && stamps.size === this.rows.size && !isHidden && this.id) return;
    await this.store.updating(async () => {
      this.store.db.run('INSERT OR IGNORE INTO folders (root) VALUES (?)', this.root);
      this.load();
      await this.readAll(stale.filter(isStale), watching);
      if (this.rows.size > stamps.size || isHidden) this.removeAllBut(stamps);
      this.store.removeUnneeded();
    }, watching.signal);
  }

  private async readAll(paths: string[], watching: Watching): Promise<void> {
    for (let done = 0; done < paths.length;) {
      let chars = 0;
      const batch: Read[] = [];
      do {
        const path = paths[done] ?? '';
        // The stamp comes first, so an edit during the read is seen next time.
        batch.push({ path, stamp: this.listing.stampAt(path), source: readSource(this.root, path) });
        chars += batch.at(-1)?.source?.text.length ?? 0;
      } while (++done < paths.length && chars < BATCH.chars && batch.length < BATCH.files);
      this.change(() => this.save(batch));
      watching.onProgress?.({ stage: 'reading', done, total: paths.length });
      await yieldNow();
      watching.signal?.throwIfAborted();
    }
  }

  private save(batch: Read[]): void {
    const { store } = this;
    const fresh = new Map<number, Source>();
    const replaced: number[] = [];
    for (const { path, stamp, source } of batch) {
      const earlier = this.rows.get(path)?.file?.content ?? null;
      let file: IndexedFile | undefined;
      if (source) {
        const { content, hasTerms } = store.use(source.hash, earlier);
        if (!hasTerms) fresh.set(content, source);
        file = { path, content, hash: source.hash };
      }
      store.db.run('REPLACE INTO files VALUES (?, ?, ?, ?)', this.id, path, stamp, file?.content ?? null);
      this.rows.set(path, { stamp, file });
      if (earlier !== null && earlier !== file?.content) replaced.push(earlier);
    }
    // These go in a row, since FTS5 writes out all that it holds when another table changes.
    for (const [content, { text, syntax }] of fresh) {
      const names = termsOf(guessNames(text, syntax).join(' '));
      store.db.run('INSERT INTO terms (rowid, names, body) VALUES (?, ?, ?)', content, names, termsOf(text));
    }
    for (const content of replaced) store.release(content);
  }

  private removeAllBut(listed: Stamps): void {
    const gone = [...this.rows].filter(([path]) => !listed.has(path));
    if (gone.length === 0) return;
    this.change(() => {
      for (const [path, { file }] of gone) {
        this.store.db.run('DELETE FROM files WHERE folder = ? AND path = ?', this.id, path);
        this.rows.delete(path);
        if (file) this.store.release(file.content);
      }
    });
    // A file that is still there has been hidden or ignored, perhaps for a secret in it.
    if (gone.some(([path]) => entryAt(join(this.root, path))?.isFile())) this.store.eraseUnused();
  }

  private change(work: () => void): void {
    const { db } = this.store;
    const { version } = this;
    // If it fails, the rows in memory are ahead of those on the disk.
    this.version = -1;
    db.transaction(() => {
      work();
      db.run('UPDATE folders SET version = ? WHERE id = ?', version + 1, this.id);
    });
    this.version = version + 1;
  }

  private load(): void {
    const { db } = this.store;
    const [id = 0, version = 0] =
      db.row<[number, number]>('SELECT id, version FROM folders WHERE root = ?', this.root) ?? [];
    if (id === this.id && version === this.version) return;
    const rows = db.json<[string, string, number, string | null][]>(
      `SELECT json_group_array(json_array(path, stamp, content, hash))
       FROM files LEFT JOIN contents ON contents.id = content WHERE folder = ?`,
      id,
    );
    this.rows = new Map();
    for (const [path, stamp, content, hash] of rows ?? [])
      this.rows.set(path, { stamp, file: hash === null ? undefined : { path, content, hash } });
    [this.id, this.version] = [id, version];
  }
}
