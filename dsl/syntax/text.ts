import type { VariableReference } from '../compiled-flow';
import { type Span, textOf } from '../source/source';
import { NAME, parsePath, PATH } from './names';

/** Something in a string that may stand for a value. Analysis decides whether it does, or stays as typed. */
export type Placeholder = { name: string; typed: string; span: Span } & (
  | { kind: 'variable'; path: VariableReference['path'] }
  | { kind: 'param'; default?: string }
  | { kind: 'constant' }
);

export type Piece = string | Placeholder;

export interface Text {
  /** With its quotes. */
  span: Span;
  pieces: Piece[];
}

const MARKS = [
  String.raw`\n[ \t]*`,
  String.raw`\{\{(?<param>${NAME})(?::(?<fallback>[^{}\n]{0,10000}))?\}\}`,
  // Matched only so that the brace of the shell's `${name}` is passed over.
  String.raw`\$\{(?!\{)`,
  String.raw`\{(?<variable>${NAME})(?<path>${PATH})\}`,
  String.raw`\$(?<constant>${NAME})`,
].join('|');
const WITHOUT_ESCAPES = new RegExp(MARKS, 'gu');
const WITH_ESCAPES = new RegExp(String.raw`\\(?<escaped>["\\]|\{\{?)|${MARKS}`, 'gu');

interface Reading {
  escapes?: boolean;
  /** The most indentation to remove from the later lines. */
  margin?: number;
}

export function piecesOf(content: Span, { escapes = false, margin = Infinity }: Reading = {}): Piece[] {
  const raw = textOf(content);
  const marks = escapes ? WITH_ESCAPES : WITHOUT_ESCAPES;
  const indentation = raw.includes('\n') ? Math.min(margin, commonIndentation(raw)) : 0;
  const pieces: Piece[] = [];
  let plain = '';
  let done = 0;
  for (let match = marks.exec(raw); match; match = marks.exec(raw)) {
    const [typed] = match;
    plain += raw.slice(done, match.index);
    done = marks.lastIndex;
    const placeholder = placeholderOf(
      match,
      content.source.span(content.start + match.index, content.start + done),
    );
    if (placeholder) {
      if (plain) pieces.push(plain);
      pieces.push(placeholder);
      plain = '';
    } else
      plain += typed.startsWith('\n')
        ? `\n${typed.slice(1 + indentation)}`
        : (match.groups?.escaped ?? typed);
  }
  plain += raw.slice(done);
  return plain ? [...pieces, plain] : pieces;
}

/** Text that has no quotes around it, such as a value in a `Definitions:` section. */
export function textAsItStands(span: Span): Text {
  return { span, pieces: piecesOf(span, { margin: span.source.positionOf(span.start).column - 1 }) };
}

export function asTyped({ pieces }: Text): string {
  return pieces.map((piece) => (typeof piece === 'string' ? piece : piece.typed)).join('');
}

function placeholderOf({ 0: typed, groups = {} }: RegExpExecArray, span: Span): Placeholder | undefined {
  const { variable, path = '', param, fallback, constant } = groups;
  if (variable) return { kind: 'variable', name: variable, path: parsePath(path), typed, span };
  if (constant) return { kind: 'constant', name: constant, typed, span };
  if (!param) return undefined;
  return {
    kind: 'param',
    name: param,
    default: fallback?.replaceAll('\\"', '"'),
    typed: typed.replaceAll('\\"', '"'),
    span,
  };
}

function commonIndentation(raw: string): number {
  let common = Infinity;
  for (const [lead] of raw.matchAll(/\n[ \t]*(?=[^ \t\n])/g)) common = Math.min(common, lead.length - 1);
  return common;
}
