import { type CalendarSpecDescription, DAYS_OF_WEEK, MONTHS, type Range } from '@temporalio/client';
import { clockChanges, MINUTE_MS } from './zones';

/** Where a cron line, as the server has read it, will not do what its author may think. */
export function warningsAbout(calendar: CalendarSpecDescription, timeZone: string): string[] {
  const hours = valuesOf(calendar.hour);
  const minutes = valuesOf(calendar.minute);
  const days = valuesOf(calendar.dayOfMonth);
  const months = valuesOf(calendar.month, (month) => MONTHS.indexOf(month));
  const weekdays = valuesOf(calendar.dayOfWeek, (day) => DAYS_OF_WEEK.indexOf(day));
  const matches = (clock: Date): boolean =>
    minutes.has(clock.getUTCMinutes()) &&
    hours.has(clock.getUTCHours()) &&
    days.has(clock.getUTCDate()) &&
    months.has(clock.getUTCMonth()) &&
    weekdays.has(clock.getUTCDay());

  const warnings: string[] = [];
  if (days.size < 31 && weekdays.size < 7)
    warnings.push(
      'it runs only when both the day of the month and the day of the week fit. In cron, either is enough',
    );
  // What runs in every hour keeps its pace.
  if (hours.size === 24) return warnings;
  for (const { kind, from, to } of clockChanges(timeZone, Date.now(), 366)) {
    const clocks = Array.from(
      { length: (to - from) / MINUTE_MS },
      (_, index) => new Date(from + index * MINUTE_MS),
    );
    const [date, time] = clocks.find(matches)?.toISOString().slice(0, 16).split('T') ?? [];
    if (!date) continue;
    const what =
      kind === 'skipped'
        ? `skip ${time}, so that run is left out`
        : `show ${time} twice, so it may run twice`;
    warnings.push(`on ${date} the clocks in ${timeZone} ${what}. Choose another hour, or tz="UTC"`);
  }
  return warnings;
}

function valuesOf<Unit>(ranges: Range<Unit>[], numberOf: (unit: Unit) => number = Number): Set<number> {
  const values = new Set<number>();
  for (const { start, end, step } of ranges) {
    const last = Math.max(numberOf(start), numberOf(end));
    for (let value = numberOf(start); value <= last; value += Math.max(1, step)) values.add(value);
  }
  return values;
}
