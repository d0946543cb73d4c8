import { diffArrays } from 'diff';

/** Beyond this many changed lines, two texts count as wholly different. It bounds the time of a comparison. */
const MOST_CHANGED_LINES = 1000;

/** `lines` take the place of the old ones from `start` up to `end`. */
export interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

export interface Change {
  from: number;
  to: number;
  insert: string;
}

export function hunksBetween(old: string[], next: string[]): Hunk[] {
  const parts = diffArrays(old, next, { maxEditLength: MOST_CHANGED_LINES });
  if (!parts) return [{ start: 0, end: old.length, lines: next }];
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const end = added ? at : at + value.length;
    const open = hunks.at(-1)?.end === at && (added || removed) ? hunks.pop() : undefined;
    if (added || removed)
      hunks.push({ start: open?.start ?? at, end, lines: [...(open?.lines ?? []), ...(added ? value : [])] });
    at = end;
  }
  return hunks;
}

/** Only what differs, so that a place in the text can be followed from one to the other. */
export function changesBetween(old: string, next: string): Change[] {
  if (old === next) return [];
  const [olds = [], news = []] = [old, next].map((text) => text.split(/(?<=\n)/));
  const starts = [0];
  for (const line of olds) starts.push((starts.at(-1) ?? 0) + line.length);
  return hunksBetween(olds, news).map(({ start, end, lines }) => {
    let [from = 0, to = 0] = [starts[start], starts[end]];
    const insert = lines.join('');
    let [first, last] = [0, insert.length];
    while (from < to && first < last && old[from] === insert[first]) [from, first] = [from + 1, first + 1];
    while (from < to && first < last && old[to - 1] === insert[last - 1]) [to, last] = [to - 1, last - 1];
    return { from, to, insert: insert.slice(first, last) };
  });
}

/** Where the character at an offset of `old` is in `next`. */
export function follow(offset: number, old: string, next: string): number {
  let shift = 0;
  for (const { from, to, insert } of changesBetween(old, next)) {
    if (offset < from) break;
    if (offset < to) return from + shift;
    shift += insert.length - (to - from);
  }
  return offset + shift;
}
