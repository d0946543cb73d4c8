import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { fit } from '../../display/terminal';

/** Off a terminal, nothing is cut or wrapped. */
export function widthOf(stream: NodeJS.WriteStream): number {
  return stream.isTTY ? stream.columns || 80 : Infinity;
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
}

export function wrap(text: string, width: number): string[] {
  return (width === Infinity ? text : wrapAnsi(text, Math.max(10, width), { hard: true, trim: false })).split(
    '\n',
  );
}

/** `right` ends at the edge, and `left` is cut to make room. */
export function justify(left: string, right: string, width: number): string {
  if (right === '') return fit(left, width);
  if (width === Infinity) return `${left}  ${right}`;
  const room = width - stringWidth(right) - 2;
  return fit(`${pad(fit(left, room), room)}  ${right}`, width);
}

/** Groups of lines, with a blank line between those that have any. */
export function paragraphs(groups: string[][]): string {
  return groups.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

/** Aligned columns. Only the last is ever cut. */
export function table(rows: string[][], width: number): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, stringWidth(row[column] ?? '')), 0),
  );
  return rows
    .map((row) => row.map((cell, column) => pad(cell, widths[column] ?? 0)).join('  '))
    .map((line) => fit(line.trimEnd(), width))
    .join('\n');
}
