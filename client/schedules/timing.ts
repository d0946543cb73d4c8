import type { Client, ScheduleOptions, ScheduleSpec } from '@temporalio/client';
import { msToTs, tsToDate } from '@temporalio/common';
import type { Schedule } from '../../dsl/compiled-flow';
import { DAY_MS, offsetsOf } from '../../project/schedules/clock-changes';
import { cronOf, cronSpec } from '../../project/schedules/cron-spec';

const YEAR_MS = 366 * DAY_MS;

const OVERLAPS = { skip: 'SKIP', buffer: 'BUFFER_ONE', cancel: 'CANCEL_OTHER', allow: 'ALLOW_ALL' } as const;

export function specOf({ when, jitterMs: jitter }: Schedule, timezone: string): ScheduleSpec {
  if ('cron' in when) return { ...cronSpec(cronOf(when.cron), timezone), jitter };
  const every = Math.round(when.everyMs / 1000) * 1000;
  // The server counts from midnight in UTC, whatever the zone.
  const offset = (every - (offsetsOf(timezone)(Date.now()) % every)) % every;
  return { intervals: [{ every, offset }], timezone, jitter };
}

/**
 * After a sleep, the server takes up every missed run in the window at once. `skip` and `cancel` leave one
 * of those, however many there are. The others would start several, so their window has room for only one.
 */
export function needsShortWindow({ overlap, catchupMs }: Schedule): boolean {
  return catchupMs === undefined && (overlap === 'buffer' || overlap === 'allow');
}

export function policiesOf(
  { overlap, catchupMs }: Schedule,
  windowMs = YEAR_MS,
): ScheduleOptions['policies'] {
  return { overlap: OVERLAPS[overlap], catchupWindow: catchupMs ?? windowMs };
}

/** The shortest time between two runs, of those that the server foresees. */
export async function shortestGap(client: Client, scheduleId: string): Promise<number> {
  const { startTime } = await client.workflowService.listScheduleMatchingTimes({
    namespace: client.options.namespace,
    scheduleId,
    startTime: msToTs(Date.now()),
    endTime: msToTs(Date.now() + YEAR_MS),
  });
  const times = startTime.map((time) => tsToDate(time).getTime());
  return Math.min(YEAR_MS, ...times.map((time, index) => time - (times[index - 1] ?? -Infinity)));
}
