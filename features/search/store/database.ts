import { mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'libsql';

const BUSY_MS = 60_000;

type Value = string | number | null | Buffer;

/** libsql aborts the process if a text is no UTF-8, as in a damaged file. So a text is selected as a blob. */
type Column = number | null | Buffer;

/** libsql has no name for 779, which is `SQLITE_CORRUPT_INDEX`. */
const DAMAGE =
  /^(SQLITE_(CORRUPT|NOTADB|ERROR|CONSTRAINT|IOERR_SHORT|READONLY)|UNKNOWN_SQLITE_ERROR_779|ERR_ENCODING_INVALID)/;
const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** Whether the file cannot be used any more. A missing table is `SQLITE_ERROR`, and a broken row a `SyntaxError`. */
export function isDamage(error: unknown): boolean {
  const { code = '', name } = error as NodeJS.ErrnoException;
  return name === 'SyntaxError' || DAMAGE.test(code);
}

export function textOf(column: Buffer): string {
  return UTF8.decode(column);
}

export function removeDatabase(file: string): void {
  for (const ending of ['-wal', '-shm', '']) rmSync(file + ending, { force: true });
}

/** A SQLite file that several processes share. Its locks are the kernel's, so a kill leaves none behind. */
export class Database {
  private readonly sqlite: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement>();
  private readonly inode?: number;

  constructor(readonly file: string) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    this.sqlite = new Sqlite(file);
    this.inode = statSync(file, { throwIfNoEntry: false })?.ino;
    this.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
  }

  /** False once the file has been removed or rebuilt. */
  get isCurrent(): boolean {
    return statSync(this.file, { throwIfNoEntry: false })?.ino === this.inode;
  }

  exec(sql: string): void {
    this.sqlite.exec(sql);
  }

  /** Gives the id of the row that it inserted. */
  run(sql: string, ...values: Value[]): number {
    return Number(this.prepared(sql).run(values).lastInsertRowid);
  }

  rows<Row extends Column[]>(sql: string, ...values: Value[]): Row[] {
    return this.prepared(sql).raw().all(values) as Row[];
  }

  row<Row extends Column[]>(sql: string, ...values: Value[]): Row | undefined {
    return this.rows<Row>(sql, ...values)[0];
  }

  /** For a query that gives one JSON text, or none. One value crosses from SQLite much faster than many rows. */
  json<T>(sql: string, ...values: Value[]): T | undefined {
    const [column] = this.row<[Buffer | null]>(`SELECT CAST((${sql}) AS BLOB)`, ...values) ?? [];
    return column ? (JSON.parse(textOf(column)) as T) : undefined;
  }

  transaction<T>(work: () => T): T {
    this.exec('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.exec('COMMIT');
      return result;
    } finally {
      if (this.sqlite.inTransaction) this.exec('ROLLBACK');
    }
  }

  close(): void {
    this.statements.clear();
    this.sqlite.close();
  }

  private prepared(sql: string): Sqlite.Statement {
    const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
