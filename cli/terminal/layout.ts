import { stripVTControlCharacters } from 'node:util';
import wrapAnsi from 'wrap-ansi';
import { columnsOf, fit } from '../../display/terminal';

const LONGEST_WORD = 24;
const LONGEST_PROSE = 100_000;

/** Off a terminal, nothing is cut or wrapped. */
export function widthOf(stream: NodeJS.WriteStream): number {
  return stream.isTTY ? stream.columns || 80 : Infinity;
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - columnsOf(text)));
}

export function wrap(text: string, width: number): string[] {
  return (width === Infinity ? text : wrapAnsi(text, Math.max(10, width), { hard: true, trim: false })).split(
    '\n',
  );
}

/** Breaks a line between its words. The rows keep its indent. */
export function wrapWords(line: string, width: number): string[] {
  const spaced = line.replaceAll('\t', '  ');
  if (width === Infinity || columnsOf(spaced) <= width) return [spaced];
  const indent = ' '.repeat(Math.min(Math.max(0, spaced.search(/\S/)), width / 4));
  return wrapAnsi(spaced, Math.max(10, width - indent.length), { hard: true })
    .split('\n')
    .map((row) => indent + row);
}

/** Breaks a result's sentences between their words. JSON, code and long words stay whole, so that they can be copied. */
export function wrapProse(text: string, width: number): string {
  if (text.length > LONGEST_PROSE || /^\s*[[{]\s*["[{]/.test(text)) return text;
  let isFenced = false;
  const wrapped = text.split('\n').map((line) => {
    if (line.trimStart().startsWith('```')) isFenced = !isFenced;
    return isFenced || /^( {4}|\t)/.test(line) || columnsOf(line) <= width ? line : wrapAnsi(line, width);
  });
  return wrapped.join('\n');
}

/** Cuts a line after a word, unless that would drop a long one such as a path. */
export function fitWords(line: string, width: number): string {
  if (columnsOf(line) <= width) return line;
  const plain = stripVTControlCharacters(line);
  const end = fit(plain, width).length - 1;
  const space = plain.lastIndexOf(' ', end);
  const isNear = space > 0 && end - space <= LONGEST_WORD;
  return fit(line, isNear ? columnsOf(plain.slice(0, space).trimEnd()) + 1 : width);
}

/** `right` ends at the edge, and `left` is cut to make room. */
export function justify(left: string, right: string, width: number): string {
  if (right === '') return fitWords(left, width);
  if (width === Infinity) return `${left}  ${right}`;
  const room = width - columnsOf(right) - 2;
  return fit(`${pad(fitWords(left, room), room)}  ${right}`, width);
}

/** Groups of lines, with a blank line between those that have any. */
export function paragraphs(groups: string[][]): string {
  return groups.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

/** Aligned columns. Only the last is ever cut. */
export function table(rows: string[][], width: number): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, columnsOf(row[column] ?? '')), 0),
  );
  return rows
    .map((row) => row.map((cell, column) => pad(cell, widths[column] ?? 0)).join('  '))
    .map((line) => fit(line.trimEnd(), width))
    .join('\n');
}
