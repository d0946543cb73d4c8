import type { Span } from '../source/source';
import type { Token } from '../syntax/tokens';
import type { Site } from './sites';

export interface Splice extends Pick<Span, 'start' | 'end'> {
  text: string;
}

export type Side = 'before' | 'after' | 'beside';

/** Stands where text was removed until the space around it is tidied. No flow can hold this character. */
const HOLE = '\0';
const HOLES = String.raw`(?:\0[ \t]*)+`;
const EMPTIED_LINE = new RegExp(String.raw`^[ \t]*${HOLES}(?:\n|$)`, 'gm');
const LEFT_OVER = new RegExp(String.raw`(?<![ \t])[ \t]*${HOLES}(?=$|\])|${HOLES}`, 'gm');

export function spliced(text: string, splices: Splice[]): string {
  let result = '';
  let done = 0;
  for (const splice of splices.toSorted((left, right) => left.start - right.start || left.end - right.end)) {
    result += text.slice(done, splice.start) + splice.text;
    done = splice.end;
  }
  return (result + text.slice(done)).replace(EMPTIED_LINE, '').replace(LEFT_OVER, '');
}

export function insertAt(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

/** The line that a span starts on, up to the span. */
export function leadOf({ source, start }: Span): string {
  return source.text.slice(start - source.positionOf(start).column + 1, start);
}

/** Where each step has a line of its own, so does the new one, and a comment stays with its step. */
export function insertion(site: Site, side: Side, step: string): Splice[] {
  const { source, start, end, isBranch } = site;
  const lead = leadOf(site);
  const hasOwnLine = lead.trim() === '';
  if (side === 'beside')
    return isBranch ? following(site, '||', step) : [insertAt(start, '['), insertAt(end, ` || ${step}]`)];
  if (isBranch) {
    const [open, close] = side === 'before' ? [`[${step} -> `, ']'] : ['[', ` -> ${step}]`];
    return [insertAt(start, open), insertAt(end, close)];
  }
  if (side === 'after') return following(site, '->', step);
  if (!hasOwnLine) return [insertAt(start, `${step} -> `)];
  // The comments right above a step are about it.
  let top = start - lead.length;
  for (let above = lineAbove(source.text, top); /^\s*#/.test(above); above = lineAbove(source.text, top))
    top -= above.length;
  return [insertAt(top === 0 ? start - lead.length : top, `${lead}${step} ->\n`)];
}

/** An item goes with one of its operators. The last one in a bracket or an arm takes that along. */
export function removal(site: Site, tokens: Token[]): Splice[] {
  const { siblings, parent, start, end } = site;
  if (siblings.length === 1 && parent) return removal(parent, tokens);
  const operator = (token: Token | undefined): Span | undefined =>
    token && ['->', '||', '~>'].includes(token.kind) ? token.span : undefined;
  const before = operator(tokens.findLast(({ span }) => span.end <= start));
  const after = operator(tokens.find(({ span }) => span.start >= end));
  const spare = siblings[0] === site ? after : siblings.at(-1) === site || !after ? before : before && after;
  return [site, ...(spare ? [spare] : [])].map((span) => ({ start: span.start, end: span.end, text: HOLE }));
}

function following(site: Site, operator: '->' | '||', step: string): Splice[] {
  const { source, end } = site;
  const lead = leadOf(site);
  const lineEnd = source.endOfLine(end);
  const [rest, own] = /^[ \t]*(->|\|\|)?[ \t]*(?:#.*)?$/.exec(source.text.slice(end, lineEnd)) ?? [];
  if (lead.trim() !== '' || rest === undefined || (own && own !== operator))
    return [insertAt(end, ` ${operator} ${step}`)];
  return own
    ? [insertAt(lineEnd, `\n${lead}${step} ${operator}`)]
    : [insertAt(end, ` ${operator}`), insertAt(lineEnd, `\n${lead}${step}`)];
}

/** With its newline. */
function lineAbove(text: string, lineStart: number): string {
  return lineStart < 2 ? '' : text.slice(text.lastIndexOf('\n', lineStart - 2) + 1, lineStart);
}
