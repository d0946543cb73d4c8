import { existsSync } from 'node:fs';
import { isActive, type StepRecord } from '../protocol/run';
import { readText } from '../storage/files';
import type { Home } from '../storage/home';
import type { Spool, Stream } from '../storage/spool';
import type { Hider } from './progress';

const CHUNK_BYTES = 1024 * 1024;

export interface LogEntry {
  step: Pick<StepRecord, 'id' | 'name'>;
  /** `tool` names an agent's tool call, whose output comes next. */
  stream: Stream | 'tool';
  text: string;
}

/** Reads steps' spools, and remembers how far it got. */
export class LogReader {
  private readonly offsets = new Map<string, number>();
  private readonly finished = new Set<string>();

  constructor(private readonly home: Home) {}

  /** What is new since the last call. Unless `toTheEnd`, a running step's unfinished line is left for later. */
  *read(steps: StepRecord[], hide: Hider, toTheEnd: boolean): Iterable<LogEntry> {
    for (const record of steps) {
      if (this.finished.has(record.id)) continue;
      const step = { id: record.id, name: record.name };
      for (const part of this.home.spool(record.spool).parts()) {
        const title = this.offsets.has(part.name) ? undefined : readText(part.file('title'));
        if (title) {
          this.offsets.set(part.name, 0);
          yield { step, stream: 'tool', text: hide(title) };
        }
        const isComplete = toTheEnd || !isActive(record) || existsSync(part.file('result.json'));
        for (const stream of ['stdout', 'stderr'] as const) {
          for (const text of this.chunks(part, stream, isComplete)) yield { step, stream, text: hide(text) };
        }
      }
      if (!isActive(record)) this.finished.add(record.id);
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
