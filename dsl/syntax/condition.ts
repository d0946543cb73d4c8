import { trimmed } from '../source/source';
import { type Expression, readExpression, termsOf } from './expression';
import { END_OF_NAME, namesIn, sticky } from './names';
import { Scanner } from './scanner';
import { endOfString } from './strings';
import { asTyped, piecesOf } from './text';
import type { ConditionToken, Unplaced } from './tokens';

export const CONDITION_START = sticky(String.raw`\(\s*(?:(?:if|else)${END_OF_NAME}|(?:all|any)\s+\w)`);

const IF = sticky(String.raw`if${END_OF_NAME}\s*`);
const ELSE = sticky(`else${END_OF_NAME}`);
/** Not the apostrophe of `it's`. */
const SINGLE_QUOTED = /(?<![\p{L}\p{N}])'[^'\n]{0,1000}'(?!\p{L})/uy;

export function readCondition(scanner: Scanner): Omit<Unplaced<ConditionToken>, 'capture'> {
  const start = scanner.offset;
  skipParentheses(scanner);
  const whole = scanner.spanFrom(start);
  const inside = trimmed(scanner.source.span(start + 1, scanner.offset - 1));
  const reader = new Scanner(inside, scanner.reporter);
  const isElse = reader.take(ELSE) !== undefined;
  if (isElse && !reader.atEnd) scanner.reporter.report(whole, 'else-with-condition');
  reader.take(IF);
  if (!isElse && reader.atEnd) scanner.reporter.report(whole, 'empty-condition');

  const span = { ...inside, start: reader.offset };
  const expression: Expression | undefined = isElse ? { kind: 'else' } : readExpression(reader);
  if (expression?.kind === 'term' && expression.term.kind === 'text' && expression.term.quoted) {
    return { kind: 'condition', inside, prose: expression.term.text };
  }
  return { kind: 'condition', inside, expression, prose: { span, pieces: piecesOf(span) } };
}

/** The words of a condition that could be variables. */
export function namesOf({ expression, prose }: ConditionToken): string[] {
  if (!expression) return namesIn(asTyped(prose));
  return termsOf(expression).flatMap((term) => {
    if (term.kind === 'name') return term.name;
    const pieces = term.kind === 'text' ? term.text.pieces : [];
    return pieces.flatMap((piece) =>
      typeof piece !== 'string' && piece.kind === 'variable' ? piece.name : [],
    );
  });
}

function skipParentheses(scanner: Scanner): void {
  const opening = scanner.spanAhead(1);
  let depth = 0;
  do {
    if (scanner.atEnd || scanner.sees('~>')) scanner.fail(opening, 'unclosed', { opener: '(', closer: ')' });
    const character = scanner.text[scanner.offset];
    if (character === '"') {
      const end = endOfString(scanner.text, scanner.offset);
      scanner.offset = end ?? scanner.fail(scanner.spanAhead(1), 'open-string', { quote: '"' });
    } else if (character !== "'" || !scanner.take(SINGLE_QUOTED)) {
      if (character === '(') depth++;
      if (character === ')') depth--;
      scanner.offset++;
    }
  } while (depth > 0);
}
