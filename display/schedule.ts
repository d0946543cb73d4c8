import type { ScheduleSummary } from '../client/schedules/summary';
import { cost } from './words';

/** Such as `TARGET=staging` and `budget $2.00`. */
export function choicesOf({
  params,
  budgetUsd,
  fallback,
}: Pick<ScheduleSummary, 'params' | 'budgetUsd' | 'fallback'>): string[] {
  return [
    ...Object.entries(params).map(([name, value]) => `${name}=${value}`),
    ...(budgetUsd === null ? [] : [`budget ${cost(budgetUsd)}`]),
    ...(fallback === null ? [] : [`fallback ${fallback}`]),
  ];
}
