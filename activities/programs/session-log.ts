import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  linkSync,
  openSync,
  readdirSync,
  readSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Reported } from '../models/tokens';
import { LineReader } from './line-reader';
import type { Transcript } from './transcript';

/** So that no file, however large, holds up the worker. */
const BYTES_PER_LOOK = 8 * 1024 * 1024;
const MAX_BYTES = 400 * 1024 * 1024;

/** The file in which a program records a session, for one that prints no usage until it ends. */
export interface LogFormat<Line = never> {
  /** A test for each part of its path, from the program's own folder down. */
  path(session: string): ((name: string) => boolean)[];
  /** Absent if the line tells of no request. Several lines may tell of the same one. */
  request(line: Line): { id: unknown; at: unknown; tokens: Reported; model?: unknown } | undefined;
}

/**
 * Counts a program's requests as it records them. Agents can write the file, so it may be anything, and a line can
 * only add to the count.
 */
export class SessionLog {
  private files?: GrowingFile[];
  private readonly seen = new Set<unknown>();

  constructor(
    private readonly format: LogFormat,
    private readonly folder: string,
    /** Where to keep a hard link to the file. A program goes on writing to one that a command has deleted. */
    private readonly kept: string,
    /** When the invocation began. Earlier requests have been counted. */
    private readonly since: () => number,
  ) {}

  catchUp({ session, spending }: Transcript): void {
    this.files ??= session ? this.open(session) : undefined;
    spending.hasLostLog ||= this.files?.some(({ path }) => !existsSync(path)) ?? false;
    for (const line of (this.files ?? []).flatMap((file) => file.newLines())) {
      const request = attempt(() => this.format.request(JSON.parse(line) as never));
      if (!request || this.seen.has(request.id)) continue;
      this.seen.add(request.id);
      const model = typeof request.model === 'string' ? request.model : undefined;
      if (Date.parse(String(request.at)) >= this.since()) spending.request(request.tokens, { model });
    }
  }

  private open(session: string): GrowingFile[] | undefined {
    const path = findSessionFile(this.format, this.folder, session);
    if (path) attempt(() => linkSync(path, this.kept));
    else if (!existsSync(this.kept)) return undefined;
    return [this.kept, ...(path ? [path] : [])].filter(existsSync).map((one) => new GrowingFile(one));
  }
}

class GrowingFile {
  private lines = this.fromTheStart();
  private room = 0;

  constructor(readonly path: string) {}

  newLines(): string[] {
    this.room = BYTES_PER_LOOK;
    return [...this.lines.lines(false)];
  }

  private fromTheStart(): LineReader {
    return new LineReader(
      { read: (_, start, length) => attempt(() => this.read(start, length)) ?? Buffer.alloc(0) },
      'stdout',
    );
  }

  private read(start: number, length: number): Buffer | undefined {
    if (this.room <= 0 || start > MAX_BYTES) return undefined;
    const fd = openSync(this.path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    try {
      const stats = fstatSync(fd);
      if (stats.size < start) this.lines = this.fromTheStart();
      if (!stats.isFile() || stats.size <= start) return undefined;
      const bytes = Buffer.alloc(Math.min(length, stats.size - start));
      this.room -= bytes.length;
      return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
    } finally {
      closeSync(fd);
    }
  }
}

export function findSessionFile(format: LogFormat, folder: string, session: string): string | undefined {
  return find(folder, format.path(session));
}

/** Names that start with a date are tried newest first. Links are not followed. */
function find(folder: string, [fits, ...rest]: ReturnType<LogFormat['path']>): string | undefined {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  for (const entry of entries.filter(({ name }) => fits?.(name)).reverse()) {
    const path = join(folder, entry.name);
    if (rest.length === 0 && entry.isFile()) return path;
    const found = entry.isDirectory() ? find(path, rest) : undefined;
    if (found) return found;
  }
  return undefined;
}

/** What cannot be read is not counted from here. The replies that the program prints are then estimated. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
