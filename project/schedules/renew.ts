import { randomUUID } from 'node:crypto';
import type { Client, ScheduleDescription } from '@temporalio/client';
import type { temporal } from '@temporalio/proto';
import { type Cron, parseCron } from '../../dsl/analysis/cron';
import type { CompiledFlow } from '../../dsl/compiled-flow';
import { lineOf, range } from './calendar';
import { clockChanges, HOUR_MS } from './clock-changes';
import { cronSpec, linesOf, originOf, ZONE_RULES } from './cron-spec';

/** The memo of a schedule's runs has its `Choices` under this key. A schedule of Tenuto 0.1 has none. */
export const CHOICES_KEY = 'tenuto:choices';

export interface Choices {
  /** The parameters that were given. The input also holds the defaults of secret ones, sealed. */
  params: string[];
}

/** So close to a clock change, the old times and the new could both run, or neither. */
const MARGIN_MS = 3 * HOUR_MS;

/** Tenuto 0.1 said that both days must fit. Such a schedule may count on it, so it stays so until it is added again. */
export function needsBothDays({ action }: ScheduleDescription): boolean {
  const cron = cronIn(action);
  if (!cron?.eitherDay || action.memo?.[CHOICES_KEY]) return false;
  return cron.days.length < 31 || cron.weekdays.length < 7;
}

/**
 * Corrects the times of a schedule that an earlier Tenuto stored, or that were spelt out by older rules for
 * its zone. Times that someone has set by other means are left alone. Says whether it changed them.
 */
export async function renewTimes(
  client: Client,
  description: ScheduleDescription,
  now = Date.now(),
): Promise<boolean> {
  const { scheduleId, action, spec, raw } = description;
  const written = cronIn(action);
  if (!written || spec.skip?.length) return false;
  const cron = action.memo?.[CHOICES_KEY] ? written : { ...written, eitherDay: false };
  const { timeZone, rules } = originOf(spec);
  const stored = raw.schedule?.spec?.structuredCalendar?.map(storedLine).join('\n');
  if (rules === undefined ? stored !== linesOf(cron)?.join('\n') : rules >= ZONE_RULES) return false;
  if (clockChanges(timeZone).some(({ at }) => Math.abs(at - now) < MARGIN_MS)) return false;
  const { cronExpressions: cronString, timezone: timezoneName } = cronSpec(cron, timeZone, now);
  if (cronString.join('\n') === stored) return false;
  // The SDK's `update` sends no conflict token, and so could undo a pause or an `add` made just now.
  await client.workflowService.updateSchedule({
    namespace: client.options.namespace,
    scheduleId,
    schedule: {
      ...raw.schedule,
      spec: { ...raw.schedule?.spec, structuredCalendar: [], cronString, timezoneName },
    },
    conflictToken: raw.conflictToken,
    requestId: randomUUID(),
  });
  return true;
}

function cronIn({ args }: ScheduleDescription['action']): Cron | undefined {
  const when = (args?.[0] as { plan?: CompiledFlow } | undefined)?.plan?.schedule?.when;
  const cron = when && 'cron' in when ? parseCron(when.cron) : undefined;
  return typeof cron === 'object' ? cron : undefined;
}

function storedLine(calendar: temporal.api.schedule.v1.IStructuredCalendarSpec): string | undefined {
  if (valuesIn(calendar.second).join() !== '0') return undefined;
  return lineOf({
    minutes: valuesIn(calendar.minute),
    hours: valuesIn(calendar.hour),
    days: valuesIn(calendar.dayOfMonth),
    months: valuesIn(calendar.month),
    weekdays: valuesIn(calendar.dayOfWeek),
    years: calendar.year?.length ? valuesIn(calendar.year) : undefined,
  });
}

function valuesIn(ranges: temporal.api.schedule.v1.IRange[] | null | undefined): number[] {
  const values = (ranges ?? []).flatMap(({ start, end, step }) =>
    range(start ?? 0, Math.max(start ?? 0, end ?? 0) + 1, step || 1),
  );
  return [...new Set(values)].sort((left, right) => left - right);
}
