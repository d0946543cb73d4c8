import type { Document } from '../source/document';
import { commentsAbove } from './comments';
import type { Site } from './sites';
import { indentAt, insertAt, leadAt, type Splice } from './splices';

export type Side = 'before' | 'after' | 'beside';

/** A step on its way into the text, with its comments. */
export interface Incoming {
  text: string;
  /** Where it stands now, or `NEW`. */
  from: number;
  above?: string[];
  trailing?: string;
}

/** Where each step has a line of its own, so does the new one. */
export function insertion(site: Site, side: Side, step: Incoming, document: Document): Splice[] {
  const { source, start, end, isBranch } = site;
  if (side === 'beside' && isBranch) return following(site, '||', step);
  if (side === 'beside') return [insertAt(start, '['), ...inLine(site, end, ' || ', step, ']')];
  if (isBranch)
    return side === 'before'
      ? [...inLine(site, start, '[', step, ' -> '), insertAt(end, ']')]
      : [insertAt(start, '['), ...inLine(site, end, ' -> ', step, ']')];
  if (side === 'after') return following(site, '->', step);
  const lead = leadAt(source.text, start);
  if (lead.trim() !== '') return inLine(site, start, '', step, ' -> ');
  const first = commentsAbove(site, document)[0]?.start ?? start;
  const top = first - leadAt(source.text, first).length;
  return [...onOwnLine(top, lead, step, ' ->'), insertAt(top, '\n')];
}

/** The last arm of a choice would take in a step that follows it, so the choice gets brackets. */
export function afterBracketed(choice: Site, step: Incoming, { tokens }: Document): Splice[] {
  const before = tokens.findLast(({ span }) => span.end <= choice.start)?.kind;
  const open = before === 'step' || before === ']' ? '-> [' : '[';
  return [insertAt(choice.start, open), insertAt(choice.end, ']'), ...following(choice, '->', step)];
}

function following(site: Site, operator: '->' | '||', step: Incoming): Splice[] {
  const { source, start, end } = site;
  const lead = leadAt(source.text, start);
  const lineEnd = source.endOfLine(end);
  const [rest, own] = /^[ \t]*(->|\|\|)?[ \t]*(?:#.*)?$/.exec(source.text.slice(end, lineEnd)) ?? [];
  if (lead.trim() !== '' || rest === undefined || (own && own !== operator))
    return inLine(site, end, ` ${operator} `, step, '');
  return [
    insertAt(end, own ? '' : ` ${operator}`),
    insertAt(lineEnd, '\n'),
    ...onOwnLine(lineEnd, lead, step, own ? ` ${own}` : ''),
  ];
}

function onOwnLine(at: number, indent: string, step: Incoming, after: string): Splice[] {
  const { text, from, above = [], trailing } = step;
  return [
    insertAt(at, above.map((comment) => `${indent}${comment}\n`).join('') + indent),
    insertAt(at, text, from),
    insertAt(at, trailing ? `${after} ${trailing}` : after),
  ];
}

/** The line may go on after the step, so all its comments come above it. */
function inLine(
  { source, start }: Site,
  at: number,
  before: string,
  step: Incoming,
  after: string,
): Splice[] {
  const comments = [step.above ?? [], step.trailing ?? []].flat();
  const newLine = `\n${indentAt(source.text, start)}  `;
  const lead = comments.length > 0 ? [before.trimEnd(), ...comments, ''].join(newLine) : before;
  return [insertAt(at, lead), insertAt(at, step.text, step.from), insertAt(at, after)];
}
