import { UsageError } from '../../project/errors';
import { addDays, dayOf, startOf } from '../../protocol/days';

const USUAL_DAYS = 30;
const MOST_DAYS = 36_500;

export interface RangeOptions {
  /** The first day, such as `2026-03-01`. */
  since?: string;
  /** The last day. Default: today. */
  until?: string;
  /** In place of `since`: how many days, with the last. Default: 30. */
  days?: number;
}

export function rangeOf({ since, until = dayOf(Date.now()), days }: RangeOptions): {
  since: string;
  until: string;
} {
  for (const day of [since ?? until, until])
    if (!/^\d{4}-\d\d-\d\d$/.test(day) || dayOf(startOf(day)) !== day)
      throw new UsageError(`${JSON.stringify(day)} is not a day. Write it as ${dayOf(Date.now())}`);
  if (since !== undefined && days !== undefined)
    throw new UsageError('give a first day or a number of days, not both');
  if (days !== undefined && !(Number.isInteger(days) && days >= 1 && days <= MOST_DAYS))
    throw new UsageError(`the number of days must be from 1 to ${MOST_DAYS}`);
  const first = since ?? addDays(until, 1 - (days ?? USUAL_DAYS));
  if (first > until) throw new UsageError(`the first day, ${first}, is after the last, ${until}`);
  return { since: first, until };
}
