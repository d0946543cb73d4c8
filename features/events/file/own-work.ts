import { statSync } from 'node:fs';
import { basename, parse } from 'node:path';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { FileWatcher } from '../../../activities/file-work';
import type { PartContext } from '../../../protocol/step';

// What the runs of file triggers did, and when. It lasts only as long as the worker: after a restart, a run's change
// is taken for a person's once.

/** A file's times come from a clock that lags by up to a tick. */
const TICK_MS = 10;
const MOST_KEPT = 10_000;
/** A change to the run's own file, or to one that is named after it, is more likely the run's. */
const DOUBT = { related: 3, other: 1 };
const FREE_DOUBT = 3;
const MOST_DOUBT = 10;
const FIRST_PAUSE_MS = 30_000;

export const lineageSchema = z.object({
  pattern: z.string(),
  /** The file's real path. */
  file: z.string(),
  /** It grows with each run in a row that may have caused the next. */
  doubt: z.number(),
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
  const related = suspects.filter(({ run }) => run.file === file || isNamedAfter(file, run.file));
  const doubts =
    related.length > 0
      ? related.map(({ run }) => run.doubt + DOUBT.related)
      : suspects.map(({ run }) => run.doubt + DOUBT.other);
  return { pattern, file, doubt: doubts.length > 0 ? Math.min(...doubts) : 0 };
}

/**
 * How long a change waits for its run. Files from outside go on coming during a pause, with no doubt on them, so they
 * are only late. A loop stands still, and goes on with more doubt, until its pause is endless.
 */
export function pauseFor({ doubt }: Lineage): number {
  if (doubt <= FREE_DOUBT) return 0;
  return doubt > MOST_DOUBT ? Infinity : FIRST_PAUSE_MS * 2 ** (doubt - FREE_DOUBT - 1);
}

/** As `a.summary.md` is named after `a.md`. */
function isNamedAfter(file: string, original: string): boolean {
  const words = (name: string): string => ` ${name} `.replace(/[^\p{L}\p{N}]+/gu, ' ');
  return (
    basename(file) !== basename(original) && words(parse(file).name).includes(words(parse(original).name))
  );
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
