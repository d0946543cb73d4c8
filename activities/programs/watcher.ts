import { statSync } from 'node:fs';
import { writeSoon } from '../../storage/backlog';
import type { Spool } from '../../storage/spool';
import { LineReader } from './line-reader';
import type { Program } from './program';
import type { Transcript } from './transcript';

/** How long a program may linger after its result. */
const EXIT_MS = 10_000;
/** A tool call may be silent this many times as long as a model. */
const TOOL_PATIENCE = 12;
const NOTICE_CHARS = 10_000;

export interface Watch {
  program: Program;
  /** The job's, with the raw stream. */
  job: Spool;
  transcript: Transcript;
  /** The file that `tenuto logs` shows, and its size when the job started. */
  log: { path: string; start: number };
}

/** Turns a running program's output into a transcript and a readable log. */
export class Watcher {
  private readonly stdout: LineReader;
  private readonly stderr: LineReader;
  private lastHeard = performance.now();
  /** Each attempt reads the stream from its start. This much of the log an earlier one has written. */
  private alreadyLogged: number;

  constructor(private readonly watch: Watch) {
    this.stdout = new LineReader(watch.job, 'stdout');
    this.stderr = new LineReader(watch.job, 'stderr');
    this.alreadyLogged = sizeOf(watch.log.path) - watch.log.start;
  }

  catchUp(hasEnded = false): void {
    const { program, transcript } = this.watch;
    const { offset } = this.stdout;
    // Before stdout, since a notice that later output follows is out of date.
    for (const line of this.stderr.lines(hasEnded)) {
      const notice = program.limitNotice?.exec(line.slice(0, NOTICE_CHARS))?.[1];
      if (notice) transcript.limit = { message: notice };
    }
    for (const line of this.stdout.lines(hasEnded)) {
      const event = eventIn(line);
      if (event) program.read(event as never, transcript);
      else transcript.line(line);
    }
    if (hasEnded) transcript.line('');
    if (this.stdout.offset > offset) this.lastHeard = performance.now();
    this.appendToLog(Buffer.from(transcript.takeLog()));
  }

  /** Its silence so far has a reason, such as a question that a person has not answered. */
  excuse(): void {
    this.lastHeard = performance.now();
  }

  /** Whether it has been silent for longer than what it is doing explains. */
  isIdle(stallMs: number): boolean {
    const { program, transcript } = this.watch;
    const silentMs = performance.now() - this.lastHeard;
    if (transcript.ending) return silentMs > Math.min(stallMs, EXIT_MS);
    const mayBeHidingOne = program.hidesRunningTools && transcript.hasBegun && !transcript.isBetweenRequests;
    return silentMs > stallMs * (transcript.runningTools.size > 0 || mayBeHidingOne ? TOOL_PATIENCE : 1);
  }

  private appendToLog(bytes: Buffer): void {
    const skipped = Math.min(Math.max(0, this.alreadyLogged), bytes.length);
    this.alreadyLogged -= skipped;
    if (skipped < bytes.length) writeSoon(this.watch.log.path, bytes.subarray(skipped), 'append');
  }
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

function eventIn(line: string): object | undefined {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as object) : undefined;
  } catch {
    // The last line of a program that was killed.
    return undefined;
  }
}
