import { appendFileSync } from 'node:fs';
import { z } from 'zod';
import type { Run } from '../../protocol/run';
import { runSpoolOf } from '../../protocol/step';
import { readText } from '../../storage/files';
import { Home } from '../../storage/home';
import { lineOf, parseLines } from './store/log';

const FILE = 'snapshots';

const noteSchema = z.discriminatedUnion('type', [
  /** The run works there. `branch` is that of a `worktree` block. */
  z.object({
    type: z.literal('folder'),
    root: z.string(),
    branch: z.string().optional(),
    /** The branch of a worktree whose first work was a merge. It is a block's, or the run's own. */
    mergedInto: z.string().optional(),
  }),
  /** From here on, it takes no snapshots in that folder. */
  z.object({
    type: z.literal('off'),
    root: z.string(),
    reason: z.string(),
    isChosen: z.boolean().optional(),
  }),
  /** Some of its work is in no log. */
  z.object({ type: z.literal('lost'), reason: z.string() }),
  /** It was resumed, and its steps' nodes then had these ids. */
  z.object({ type: z.literal('resumed'), moved: z.array(z.tuple([z.string(), z.string()])) }),
]);

export type Note = z.infer<typeof noteSchema>;

/** What a run's spool says of its snapshots. It leads to the folders' logs, and goes when the run does. */
export class RunNotes {
  private readonly path: string;

  constructor(
    private readonly home: Home,
    private readonly spool: string,
  ) {
    this.path = home.spool(spool).file(FILE);
  }

  /** Absent if the run was never watched on this machine. */
  all(): Note[] | undefined {
    const text = readText(this.path);
    return text === undefined ? undefined : parseLines(text, noteSchema);
  }

  of<Type extends Note['type']>(type: Type): Extract<Note, { type: Type }>[] {
    return (this.all() ?? []).filter((note): note is Extract<Note, { type: Type }> => note.type === type);
  }

  /** Why the run takes no snapshots in that folder, if it takes none. */
  whyOffIn(root: string): string | undefined {
    return this.of('off').find((note) => note.root === root)?.reason;
  }

  /** With no note, it only says that the run is watched. */
  add(note?: Note): void {
    this.home.spool(this.spool).create();
    appendFileSync(this.path, note ? lineOf(note) : '', { flush: note !== undefined });
  }
}

/** Why a run takes no snapshots, unless the settings asked for that. */
export function snapshotsOff(homePath: string, { steps }: Run): string[] {
  const spool = steps.findLast(({ kept }) => !kept)?.spool;
  if (!spool) return [];
  return new RunNotes(new Home(homePath), runSpoolOf(spool))
    .of('off')
    .filter(({ isChosen }) => !isChosen)
    .map(({ root, reason }) => `Snapshots of ${root} are off, because ${reason}. This run cannot be undone.`);
}
