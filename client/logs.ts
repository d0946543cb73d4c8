import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { isActive, type StepRecord } from '../protocol/run';
import { ifPresent, readText } from '../storage/files';
import type { Home } from '../storage/home';
import type { Spool, Stream } from '../storage/spool';
import type { Redactor } from './progress';

const CHUNK_BYTES = 1024 * 1024;
const SCRATCH = { id: 'scratch', name: 'scratch folder' };
const SCRATCH_FILES = 100;
const SCRATCH_FILE_BYTES = 20_000;

export interface LogEntry {
  step: Pick<StepRecord, 'id' | 'name' | 'item'>;
  /** `tool` names an agent's tool call or a scratch file, whose text comes next, or is a person's message. */
  stream: Stream | 'tool';
  text: string;
}

/** Reads steps' spools, and remembers how far it got. */
export class LogReader {
  private readonly offsets = new Map<string, number>();
  private readonly finished = new Set<string>();
  private readonly shownAt = new Map<string, number>();

  constructor(private readonly home: Home) {}

  /** What is new since the last call. Unless `toTheEnd`, a running step's unfinished line is left for later. */
  *read(
    steps: StepRecord[],
    { hide, scratch }: { hide: Redactor; scratch: string },
    toTheEnd: boolean,
  ): Iterable<LogEntry> {
    const finishedBefore = this.finished.size;
    for (const record of steps) {
      if (this.finished.has(record.id)) continue;
      const step = { id: record.id, name: record.name, item: record.item };
      for (const part of this.home.spool(record.spool).parts()) {
        const title = this.offsets.has(part.name) ? undefined : readText(part.file('title'));
        if (title) {
          this.offsets.set(part.name, 0);
          yield { step, stream: 'tool', text: hide(title) };
        }
        const told = this.offsets.has(part.file('told')) ? undefined : readText(part.file('told'));
        if (told) {
          this.offsets.set(part.file('told'), 0);
          yield { step, stream: 'tool', text: hide(told) };
        }
        const isComplete = toTheEnd || !isActive(record) || existsSync(part.file('result.json'));
        for (const stream of ['stdout', 'stderr'] as const) {
          for (const text of this.chunks(part, stream, isComplete)) yield { step, stream, text: hide(text) };
        }
      }
      if (!isActive(record)) this.finished.add(record.id);
    }
    if (steps[0] && (toTheEnd || this.finished.size > finishedBefore)) yield* this.scratch(scratch, hide);
  }

  /** The files that the run's agents have put in its scratch folder, or changed, since the last call. */
  private *scratch(spool: string, hide: Redactor): Iterable<LogEntry> {
    const cwd = this.home.scratch(spool).path;
    const paths = globSync('**', { cwd, absolute: true, followSymbolicLinks: false, deep: 3 }).sort();
    for (const path of paths.slice(0, SCRATCH_FILES)) {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      if (!stats?.isFile() || this.shownAt.get(path) === stats.mtimeMs) continue;
      this.shownAt.set(path, stats.mtimeMs);
      yield { step: SCRATCH, stream: 'tool', text: hide(path) };
      const bytes = stats.size <= SCRATCH_FILE_BYTES ? ifPresent(() => readFileSync(path)) : undefined;
      const text = bytes && isUtf8(bytes) ? bytes.toString() : `(${stats.size} bytes)`;
      if (text) yield { step: SCRATCH, stream: 'stdout', text: hide(text) };
    }
  }

  /** Chunks end with a line, so that no character and no one-line secret is split. */
  private *chunks(part: Spool, stream: Stream, isComplete: boolean): Iterable<string> {
    const key = part.file(stream);
    for (;;) {
      const offset = this.offsets.get(key) ?? 0;
      const bytes = part.read(stream, offset, CHUNK_BYTES);
      const isFull = bytes.length === CHUNK_BYTES;
      const wholeLines = bytes.lastIndexOf('\n') + 1;
      const length = isFull ? wholeLines || CHUNK_BYTES : isComplete ? bytes.length : wholeLines;
      if (length === 0) return;
      this.offsets.set(key, offset + length);
      yield bytes.toString('utf8', 0, length);
    }
  }
}
