import { stringify } from 'csv-stringify/sync';
import type { CostReport } from './rows';

/** A cell that a spreadsheet would take for a formula starts with an apostrophe. */
export function csvOf({ by, rows }: Pick<CostReport, 'by' | 'rows'>): string {
  return stringify(rows, {
    header: true,
    columns: [...by, 'inputTokens', 'outputTokens', 'costUsd', 'guessedUsd'],
    escape_formulas: true,
    // Some spreadsheets also split at a semicolon or a tab, which would let a formula start in the middle of a name.
    quoted_match: /[;\t\r]/,
    cast: {
      number: (number) => number.toLocaleString('en-US', { useGrouping: false, maximumFractionDigits: 9 }),
    },
  });
}
