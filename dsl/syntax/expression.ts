import type { Comparison, Condition, Value, VariableReference } from '../compiled-flow';
import { MAX_DEPTH } from '../limits';
import type { Span } from '../source/source';
import { PLACEHOLDER } from './data';
import { END_OF_NAME, NAME, parsePath, PATH, sticky } from './names';
import type { Name, Scanner } from './scanner';
import { endOfString, readString, TYPOGRAPHIC_QUOTE } from './strings';
import { piecesOf, type Text } from './text';

export type Term =
  | { kind: 'name'; name: string; path: VariableReference['path']; span: Span }
  | { kind: 'literal'; value: Value }
  | { kind: 'text'; text: Text; quoted: boolean };

/** A condition that reads as a formula. It is one only if its names turn out to be variables. */
export type Expression =
  | Extract<Condition, { kind: 'status' | 'branches' | 'else' }>
  | { kind: 'available'; name: Name }
  | { kind: 'term'; term: Term }
  | { kind: 'compare'; left: Term; operator: Comparison; right: Term }
  | { kind: 'not'; operand: Expression }
  | { kind: 'and' | 'or'; operands: Expression[] };

const word = (pattern: string): string => `(?:${pattern})${END_OF_NAME}`;

const SPACE = /(?:\s+|#[^\n]*\n){0,1000}/y;
const JOINERS = { or: sticky(String.raw`${word('or')}|\|\|`), and: sticky(`${word('and')}|&&`) };
const NOT = sticky(`${word('not')}|!(?!=)`);
const STATUS = sticky(
  String.raw`(?:(?:all|any)\s+)?${word('passed|success|approved|failed|rejected')}(?![.[]|\s*(?:[=!<>]|contains\s))`,
);
const AVAILABLE = sticky(String.raw`available\s+(?!${word('and|or|contains')})(?=\$?${NAME})`);
const AGENT = sticky(String.raw`\$?${NAME}`);
const COMPARISON = sticky(`[=!]==?|[<>]=?|${word('contains')}`);
const METHOD = sticky(String.raw`\.(?:contains|includes)\(`);
const LITERAL = sticky(String.raw`${word(String.raw`true|false|null|-?\d+(?:\.\d+)?`)}(?!\.)|\[\]`);
const REFERENCE = sticky(String.raw`${NAME}${PATH}${END_OF_NAME}(?!\()`);
const SINGLE_QUOTED = /'[^'\n]*'/y;

export function readExpression(scanner: Scanner): Expression | undefined {
  const expression = readJoined(scanner, 'or', 0);
  return scanner.atEnd ? expression : undefined;
}

export function leavesOf(expression: Expression): Expression[] {
  if ('operands' in expression) return expression.operands.flatMap(leavesOf);
  return expression.kind === 'not' ? leavesOf(expression.operand) : [expression];
}

export function termsOf(expression: Expression): Term[] {
  return leavesOf(expression).flatMap((leaf) => {
    if (leaf.kind === 'compare') return [leaf.left, leaf.right];
    return leaf.kind === 'term' ? leaf.term : [];
  });
}

export function asksForStatus(expression: Expression | undefined): boolean {
  return !!expression && leavesOf(expression).some(({ kind }) => kind === 'status' || kind === 'branches');
}

function readJoined(scanner: Scanner, kind: 'and' | 'or', depth: number): Expression | undefined {
  const operands: Expression[] = [];
  do {
    const operand = kind === 'or' ? readJoined(scanner, 'and', depth) : readUnary(scanner, depth);
    if (!operand) return undefined;
    operands.push(operand);
    scanner.take(SPACE);
  } while (scanner.take(JOINERS[kind]));
  return operands.length === 1 ? operands[0] : { kind, operands };
}

function readUnary(scanner: Scanner, depth: number): Expression | undefined {
  if (depth > MAX_DEPTH) scanner.reporter.giveUp(scanner.spanAhead(1), 'too-deep');
  scanner.take(SPACE);
  if (scanner.take(NOT)) {
    const operand = readUnary(scanner, depth + 1);
    return operand && { kind: 'not', operand };
  }
  if (scanner.take('(')) {
    const inner = readJoined(scanner, 'or', depth + 1);
    return scanner.take(')') ? inner : undefined;
  }
  if (scanner.take(AVAILABLE)) {
    const name = scanner.takeName(AGENT);
    return name && { kind: 'available', name };
  }
  const status = scanner.take(STATUS)?.toLowerCase();
  if (status === undefined) return readComparison(scanner);
  const passed = !/failed|rejected/.test(status);
  const quantifier = (['all', 'any'] as const).find((quantifier) => status.startsWith(quantifier));
  return quantifier ? { kind: 'branches', quantifier, passed } : { kind: 'status', passed };
}

function readComparison(scanner: Scanner): Expression | undefined {
  const left = readTerm(scanner);
  if (!left) return undefined;
  if (scanner.take(METHOD)) {
    const right = readTerm(scanner);
    return right && scanner.take(')') ? { kind: 'compare', left, operator: 'contains', right } : undefined;
  }
  const written = scanner.take(COMPARISON);
  if (!written) return { kind: 'term', term: left };
  const operator = written.toLowerCase().replace(/(?<=[=!]=)=/, '') as Comparison;
  const right = readTerm(scanner);
  return right && { kind: 'compare', left, operator, right };
}

function readTerm(scanner: Scanner): Term | undefined {
  scanner.take(SPACE);
  const term =
    readQuoted(scanner) ?? readLiteral(scanner) ?? readPlaceholder(scanner) ?? readReference(scanner);
  scanner.take(SPACE);
  return term;
}

function readQuoted(scanner: Scanner): Term | undefined {
  const isClosed = scanner.sees('"') && endOfString(scanner.text, scanner.offset) !== undefined;
  if (!isClosed && !scanner.sees(SINGLE_QUOTED) && !scanner.sees(TYPOGRAPHIC_QUOTE)) return undefined;
  return { kind: 'text', text: readString(scanner), quoted: true };
}

function readLiteral(scanner: Scanner): Term | undefined {
  const written = scanner.take(LITERAL)?.toLowerCase();
  if (written === undefined) return undefined;
  if (!/\d/.test(written)) return { kind: 'literal', value: JSON.parse(written) as Value };
  return Number.isFinite(Number(written)) ? { kind: 'literal', value: Number(written) } : undefined;
}

function readPlaceholder(scanner: Scanner): Term | undefined {
  const span = scanner.takeName(PLACEHOLDER)?.span;
  if (!span) return undefined;
  const pieces = piecesOf(span);
  const [piece] = pieces;
  if (typeof piece !== 'object' || piece.kind !== 'variable')
    return { kind: 'text', text: { span, pieces }, quoted: false };
  return { kind: 'name', name: piece.name, path: piece.path, span };
}

function readReference(scanner: Scanner): Term | undefined {
  const reference = scanner.takeName(REFERENCE);
  if (!reference) return undefined;
  const [name, ...path] = parsePath(reference.text);
  return { kind: 'name', name: String(name), path, span: reference.span };
}
