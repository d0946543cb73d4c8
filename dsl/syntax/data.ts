import { MAX_DEPTH } from '../limits';
import type { Span } from '../source/source';
import { END_OF_NAME, NAME, PATH, sticky } from './names';
import type { Name, Scanner } from './scanner';
import { ANY_QUOTE, readString } from './strings';
import { asTyped, piecesOf, type Text } from './text';

/** A value written in an option or a definition. */
export type Data = { span: Span } & (
  | { kind: 'word'; word: string }
  /** A `bare` text is one placeholder with no quotes, as in `each({files})`. */
  | { kind: 'text'; text: Text; bare: boolean }
  | { kind: 'list'; items: Data[] }
  | { kind: 'record'; fields: Field[] }
  | { kind: 'union'; members: Data[] }
);

export interface Field {
  name: Name;
  value: Data;
}

export interface Option {
  name?: Name;
  value: Data;
}

export const PLACEHOLDER = sticky(
  String.raw`\{\{${NAME}(?::[^{}\n]{0,10000})?\}\}|\{${NAME}${PATH}\}|\$(?!\d)${NAME}`,
);
const WORD = /(?:[^\s,()[\]{}"“”|=#~-]|[-~](?!>)){1,10000}/y;
const OPTION_NAME = sticky(String.raw`${NAME}${END_OF_NAME}(?=\s*=|:[\s"[{])`);
const ASSIGN = /\s*[=:]/y;
const BAR = /\s*\|(?!\|)\s*/y;
const NEXT_STEP = /->|~>|\|\||$/y;

export function readData(scanner: Scanner, depth = 0): Data {
  const first = readMember(scanner, depth);
  const members = [first];
  while (scanner.take(BAR)) members.push(readMember(scanner, depth));
  return members.length === 1 ? first : { kind: 'union', members, span: scanner.spanFrom(first.span.start) };
}

/** `(model=opus, timeout=20m)` */
export function readOptions(scanner: Scanner): Option[] {
  return readList(scanner, '(', ')', () => {
    const name = scanner.takeName(OPTION_NAME);
    if (name) scanner.take(ASSIGN);
    scanner.skipTrivia();
    return { name, value: readData(scanner) };
  });
}

export function readFields(scanner: Scanner, depth = 0): Field[] {
  return readList(scanner, '{', '}', () => {
    const name = readKey(scanner);
    if (!scanner.take(ASSIGN)) scanner.expected('`:` and a value');
    scanner.skipTrivia();
    return { name, value: readData(scanner, depth + 1) };
  });
}

function readMember(scanner: Scanner, depth: number): Data {
  const start = scanner.offset;
  if (depth > MAX_DEPTH) scanner.reporter.giveUp(scanner.spanAhead(1), 'too-deep');
  if (scanner.sees(ANY_QUOTE)) {
    const text = readString(scanner);
    return { kind: 'text', text, bare: false, span: text.span };
  }
  if (scanner.take(PLACEHOLDER)) {
    const span = scanner.spanFrom(start);
    return { kind: 'text', text: { span, pieces: piecesOf(span) }, bare: true, span };
  }
  if (scanner.sees('[')) {
    const items = readList(scanner, '[', ']', () => readData(scanner, depth + 1));
    return { kind: 'list', items, span: scanner.spanFrom(start) };
  }
  if (scanner.sees('{')) {
    const fields = readFields(scanner, depth);
    return { kind: 'record', fields, span: scanner.spanFrom(start) };
  }
  const word = scanner.take(WORD) ?? scanner.expected('a value');
  return { kind: 'word', word, span: scanner.spanFrom(start) };
}

function readKey(scanner: Scanner): Name {
  if (scanner.sees(ANY_QUOTE)) {
    const text = readString(scanner);
    return { text: asTyped(text), span: text.span };
  }
  scanner.take('$');
  return scanner.takeName() ?? scanner.expected('the name of a field');
}

/** Items are separated by commas or by lines, and a last comma is allowed. */
function readList<T>(scanner: Scanner, opener: string, closer: string, readItem: () => T): T[] {
  const opening = scanner.spanAhead(1);
  const items: T[] = [];
  scanner.take(opener);
  for (let separated = true; ;) {
    scanner.skipTrivia();
    if (scanner.take(closer)) return items;
    if (scanner.sees(NEXT_STEP)) scanner.fail(opening, 'unclosed', { opener, closer });
    if (!separated) scanner.expected(`\`,\` or \`${closer}\``);
    items.push(readItem());
    const end = scanner.offset;
    scanner.skipTrivia();
    separated = scanner.take(',') !== undefined || scanner.text.slice(end, scanner.offset).includes('\n');
  }
}
