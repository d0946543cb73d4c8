import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeSoon } from './backlog';
import { StorageError } from './errors';
import { namesIn, readBytes, readJson, writeDurably } from './files';
import { Lock } from './lock';
import type { StartMarks } from './start-marks';

const PROGRESS = 'progress.json';
const PROGRESS_BYTES = 256 * 1024;

export type Stream = 'stdout' | 'stderr';

/** What a step is doing right now. It changes too often for history. */
export interface Progress {
  action?: string;
  retryAt?: string;
  costUsd?: number;
}

/**
 * A folder of logs. A run's spool holds one for each step, and a step's holds a numbered part for each
 * command, model turn and tool call. A part has `stdout` and `stderr`.
 */
export class Spool {
  constructor(
    readonly path: string,
    readonly name: string,
    /** The folder of the home that it is in, and what that home has begun. */
    readonly home: { path: string; starts: StartMarks },
  ) {}

  part(key: number | string): Spool {
    return new Spool(join(this.path, String(key)), `${this.name}/${key}`, this.home);
  }

  parts(): Spool[] {
    const numbers = namesIn(this.path).filter((name) => /^\d+$/.test(name));
    return numbers.sort((left, right) => Number(left) - Number(right)).map((number) => this.part(number));
  }

  file(name: string): string {
    return join(this.path, name);
  }

  create(): this {
    mkdirSync(this.path, { recursive: true });
    return this;
  }

  has(name: string): boolean {
    return existsSync(this.file(name));
  }

  /** Call it before what must not be done twice. It throws if an earlier attempt's spool is gone. */
  begin(): void {
    if (this.isLost()) throw this.missing();
    writeFileSync(this.create().file('begun'), '');
    this.home.starts.add(this.name);
  }

  isLost(): boolean {
    return this.home.starts.has(this.name) && !this.has('begun');
  }

  missing(path = this.path): StorageError {
    return new StorageError(
      `${path} has gone missing, and with it what came of this step. It may have had its effect, so it was not repeated`,
    );
  }

  /** Heads this part in the logs. */
  title(text: string): void {
    writeSoon(this.file('title'), text, 'replace');
  }

  /** What an agent was told at the start of this part. */
  prompt(text: string): void {
    writeSoon(this.file('prompt'), text, 'replace');
  }

  /** How this part changed a file, as the lines of a diff. */
  change(text: string): void {
    writeSoon(this.file('change'), text, 'replace');
  }

  /** What people had told it, for the logs. */
  told(text: string): void {
    writeSoon(this.file('told'), text, 'replace');
  }

  append(stream: Stream, text: string): void {
    writeSoon(this.file(stream), text, 'append');
  }

  /** Up to `length` bytes from `start`, which counts from the end if it is negative. */
  read(name: string, start: number, length: number): Buffer {
    return readBytes(this.file(name), start, length);
  }

  tail(name: string, bytes: number): string {
    return this.read(name, -bytes, bytes).toString();
  }

  progress(): Progress {
    try {
      return JSON.parse(this.tail(PROGRESS, PROGRESS_BYTES).split('\n').at(-1) || '{}') as Progress;
    } catch {
      // It is not flushed, so a power cut can leave half a line.
      return {};
    }
  }

  /** It adds a line, since replacing a file makes the file system wait for the disk. */
  report(progress: Progress): void {
    const line = JSON.stringify({ costUsd: this.progress().costUsd, ...progress });
    writeSoon(this.file(PROGRESS), `\n${line}`, 'append');
  }

  /**
   * Does `work` unless an earlier attempt finished it, and waits for one that is still at it. So a result
   * that Temporal never heard of, because the server was down, is not paid for again.
   */
  once<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const record = this.file('result.json');
    const firstTime = async (): Promise<T> => {
      const result = await work();
      await writeDurably(record, JSON.stringify(result));
      return result;
    };
    return Lock.during(this.file('once.lock'), async () => readJson<T>(record) ?? firstTime(), signal);
  }
}
