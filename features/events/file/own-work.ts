import { statSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { FileWatcher } from '../../../activities/file-work';
import type { PartContext } from '../../../protocol/step';

// What the runs of file triggers did, and when. It lasts only as long as the worker: after a restart, a run's change
// is taken for a person's once.

/** A file's times come from a clock that lags by up to a tick. */
const TICK_MS = 10;
const MOST_KEPT = 10_000;

export const lineageSchema = z.object({
  pattern: z.string(),
  /** The file's real path. */
  file: z.string(),
  /** How many runs in a row may each have caused the next. */
  depth: z.number(),
  /** How many of those were for this same file. */
  repeats: z.number(),
});

/** What a run was started for, and what may have led to that. */
export type Lineage = z.infer<typeof lineageSchema>;

interface Work {
  run: Lineage;
  /** The one file that it can change, if there is only one. */
  file?: string;
  from: number;
  to: number;
}

const runs = new LRUCache<string, Lineage>({ max: MOST_KEPT });
const works: Work[] = [];

export function noteRun(run: string, lineage: Lineage): void {
  runs.set(run, lineage);
}

/** Nothing if an agent of this trigger wrote the file. A command may have, or a person at the same time. */
export function lineageOf(pattern: string, file: string, changedAt: number): Lineage | undefined {
  const suspects = works.filter(
    (work) => work.from - TICK_MS <= changedAt && changedAt <= work.to && (work.file ?? file) === file,
  );
  if (suspects.some((work) => work.file === file && work.run.pattern === pattern)) return undefined;
  const next = (counts: number[]): number => (counts.length > 0 ? Math.min(...counts) + 1 : 0);
  return {
    pattern,
    file,
    depth: next(suspects.map(({ run }) => run.depth)),
    repeats: next(suspects.flatMap(({ run }) => (run.file === file ? run.repeats : []))),
  };
}

/** The same watcher, which also notes the work of these runs. */
export function notingOwnWork(watcher: FileWatcher): FileWatcher {
  return {
    ...watcher,
    during: (activity, fileWork, perform) =>
      watcher.during(activity, fileWork, async () => {
        const context = activity.context as PartContext;
        const run = runs.get(context.run);
        if (!run) return perform();
        const work = { run, file: fileWork.file, from: Date.now(), to: Infinity };
        if (works.push(work) > MOST_KEPT) works.shift();
        try {
          return await perform();
        } finally {
          // A command ends some time before its activity learns of it.
          const exit = fileWork.by === 'command' ? activity.partOf(context).file('exit') : undefined;
          work.to = (exit && statSync(exit, { throwIfNoEntry: false })?.mtimeMs) || Date.now() + 1;
        }
      }),
  };
}
