import { UsageError } from '../../project/errors';
import type { Variables } from '../../project/variables';

export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

/** The zone's name as the server spells it. With no name, this process's zone. */
export function zoneNamed(name: string | undefined): string {
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions();
    if (timeZone && timeZone !== 'Etc/Unknown') return timeZone;
  } catch {
    // Reported below.
  }
  throw new UsageError(
    `the time zone ${name ?? 'of this machine'} is not known. Name one, as in tz="Europe/Warsaw"`,
  );
}

/** `TZ` may also be the path of a file, which only the system can read. */
export function zoneIn({ TZ = '' }: Variables): string | undefined {
  return /^:?([^:/].*)/.exec(TZ)?.[1];
}

/** How far the zone's clocks are ahead of UTC, at any moment. */
export function offsetsOf(timeZone: string): (time: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(time)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
  };
}

/** Clock readings that are skipped or come twice, written as if they were times in UTC. */
export interface ClockChange {
  kind: 'skipped' | 'repeated';
  from: number;
  to: number;
}

export function* clockChanges(timeZone: string, start: number, days: number): Generator<ClockChange> {
  const offsetAt = offsetsOf(timeZone);
  const first = start - (start % DAY_MS);
  for (let day = first; day < first + days * DAY_MS; day += DAY_MS) {
    const [before, after] = [offsetAt(day), offsetAt(day + DAY_MS)];
    if (before === after) continue;
    let moment = day;
    while (offsetAt(moment) === before) moment += MINUTE_MS;
    const [from, to] = [moment + Math.min(before, after), moment + Math.max(before, after)];
    yield { kind: after > before ? 'skipped' : 'repeated', from, to };
  }
}
