import { join } from 'node:path';
import { z } from 'zod';
import { namesIn, readJson, writeDurably } from '../../storage/files';
import type { Home } from '../../storage/home';

const versionSchema = z.object({ object: z.string(), mode: z.number() }).optional();

const recordSchema = z.object({
  /** Such as `undo-2`. It stands in the place of a step. */
  name: z.string(),
  root: z.string(),
  at: z.number(),
  /** The ids of the edits that it takes back. */
  edits: z.array(z.string()),
  /** The name of the undo that it takes back. */
  reverses: z.string().optional(),
  changes: z.array(z.object({ name: z.string(), before: versionSchema, after: versionSchema })),
  /** The permissions of the folders that held the files which it removes. */
  folders: z.array(z.tuple([z.string(), z.number()])),
  /** It is written before the first file is, so that one which was killed can be finished or taken back. */
  isFinished: z.boolean(),
});

export type UndoRecord = z.infer<typeof recordSchema>;

/** The undos of one run. They lie in its first spool. */
export class UndoRecords {
  private readonly path: string;

  constructor(home: Home, spool: string) {
    this.path = home.spool(spool).file('undos');
  }

  /** Oldest first. */
  all(): UndoRecord[] {
    return namesIn(this.path)
      .filter((name) => /^undo-\d+$/.test(name))
      .sort((left, right) => left.localeCompare(right, 'en', { numeric: true }))
      .map((name) => recordSchema.parse(readJson(join(this.path, name))));
  }

  /** `undo` alone is the last one. */
  named(name: string): UndoRecord | undefined {
    return this.all().findLast((record) => name === 'undo' || record.name === name);
  }

  /** Those that were finished, and have not been undone in turn. */
  standing(): UndoRecord[] {
    const standing: UndoRecord[] = [];
    for (const record of this.all().reverse())
      if (record.isFinished && !standing.some(({ reverses }) => reverses === record.name))
        standing.push(record);
    return standing;
  }

  /** The ids of the edits that are taken back, by undos from before a time. */
  takenBack(before = Infinity): Set<string> {
    return new Set(this.standing().flatMap(({ at, edits }) => (at < before ? edits : [])));
  }

  save(record: UndoRecord): Promise<void> {
    return writeDurably(join(this.path, record.name), JSON.stringify(record));
  }
}
