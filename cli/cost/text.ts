import { printableLine } from '../../display/printable';
import {
  amountOf,
  type CostReport,
  type CostRow,
  type Dimension,
  DIMENSIONS,
  groupBy,
  guessNote,
} from '../../features/cost/rows';
import { dollars } from '../../protocol/usage';
import { paragraphs, table, widthOf, wrap } from '../terminal/layout';
import { colorsFor } from '../terminal/output';

/** In the overview, the cheapest of a long list share a row. */
const OVERVIEW_ROWS = 10;

/** One table for `by`. With none, a table for each dimension. */
export function reportText({ since, until, rows, total, today }: CostReport, by?: Dimension[]): string {
  const colors = colorsFor(process.stdout);
  const days = since === until ? `on ${since}` : `from ${since} to ${until}`;
  const tables = by ? [tableOf(groupBy(rows, by), by)] : DIMENSIONS.map((one) => overviewOf(rows, one));
  const budget =
    today.budgetUsd === null ? 'The daily budget is off' : `The daily budget is ${dollars(today.budgetUsd)}`;
  const note = guessNote(rows);
  return paragraphs([
    ...(rows.length > 0 ? tables : []),
    [
      rows.length > 0 ? `${colors.bold(amountOf(total))} ${days}.` : `Nothing was spent ${days}.`,
      `${budget}, and ${dollars(today.spentUsd)} is spent today.`,
    ],
    note ? wrap(printableLine(note), widthOf(process.stdout)) : [],
  ]);
}

function overviewOf(all: CostRow[], dimension: Dimension): string[] {
  const rows = groupBy(all, [dimension]);
  if (dimension === 'day' || rows.length <= OVERVIEW_ROWS + 1) return tableOf(rows, [dimension]);
  const rest = rows.splice(OVERVIEW_ROWS);
  const others = groupBy(rest, []).map((sum) => ({
    ...sum,
    [dimension]: `${rest.length} more: --by ${dimension}`,
  }));
  return tableOf([...rows, ...others], [dimension]);
}

/** The names come last, so that a narrow terminal cuts no figure. */
function tableOf(rows: CostRow[], by: Dimension[]): string[] {
  const figures = [
    ['COST', ...rows.map(amountOf)],
    ['TOKENS IN', ...rows.map(({ inputTokens }) => inputTokens.toLocaleString('en-US'))],
    ['TOKENS OUT', ...rows.map(({ outputTokens }) => outputTokens.toLocaleString('en-US'))],
  ].map(flushRight);
  const names = by.map((one) => [one.toUpperCase(), ...rows.map((row) => printableLine(row[one] ?? ''))]);
  const lines = Array.from({ length: rows.length + 1 }, (_, line) =>
    [...figures, ...names].map((column) => column[line] ?? ''),
  );
  const [heading = '', ...body] = table(lines, widthOf(process.stdout)).split('\n');
  return [colorsFor(process.stdout).dim(heading), ...body];
}

function flushRight(cells: string[]): string[] {
  const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), 0);
  return cells.map((cell) => cell.padStart(width));
}
