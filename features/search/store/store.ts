import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TenutoError } from '../../../project/errors';
import { Lock } from '../../../storage/lock';
import { Database, isDamage, removeDatabase } from './database';
import { databaseIn } from './location';

const KEEP_UNUSED_MS = 14 * 24 * 3_600_000;
const MAX_UNUSED = 5_000;
const MAX_QUICKLY_CHECKED_BYTES = 20 * 2 ** 20;

// Only `files` knows paths. All else belongs to a content, so a rename, a branch or a worktree reuses it.
const SCHEMA = `
  CREATE TABLE folders (id INTEGER PRIMARY KEY AUTOINCREMENT, root TEXT UNIQUE, version INTEGER DEFAULT 0);
  CREATE TABLE contents (id INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT UNIQUE, earlier INTEGER, unused_since INTEGER);
  CREATE INDEX unused ON contents (unused_since) WHERE unused_since IS NOT NULL;
  CREATE TABLE files (
    folder INTEGER REFERENCES folders ON DELETE CASCADE, path TEXT, stamp TEXT, content INTEGER,
    PRIMARY KEY (folder, path)
  ) WITHOUT ROWID;
  CREATE INDEX by_content ON files (content, folder);
  CREATE VIRTUAL TABLE terms USING fts5 (names, body, content = '', contentless_delete = 1, tokenize = 'ascii');
  INSERT INTO terms (terms, rank) VALUES ('hashsize', 16000000), ('automerge', 8);
  CREATE TABLE parses (content INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE, chunks TEXT, terms TEXT);
  CREATE TABLE facts (content INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE, json TEXT);
  CREATE TABLE embeddings (
    content INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE, model TEXT, mean BLOB, keys TEXT, vectors BLOB
  );
  PRAGMA user_version = 1;
`;

/** The index of one repository, for all of its worktrees. */
export class Store {
  private isChecked = false;

  private constructor(
    readonly db: Database,
    private readonly folder: string,
  ) {}

  /** A file that cannot be opened is made anew. */
  static open(folder: string): Promise<Store> {
    const file = databaseIn(folder);
    return Lock.during(join(folder, 'open.lock'), () => {
      try {
        return Promise.resolve(new Store(connect(file), folder));
      } catch (error) {
        if (!isDamage(error)) throw error;
        removeDatabase(file);
        return Promise.resolve(new Store(connect(file), folder));
      }
    }).catch((error: Error) => {
      throw new TenutoError(`the search index in ${folder} cannot be opened: ${error.message}`, {
        cause: error,
      });
    });
  }

  /** Removes the file, unless another process has already replaced it. */
  discard(): Promise<void> {
    return Lock.during(join(this.folder, 'open.lock'), () => {
      if (this.db.isCurrent) removeDatabase(this.db.file);
      return Promise.resolve();
    });
  }

  /** One process at a time reads changed files, and the others then find that done. */
  updating<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return Lock.during(join(this.folder, 'update.lock'), work, signal);
  }

  roots(): string[] {
    return this.db.json<string[]>('SELECT json_group_array(root) FROM folders') ?? [];
  }

  /** Also erases all that only this folder needed. */
  eraseFolder(root: string): void {
    this.removeFolder(root);
    this.eraseUnused();
  }

  /** Removes the folders that are gone, and the contents that have long been unused. */
  removeUnneeded(): void {
    for (const root of this.roots()) if (!existsSync(root)) this.removeFolder(root);
    const unused = 'SELECT id FROM contents WHERE unused_since NOT NULL ORDER BY unused_since DESC';
    this.db.run('DELETE FROM contents WHERE unused_since < ?', Date.now() - KEEP_UNUSED_MS);
    this.db.run(`DELETE FROM contents WHERE id IN (${unused} LIMIT -1 OFFSET ${MAX_UNUSED})`);
  }

  /** The id of a content that a file now has. Unless `hasTerms`, the caller adds it to the text index. */
  use(hash: string, earlier: number | null): { content: number; hasTerms: boolean } {
    const known = this.db.row<[number, number | null]>(
      'SELECT id, unused_since FROM contents WHERE hash = ?',
      hash,
    );
    const content =
      known?.[0] ?? this.db.run('INSERT INTO contents (hash, earlier) VALUES (?, ?)', hash, earlier);
    if (known?.[1]) this.db.run('UPDATE contents SET unused_since = NULL WHERE id = ?', content);
    return { content, hasTerms: known?.[1] === null };
  }

  /** Throws if there is damage, also of a kind that a search would pass over. */
  check(): void {
    this.db.transaction(() => {
      // This comes first. Alone, the pragma takes another process's change to the text index for damage.
      this.db.exec("INSERT INTO terms (terms) VALUES ('integrity-check')");
      if (this.db.row("SELECT 1 FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'"))
        throw Object.assign(new Error('the search index is damaged'), { code: 'SQLITE_CORRUPT' });
    });
    this.isChecked = true;
  }

  /** Once for a connection, and not for a large file. */
  checkIfQuick(): void {
    const bytes = statSync(this.db.file, { throwIfNoEntry: false })?.size ?? 0;
    if (!this.isChecked && bytes <= MAX_QUICKLY_CHECKED_BYTES) this.check();
  }

  /** A content that no file has any more leaves the text index. Its parse and embeddings are kept for a while. */
  release(content: number): void {
    if (this.db.row('SELECT 1 FROM files WHERE content = ? LIMIT 1', content)) return;
    if (!this.db.row('SELECT 1 FROM contents WHERE id = ? AND unused_since IS NULL', content)) return;
    this.db.run('DELETE FROM terms WHERE rowid = ?', content);
    this.db.run('UPDATE contents SET unused_since = ? WHERE id = ?', Date.now(), content);
  }

  /** Leaves no trace of them on the disk. */
  eraseUnused(): void {
    this.removeUnneeded();
    this.db.run('DELETE FROM contents WHERE unused_since NOT NULL');
    this.db.exec("INSERT INTO terms (terms) VALUES ('optimize'); PRAGMA wal_checkpoint(TRUNCATE)");
  }

  private removeFolder(root: string): void {
    this.db.transaction(() => {
      this.db.run('DELETE FROM folders WHERE root = ?', root);
      const left =
        'SELECT id FROM contents WHERE id NOT IN (SELECT content FROM files WHERE content NOT NULL)';
      for (const [content] of this.db.rows<[number]>(left)) this.release(content);
    });
  }
}

function connect(file: string): Database {
  const db = new Database(file);
  db.exec(`
    PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000;
  `);
  if (db.row<[number]>('PRAGMA user_version')?.[0] === 0) db.transaction(() => db.exec(SCHEMA));
  return db;
}
