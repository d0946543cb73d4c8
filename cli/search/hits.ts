import { printableLine } from '../../display/printable';
import type { Colors } from '../../display/terminal';
import type { SearchHit } from '../../features/search';
import { parseQuery } from '../../features/search/ranking/query';
import { termsOf } from '../../features/search/terms';

const MAX_LINES = 6;
const MAX_LINE_CHARS = 160;

/** A hit's place, and the few lines of it that have most of the query's words. */
export function hitLines(
  { path, startLine, endLine, symbol, text }: SearchHit,
  query: string,
  colors: Colors,
): string[] {
  const { concepts } = parseQuery(query);
  const lines = text.split('\n').map((line, at) => {
    const terms = termsOf(line).split(' ');
    const matches = concepts.filter(({ term }) => terms.includes(term)).length;
    return { line, number: startLine + at, matches };
  });
  const shown = lines
    .filter(({ line }) => line.trim())
    .sort((one, other) => other.matches - one.matches)
    .slice(0, MAX_LINES)
    .sort((one, other) => one.number - other.number);
  const place = colors.bold(`${printableLine(path)}:${startLine}-${endLine}`);
  return [
    symbol ? `${place}  ${colors.cyan(printableLine(symbol))}` : place,
    ...shown.map(({ line, number, matches }) => {
      const indent = ' '.repeat(Math.min(24, line.replaceAll('\t', '  ').search(/\S/)));
      const code = indent + printableLine(line.trim().slice(0, MAX_LINE_CHARS).toWellFormed());
      return `${colors.dim(String(number).padStart(String(endLine).length + 2))}  ${matches ? code : colors.dim(code)}`;
    }),
  ];
}
