import { appendFileSync, closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { z } from 'zod';
import { ifPresent } from '../../../storage/files';

const workSchema = z.object({
  type: z.literal('work'),
  /** The same in each attempt: its step's spool, and its part of that. */
  id: z.string(),
  run: z.string(),
  step: z.string(),
  spool: z.string(),
  by: z.enum(['agent', 'command', 'merge']),
  /** The one file that it can change, if there is only one. */
  name: z.string().optional(),
  /** What a merge brings in. */
  branch: z.string().optional(),
  at: z.number(),
});

const markSchema = z.object({
  type: z.literal('mark'),
  id: z.string(),
  /** When the snapshot was begun. */
  at: z.number(),
  snapshot: z.object({ tree: z.string(), details: z.string(), head: z.string().optional() }).optional(),
  /** Why there is no snapshot. */
  problem: z.string().optional(),
  /** The files that were last changed while all work stood still. */
  idle: z.array(z.string()).optional(),
});

const waitSchema = z.object({
  type: z.literal('wait'),
  /** That of the work which waits. */
  id: z.string(),
  /** What a person is asked about. */
  subject: z.string(),
  at: z.number(),
  /** When it gives up, or was answered. It replaces the time in an earlier event with the same `at`. */
  until: z.number().optional(),
  /** The work may well go on meanwhile, and nothing shows yet that a person is there. */
  isUnsure: z.boolean().optional(),
});

const eventSchema = z.discriminatedUnion('type', [
  workSchema,
  markSchema,
  waitSchema,
  z.object({ type: z.literal('ended'), id: z.string(), at: z.number().optional() }),
]);

/** One activity that may change files. */
export type Work = z.infer<typeof workSchema>;

/** A snapshot, or the moment at which one failed. */
export type Mark = z.infer<typeof markSchema>;

export type Wait = z.infer<typeof waitSchema>;

export type LogEvent = z.infer<typeof eventSchema>;

/** The time between two marks, with all the work that went on in it. The last period has no end yet. */
export interface Period {
  from?: Mark;
  to?: Mark;
  works: Work[];
}

/** What all runs have done in one folder, in order. Only the holder of the folder's lock uses it. */
export class Log {
  events: LogEvent[] = [];
  periods: Period[] = [];
  current: Period = { works: [] };
  running = new Map<string, Work>();
  /** When each work ended. */
  ends = new Map<Work, number>();
  waits = new Map<Work, Wait[]>();
  /** The last mark that has a snapshot. */
  latest?: Mark;
  private read = { file: '', bytes: 0 };

  constructor(readonly path: string) {}

  get works(): Work[] {
    return this.events.filter((event) => event.type === 'work');
  }

  /** Takes in what has been added since the last call, by any process. */
  refresh(): void {
    const fd = ifPresent(() => openSync(this.path, 'r'));
    if (fd === undefined) return this.startOver('');
    try {
      const { ino, birthtimeMs, size } = fstatSync(fd);
      if (`${ino} ${birthtimeMs}` !== this.read.file || size < this.read.bytes)
        this.startOver(`${ino} ${birthtimeMs}`);
      const added = Buffer.alloc(size - this.read.bytes);
      this.read.bytes += readSync(fd, added, 0, added.length, this.read.bytes);
      for (const event of parseLines(added.toString(), eventSchema)) this.apply(event);
    } finally {
      closeSync(fd);
    }
  }

  add(event: LogEvent, { flush = false } = {}): void {
    appendFileSync(this.path, lineOf(event), { flush });
    this.refresh();
  }

  private startOver(file: string): void {
    Object.assign(this, new Log(this.path), { latest: undefined, read: { file, bytes: 0 } });
  }

  private apply(event: LogEvent): void {
    this.events.push(event);
    const work = this.running.get(event.id);
    if (event.type === 'ended') {
      if (work) this.ends.set(work, event.at ?? Infinity);
      return void this.running.delete(event.id);
    }
    if (event.type === 'wait') {
      if (!work) return;
      const others = this.waits
        .get(work)
        ?.filter(({ at, subject }) => at !== event.at || subject !== event.subject);
      return void this.waits.set(work, [...(others ?? []), event]);
    }
    if (event.type === 'work') {
      this.running.set(event.id, event);
      return void this.current.works.push(event);
    }
    this.periods.push({ ...this.current, to: event });
    this.current = { from: event, works: [...this.running.values()] };
    if (event.snapshot) this.latest = event;
  }
}

/** The newline comes first, so a line that a crash has cut short spoils no other. */
export function lineOf(value: unknown): string {
  return `\n${JSON.stringify(value)}`;
}

export function parseLines<T>(text: string, schema: z.ZodType<T>): T[] {
  return text.split('\n').flatMap((line) => {
    try {
      return line ? [schema.parse(JSON.parse(line))] : [];
    } catch {
      return [];
    }
  });
}

/** `spool` is a step's or a whole run's. */
export function isUnder(work: Work, spool: string): boolean {
  return `${work.spool}/`.startsWith(`${spool}/`);
}
