import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { GENERATED } from '../../activities/limits/guards';
import type { Edit } from './edits';
import { COARSEST_CLOCK_MS } from './store/idle';
import type { Site } from './store/listing';
import { isCovered, pathOf, statsOf } from './store/names';
import type { FileChange, Version } from './store/objects';

// No snapshot has what git ignores. If a step moves that to another name, it looks like a file that the step made.

const MOST_FOLDERS = 10_000;
const OF_TOOLS = /^\.(idea|vscode|DS_Store|tenuto|claude)$/;

export type Dated = Pick<Edit, 'name' | 'after' | 'since'> & Partial<Pick<Edit, 'ignored'>>;

export interface OnlyCopies {
  /** The files that were there before the step, in a place that no snapshot holds. */
  moved: string[];
  /** Those that may have been made from such files. */
  doubtful: string[];
}

/** Which of an undo's `changes` to the files that are `present` would destroy what the steps did not write. */
export function onlyCopies(
  site: Site,
  present: Map<string, Version | undefined>,
  changes: FileChange[],
  edits: Dated[],
): OnlyCopies {
  const remaining = new Map([...present, ...changes.map(({ name, after }) => [name, after] as const)]);
  const surviving = new Set([...remaining.values()].map((version) => version?.object));
  // One step may have written what another moved.
  const firstSeen = new Map(edits.toReversed().map(({ after, since }) => [after?.object, since]));
  const firstEdited = new Map(edits.toReversed().map(({ name, since }) => [name, since]));
  const found: OnlyCopies = { moved: [], doubtful: [] };
  let isIgnoredChanged: boolean | undefined;
  for (const { name, before, after } of changes) {
    const stats = before && !surviving.has(before.object) ? statsOf(site.root, name) : undefined;
    if (!stats?.size) continue;
    const since = Math.min(firstSeen.get(before?.object) ?? Infinity, firstEdited.get(name) ?? 0);
    const isOld = (time: number): boolean => latest(time) < since;
    // With a new time of birth, it was copied or unpacked, or moved from another disk. If it took the place of a
    // file, it cannot stay, since that file has to come back.
    if (isOld(stats.mtimeMs)) found[isOld(stats.birthtimeMs) && !after ? 'moved' : 'doubtful'].push(name);
    else if ((isIgnoredChanged ??= hasIgnoredChanged(site, edits))) found.doubtful.push(name);
  }
  return found;
}

/** Whether something may have been taken out of what was ignored. What builds and editors make does not count. */
function hasIgnoredChanged({ root, hidden, placeholders }: Site, edits: Dated[]): boolean {
  const unwatched = new Set([...hidden, ...placeholders].flatMap((name) => [name, `${name}/`]));
  const isData = (name: string): boolean =>
    !GENERATED.test(basename(name)) && !OF_TOOLS.test(basename(name)) && !isCovered(name, unwatched);
  const lists = new Map(edits.toReversed().map(({ ignored = [], since }) => [ignored, since]));
  // The earliest time of each name wins.
  const pending = new Map(
    [...lists].flatMap(([names, since]) => names.filter(isData).map((name) => [name, since] as const)),
  );
  let folders = 0;
  for (const [name, since] of pending) {
    try {
      const stats = statsOf(root, name);
      if (!stats) return true;
      if (!stats.isDirectory()) continue;
      if (latest(stats.ctimeMs) >= since || ++folders > MOST_FOLDERS) return true;
      for (const entry of readdirSync(pathOf(root, name), { withFileTypes: true, encoding: 'latin1' }))
        if (entry.isDirectory() && isData(entry.name)) pending.set(`${name}${entry.name}/`, since);
    } catch {
      // What cannot be read cannot have been copied either.
    }
  }
  return false;
}

/** The last moment that a file's time can stand for. */
function latest(time: number): number {
  return time % 1000 === 0 ? time + COARSEST_CLOCK_MS : time;
}
