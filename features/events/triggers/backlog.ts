import { existsSync, mkdirSync, renameSync, truncateSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { namesIn, readJson, writeDurably } from '../../../storage/files';
import type { SourceEvent } from '../source';

export const eventSchema = z.object({
  id: z.string(),
  data: z.custom<SourceEvent['data']>(),
  note: z.custom<SourceEvent['note']>().optional(),
});

/** Its place in the line, and its run. */
const WAITING = /^(\d+)\.([^.]+)$/;

/**
 * A trigger's events, a file for each, named for its run. The file moves from `waiting/` to `open/` to `done/`, so an
 * event is in exactly one of them whenever the worker dies. Only the worker changes them.
 */
export class Backlog {
  /** Each waiting event's file by its run, oldest first. */
  readonly waiting = new Map<string, string>();
  readonly open: Set<string>;
  private place = 0;
  private writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly folder: string) {
    for (const name of namesIn(join(folder, 'waiting')).sort()) {
      const [, place, run] = WAITING.exec(name) ?? [];
      if (!run) continue;
      this.waiting.set(run, join(folder, 'waiting', name));
      this.place = Number(place);
    }
    this.open = new Set(namesIn(join(folder, 'open')));
  }

  /** Resolves once the event would outlast a power cut. False if it has come before. */
  add(run: string, event: SourceEvent): Promise<boolean> {
    const adding = this.writing.then(async () => {
      if (this.waiting.has(run) || this.open.has(run) || existsSync(join(this.folder, 'done', run)))
        return false;
      const file = join(this.folder, 'waiting', `${String(++this.place).padStart(12, '0')}.${run}`);
      await writeDurably(file, JSON.stringify(event));
      this.waiting.set(run, file);
      const folder = await open(join(this.folder, 'waiting'));
      await folder.sync().finally(() => folder.close());
      return true;
    });
    this.writing = adding.catch(() => undefined);
    return adding;
  }

  next(): { run: string; event: SourceEvent } | undefined {
    const [first] = this.waiting;
    return first && { run: first[0], event: eventSchema.parse(readJson(first[1])) };
  }

  markStarted(run: string): void {
    // The run has the event now. The empty file only remembers that it came.
    const file = this.move(this.waiting.get(run) ?? '', 'open', run);
    this.waiting.delete(run);
    this.open.add(run);
    truncateSync(file);
  }

  markEnded(run: string): void {
    this.move(join(this.folder, 'open', run), 'done', run);
    this.open.delete(run);
  }

  private move(file: string, to: string, run: string): string {
    mkdirSync(join(this.folder, to), { recursive: true });
    renameSync(file, join(this.folder, to, run));
    return join(this.folder, to, run);
  }
}
