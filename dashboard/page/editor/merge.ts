import { type Hunk, hunksBetween } from './changes';

/** Lines that were changed in two ways. */
export interface Conflict {
  mine: string[];
  theirs: string[];
}

/** What becomes of a conflict's lines. */
export const KEEP = {
  both: ({ mine, theirs }) => ['<<<<<<< mine', ...mine, '=======', ...theirs, '>>>>>>> on disk'],
  mine: ({ mine }) => mine,
  theirs: ({ theirs }) => theirs,
} satisfies Record<string, (conflict: Conflict) => string[]>;

export type Keep = keyof typeof KEEP;

type Side = keyof Conflict;

export function hasConflictMarks(text: string): boolean {
  return /^(<{7} mine|>{7} on disk)$/m.test(text);
}

/** Two texts that were made from `base`, as one. Unlike in git, changes to neighbouring lines merge: each is a step. */
export function merge(
  base: string,
  mine: string,
  theirs: string,
  keep: Keep = 'both',
): { text: string; conflicts: Conflict[] } {
  const old = base.split('\n');
  const hunksOf = (side: Side, text: string): (Hunk & { side: Side })[] =>
    hunksBetween(old, text.split('\n'))
      .flatMap(lineByLine)
      .map((hunk) => ({ ...hunk, side }));
  const hunks = [...hunksOf('mine', mine), ...hunksOf('theirs', theirs)];
  const regions: { start: number; end: number; hunks: typeof hunks }[] = [];
  for (const hunk of hunks.sort((left, right) => left.start - right.start || left.end - right.end)) {
    const last = regions.at(-1);
    // Two insertions in one place have no known order.
    if (last && (hunk.start < last.end || hunk.end === last.start)) {
      last.hunks.push(hunk);
      last.end = Math.max(last.end, hunk.end);
    } else regions.push({ start: hunk.start, end: hunk.end, hunks: [hunk] });
  }

  const conflicts: Conflict[] = [];
  const merged = regions.map(({ start, end, hunks: found }): Hunk => {
    const linesOf = (wanted: Side): string[] =>
      applied(
        old,
        found.filter(({ side }) => side === wanted),
        start,
        end,
      );
    if (found.length === 1) return { start, end, lines: found.flatMap(({ lines }) => lines) };
    const conflict = { mine: linesOf('mine'), theirs: linesOf('theirs') };
    if (JSON.stringify(conflict.mine) === JSON.stringify(conflict.theirs))
      return { start, end, lines: conflict.mine };
    conflicts.push(conflict);
    return { start, end, lines: KEEP[keep](conflict) };
  });
  return { text: applied(old, merged, 0, old.length).join('\n'), conflicts };
}

/** Lines that were each changed in place are separate changes, so a conflict on one leaves the others. */
function lineByLine(hunk: Hunk): Hunk[] {
  const { start, end, lines } = hunk;
  if (lines.length !== end - start) return [hunk];
  return lines.map((line, index) => ({ start: start + index, end: start + index + 1, lines: [line] }));
}

function applied(old: string[], hunks: Hunk[], start: number, end: number): string[] {
  const changed = hunks.flatMap((hunk, index) => [
    ...old.slice(hunks[index - 1]?.end ?? start, hunk.start),
    ...hunk.lines,
  ]);
  return [...changed, ...old.slice(hunks.at(-1)?.end ?? start, end)];
}
