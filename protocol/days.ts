// Days in this machine's time zone, written as 2026-03-01. They are not all 24 hours long.

export function dayOf(ms: number): string {
  const date = new Date(ms);
  const twoDigits = (number: number): string => String(number).padStart(2, '0');
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** When the day begins, or the one that is `later` days after it. */
export function startOf(day: string, later = 0): number {
  const [year = NaN, month = NaN, date = NaN] = day.split('-').map(Number);
  return new Date(year, month - 1, date + later).getTime();
}

export function addDays(day: string, days: number): string {
  return dayOf(startOf(day, days));
}
