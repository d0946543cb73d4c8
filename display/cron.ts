import type { Cron } from '../dsl/analysis/cron';
import { ordinal } from './words';

const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
const MOST_TIMES = 4;

/** Such as `at 08:00 on weekdays`. It is told from the parsed line, so it says what the engine does. */
export function cronInWords(cron: Cron): string {
  const times = timesOf(cron);
  const days = daysOf(cron);
  return days === 'every day' && times.startsWith('every') ? times : `${times} ${days}`;
}

function timesOf({ minutes, hours }: Cron): string {
  const clock = (hour: number, minute = 0): string => `${padded(hour)}:${padded(minute)}`;
  const [minutePace, hourPace] = [paceOf(minutes, 60), paceOf(hours, 24)];
  const isFew = minutes.length * hours.length <= MOST_TIMES;
  if (isFew || (minutes.length === 1 && !hourPace && stretchesOf(hours).length > 1))
    return `at ${listed(hours.flatMap((hour) => minutes.map((minute) => clock(hour, minute))))}`;
  const marks = minutes.join() === '0' ? '' : ` at ${listed(minutes.map((one) => `:${padded(one)}`))}`;
  if (hourPace && (hourPace > 1 || !minutePace)) return every(hourPace, 'hour') + marks;
  const pace = minutePace ? every(minutePace, 'minute') : `every hour${minutes.length > 1 ? marks : ''}`;
  const spans = stretchesOf(hours).map(
    ([from, to]) => `from ${clock(from, minutes[0])} to ${clock(to, minutes.at(-1))}`,
  );
  return hourPace ? pace : `${pace} ${listed(spans)}`;
}

function daysOf({ days, weekdays, months, eitherDay }: Cron): string {
  const [isAnyDate, isAnyWeekday] = [days !== 'last' && days.length === 31, weekdays.length === 7];
  const someMonths = months.length < 12 && ranges(months, (month) => MONTHS[month - 1] ?? '');
  const inMonths = someMonths ? ` in ${someMonths}` : '';
  if (eitherDay ? isAnyDate || isAnyWeekday : isAnyDate && isAnyWeekday) return `every day${inMonths}`;
  const named =
    weekdays.join() === '1,2,3,4,5' ? 'weekdays' : listed(weekdays.map((day) => `${WEEKDAYS[day]}s`));
  if (isAnyDate) return `on ${named}${inMonths}`;
  const dates = `on the ${days === 'last' ? 'last day' : ranges(days, ordinal)} of ${someMonths || 'each month'}`;
  if (isAnyWeekday) return dates;
  return eitherDay ? `${dates}, and also on ${named}${inMonths}` : `${dates}, but only on ${named}`;
}

/** The gap between values that start at 0 and divide `whole` evenly. */
function paceOf(values: number[], whole: number): number | undefined {
  const gap = whole / values.length;
  return values.length > 1 && values.every((value, index) => value === index * gap) ? gap : undefined;
}

function stretchesOf(values: number[]): [from: number, to: number][] {
  const ends = values.filter((value) => !values.includes(value + 1));
  return values
    .filter((value) => !values.includes(value - 1))
    .map((from, index) => [from, ends[index] ?? from]);
}

function ranges(values: number[], name: (value: number) => string): string {
  return listed(
    stretchesOf(values).map(([from, to]) => (from === to ? name(from) : `${name(from)} to ${name(to)}`)),
  );
}

const every = (count: number, unit: string): string =>
  count === 1 ? `every ${unit}` : `every ${count} ${unit}s`;

const padded = (value: number): string => String(value).padStart(2, '0');

const listed = (items: string[]): string => new Intl.ListFormat('en-GB').format(items);
