import { addUsage, dollars, NO_USAGE, type Usage } from '../../protocol/usage';

// The shape of a report. It runs in a browser too.

export const DIMENSIONS = ['day', 'flow', 'model', 'project'] as const;

export type Dimension = (typeof DIMENSIONS)[number];

export interface Spent extends Usage {
  /** The part of the cost that is a guess, because a model has no known price. */
  guessedUsd: number;
}

/** It has the dimensions that the report is by. */
export type CostRow = Partial<Record<Dimension, string>> & Spent;

export interface CostReport {
  /** The first day and the last. */
  since: string;
  until: string;
  by: Dimension[];
  rows: CostRow[];
  total: Spent;
  /** Of the whole home. `budgetUsd` is null if the daily budget is off. */
  today: { spentUsd: number; budgetUsd: number | null };
}

export const NOTHING: Spent = { ...NO_USAGE, guessedUsd: 0 };

export function addSpent(left: Spent, right: Spent): Spent {
  return {
    ...addUsage(left, right),
    guessedUsd: Math.round((left.guessedUsd + right.guessedUsd) * 1e9) / 1e9,
  };
}

/** One row for each combination that occurs: the earliest day first, and then the dearest. */
export function groupBy(rows: CostRow[], by: readonly Dimension[]): CostRow[] {
  const groups = new Map<string, { first: CostRow; sum: Spent }>();
  for (const row of rows) {
    const key = by.map((dimension) => row[dimension]).join('\0');
    const group = groups.get(key) ?? { first: row, sum: NOTHING };
    group.sum = addSpent(group.sum, row);
    groups.set(key, group);
  }
  return [...groups.values()]
    .map(({ first, sum }): CostRow => ({ ...Object.fromEntries(by.map((one) => [one, first[one]])), ...sum }))
    .sort((left, right) => (left.day ?? '').localeCompare(right.day ?? '') || right.costUsd - left.costUsd);
}

export function amountOf({ costUsd, guessedUsd }: Spent): string {
  return (guessedUsd > 0 ? '~' : '') + dollars(costUsd);
}

/** What there is to say of the models that have no known price, among rows that are by model. */
export function guessNote(rows: CostRow[]): string {
  const models = groupBy(rows, ['model']).flatMap(({ model, guessedUsd }) => (guessedUsd > 0 ? [model] : []));
  if (models.length === 0) return '';
  const named = models.slice(0, 5).join(', ') + (models.length > 5 ? ` and ${models.length - 5} more` : '');
  return `~ There is no known price for ${named}, so a high one was counted. The prices setting gives the right one from then on.`;
}
