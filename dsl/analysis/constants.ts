import { MAX_DEPTH } from '../limits';
import { textOf } from '../source/source';
import type { Data } from '../syntax/data';
import { type Piece, piecesOf, type Placeholder } from '../syntax/text';
import type { FlowContext } from './context';

/** A placeholder costs far more to keep than a letter does. */
const PLACEHOLDER_SIZE = 50;
const MOST_HYPHENS = 20;

/** The pieces of a string with its constants put in. Any other `$word` becomes plain text. */
export function withConstants(pieces: Piece[], flow: FlowContext): Piece[] {
  const expanded: Piece[] = [];

  function add(piece: Piece, open: string[]): void {
    if (typeof piece === 'string' || piece.kind !== 'constant') return void expanded.push(piece);
    const name = constantAt(piece, flow);
    const value = name === undefined ? undefined : flow.symbols.constants.get(name);
    // In `$PATH := "bin:$PATH"`, the second is the shell's.
    if (name === undefined || !value || name === open.at(-1)) return void expanded.push(piece.typed);
    if (open.includes(name)) {
      const names = [...open.slice(open.indexOf(name)), name].map((name) => `$${name}`);
      flow.reporter.giveUp(piece.span, 'cycle', { names });
    }
    if (open.length >= MAX_DEPTH) flow.reporter.giveUp(piece.span, 'too-deep');
    flow.observer?.constant(flow, name, piece.span);
    const inner = piecesOfData(value);
    const characters = value.span.end - value.span.start + inner.length * PLACEHOLDER_SIZE;
    flow.expansion.count(piece.span, { characters });
    for (const part of inner) add(part, [...open, name]);
    expanded.push(piece.name.slice(name.length));
  }

  for (const piece of pieces) add(piece, []);
  return expanded;
}

export function piecesOfData(data: Data): Piece[] {
  if (data.kind === 'text') return data.text.pieces;
  return data.kind === 'word' ? [textOf(data.span)] : piecesOf(data.span);
}

/** `$ENV-backup` is the constant `ENV` and some text, unless `ENV-backup` is a constant too. */
function constantAt({ name }: Placeholder, { symbols }: FlowContext): string | undefined {
  const words = name.split('-', MOST_HYPHENS);
  for (; words.length > 0; words.pop()) if (symbols.constants.has(words.join('-'))) return words.join('-');
  return undefined;
}
