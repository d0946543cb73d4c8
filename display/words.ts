import prettyMs from 'pretty-ms';
import type { ScheduleSummary } from '../client/schedules/summary';
import type { Value } from '../dsl/compiled-flow';
import type { RunSummary, StepRecord } from '../protocol/run';
import { reasonOf } from './excerpt';

// Wording that the terminal and the dashboard share. It runs in a browser too.

export function duration(ms: number): string {
  return ms < 10_000
    ? `${(Math.max(0, ms) / 1000).toFixed(1)}s`
    : prettyMs(ms, { unitCount: 2, secondsDecimalDigits: 0 });
}

export function ago(time: string): string {
  return `${prettyMs(Math.max(1000, Date.now() - Date.parse(time)), { compact: true })} ago`;
}

export function until(time: string): string {
  return prettyMs(Math.max(1000, Date.parse(time) - Date.now()), { unitCount: 2, secondsDecimalDigits: 0 });
}

export function cost(usd: number): string {
  if (usd === 0) return '';
  return usd < 0.001 ? '<$0.001' : `$${usd.toFixed(usd < 1 ? 3 : 2)}`;
}

export function valueText(value: Value): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}

export function statusWord(run: Pick<RunSummary, 'status'> & Partial<RunSummary>): string {
  const { status, paused, isCancelling, awaiting, questions } = run;
  if (paused) return 'paused';
  // A question needs a person, which matters more.
  if (questions?.length) return status;
  if (isCancelling) return 'cleaning up';
  if (run.waitsForDailyBudget) return 'waiting for the daily budget';
  return awaiting ? `waiting for ${awaiting.join(', ')}` : status;
}

/** Why a run waits, if that is for the daily budget. */
export function dailyBudgetWait({
  id,
  waitsForDailyBudget: wait,
}: Pick<RunSummary, 'id' | 'waitsForDailyBudget'>): string {
  if (!wait) return '';
  if (wait.isDeclined) return 'the daily budget is spent, so it waits until tomorrow';
  if (!wait.askedIn) return 'what is left of the daily budget is held for requests under way';
  return `the daily budget is spent${wait.askedIn === id ? '' : `, and ${wait.askedIn} asks for more`}`;
}

/** What there is to say about a step just now. */
export function latestOf(step: Partial<StepRecord>): string {
  const { action, retryAt, error, message, kept, isHeldBack, attachedBy, awaiting, status } = step;
  if (isHeldBack) return 'starts when the run is unpaused';
  if (awaiting && status === 'waiting') return `waits for the event ${awaiting}`;
  if (step.waitsForDailyBudget && status === 'waiting') return 'waits for the daily budget';
  if (attachedBy) return `taken over by ${attachedBy}`;
  if (kept) return message === 'skipped' ? message : 'kept from before';
  const retry = retryAt && Date.parse(retryAt) > Date.now() ? `next try in ${until(retryAt)}: ` : '';
  return (action ? retry + action : reasonOf(error ?? '') || (message ?? '')).slice(0, 300);
}

export function whenOf({ when, timeZone }: ScheduleSummary): string {
  return 'cron' in when ? `${when.cron} (${timeZone})` : `every ${prettyMs(when.everyMs)}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function ordinal(number: number): string {
  const endings: Record<string, string> = { one: 'st', two: 'nd', few: 'rd' };
  return `${number}${endings[new Intl.PluralRules('en', { type: 'ordinal' }).select(number)] ?? 'th'}`;
}
