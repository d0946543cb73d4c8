export interface Range {
  start: number;
  end: number;
}

export interface Splice extends Range {
  text: string;
  /** Where the text stood before, or `NEW`. Without it, the text stands for what was at `start`. */
  from?: number;
}

/** A text, and for each of its characters the offset that it had before an edit. */
export interface Traced {
  text: string;
  origins: number[];
}

/** The origin of a step that an edit adds. */
export const NEW = -1;

/** Stands where text was removed until the space around it is tidied. No flow can hold this character. */
const HOLE = '\0';
const HOLES = String.raw`(?:\0[ \t]*)+`;
const EMPTIED_LINE = new RegExp(String.raw`^[ \t]*${HOLES}(?:\n|$)`, 'gm');
const LEFT_OVER = new RegExp(String.raw`(?<![ \t])[ \t]*${HOLES}(?=$|\])|${HOLES}`, 'gm');

export function spliced(text: string, splices: Splice[]): Traced {
  const result: Traced = { text: '', origins: [] };
  const add = (part: string, from: number, isCopy: boolean): void => {
    result.text += part;
    for (let index = 0; index < part.length; index++) result.origins.push(isCopy ? from + index : from);
  };
  let done = 0;
  for (const splice of splices.toSorted((left, right) => left.start - right.start || left.end - right.end)) {
    add(text.slice(done, splice.start), done, true);
    add(splice.text, splice.from ?? splice.start, splice.from !== undefined && splice.from !== NEW);
    done = Math.max(done, splice.end);
  }
  add(text.slice(done), done, true);
  return without(LEFT_OVER, without(EMPTIED_LINE, result));
}

export function insertAt(at: number, text: string, from?: number): Splice {
  return { start: at, end: at, text, from };
}

export function cut({ start, end }: Range): Splice {
  return { start, end, text: HOLE };
}

export function holds(outer: Range, inner: Range): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

/** The line that an offset is on, up to there. */
export function leadAt(text: string, offset: number): string {
  return text.slice(offset && text.lastIndexOf('\n', offset - 1) + 1, offset);
}

export function indentAt(text: string, offset: number): string {
  return /^\s*/.exec(leadAt(text, offset))?.[0] ?? '';
}

function without(pattern: RegExp, { text, origins }: Traced): Traced {
  const isCut = new Uint8Array(text.length);
  for (const { 0: found, index } of text.matchAll(pattern)) isCut.fill(1, index, index + found.length);
  return { text: text.replace(pattern, ''), origins: origins.filter((_, index) => !isCut[index]) };
}
