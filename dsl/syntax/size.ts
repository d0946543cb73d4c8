import type { Reporter } from '../diagnostics/reporter';
import { MAX_DEPTH } from '../limits';
import type { Span } from '../source/source';
import type { Token } from './tokens';
import type { Depth } from './tree';

/** The depth inside a bracket, an action or a call that opens at `span`. */
export function deeper(depth: Depth, span: Span, reporter: Reporter): Depth {
  if (depth.brackets >= MAX_DEPTH) reporter.giveUp(span, 'too-deep');
  return { ...depth, brackets: depth.brackets + 1 };
}

/** Brackets and conditions count as steps, since each becomes part of the plan. */
export function sizeOf(tokens: Token[]): { steps: number; characters: number } {
  const steps = tokens.filter(({ kind }) => kind === 'step' || kind === '[' || kind === 'condition').length;
  return { steps, characters: (tokens.at(-1)?.span.end ?? 0) - (tokens[0]?.span.start ?? 0) };
}
