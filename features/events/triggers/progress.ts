import { join } from 'node:path';
import { z } from 'zod';
import { readJson, writeDurably } from '../../../storage/files';
import { eventSchema } from './backlog';
import type { Definition } from './definition';

const positionSchema = z.object({
  /** That of the definition which the cursor belongs to. */
  since: z.number(),
  cursor: z.unknown().optional(),
  /** Those that the cursor has passed, until they are in the backlog. So both are saved in one write. */
  events: z.array(eventSchema),
});

const statusSchema = z.object({
  /** That of the definition which the worker has taken up. */
  revision: z.string().optional(),
  /** Runs, newest first. */
  last: z.array(z.string()).default([]),
  problems: z.partialRecord(z.enum(['poll', 'start', 'listen']), z.string().optional()).default({}),
});

type Position = z.infer<typeof positionSchema>;

export type Status = z.infer<typeof statusSchema>;

/** How far a worker has got with a trigger, and what it has to say. Clients only read it. */
export class Progress {
  private writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly folder: string) {}

  position({ since, firstCursor }: Definition): Position {
    const saved = positionSchema.optional().parse(readJson(join(this.folder, 'position.json')));
    return saved?.since === since ? saved : { since, cursor: firstCursor, events: saved?.events ?? [] };
  }

  savePosition(position: Position): Promise<void> {
    return writeDurably(join(this.folder, 'position.json'), JSON.stringify(position));
  }

  status(): Status {
    return statusSchema.parse(readJson(join(this.folder, 'status.json')) ?? {});
  }

  changeStatus(change: (status: Status) => Status): Promise<void> {
    const changing = this.writing.then(async () => {
      const before = this.status();
      const after = JSON.stringify(change(before));
      if (after !== JSON.stringify(before)) await writeDurably(join(this.folder, 'status.json'), after);
    });
    this.writing = changing.catch(() => undefined);
    return changing;
  }
}
