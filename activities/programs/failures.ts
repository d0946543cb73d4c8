import { isOutOfMoney } from '../models/out-of-money';
import { classifyStatus, type FailureKind } from '../models/provider';

/** An error as a program reports it. The text of a reply is never one. */
export interface Failure {
  message: string;
  /** The model service's HTTP status. */
  status?: number;
  /** When a limit ends, in milliseconds since the epoch. */
  resetsAt?: number;
}

/** `lost`: the program no longer has the session that it was asked to resume. */
export type ProgramFailureKind = FailureKind | 'lost';

/** Most programs pass on only a service's words. The first match decides. */
const WORDINGS: [ProgramFailureKind, RegExp][] = [
  [
    'lost',
    /no (conversation|rollout|saved session|previous sessions) found|session not found|invalid session identifier/i,
  ],
  [
    'limited',
    /rate.?limit|usage.limit|hit your .*limit|too many requests|quota|resource.(has been )?exhausted/i,
  ],
  ['fatal', /not logged in|\/login|auth (method|type)|unauthori[sz]ed|authenticat|api.?key|model not found/i],
  ['temporary', /overloaded|high demand|unavailable|timed? ?out|connect|fetch failed|stream (closed|ended)/i],
];

const STATUS = /(?:status|API Error):? ([45]\d\d)\b/i;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const AMOUNT = /(\d+(?:\.\d+)?) ?(ms|[smhd])[a-z]*[ ,]*/gi;
const DELAY = new RegExp(`(?:again|retry|resets?) (?:in|after) ((?:${AMOUNT.source})+)`, 'i');
const CLOCK = /again at (?:(\w+ \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)/i;
const UTC_STAMP = /reset at (?:(\d{4})-)?(\d\d-\d\d) (\d\d:\d\d:\d\d) UTC/i;

export function classifyFailure(failure: Failure): ProgramFailureKind {
  const { message, status = Number(STATUS.exec(message)?.[1]) } = failure;
  if (isOutOfMoney(message, limitResetTime(failure) !== undefined)) return 'fatal';
  const worded = WORDINGS.find(([, wording]) => wording.test(message))?.[0];
  if (!status) return worded ?? 'invalid';
  // Some services refuse a wrong key with 400.
  return status === 400 && worded === 'fatal' ? 'fatal' : classifyStatus(status);
}

/** When a limit ends, if its notice names a time that is still to come. */
export function limitResetTime({ message, resetsAt }: Failure, now = new Date()): number | undefined {
  const time = resetsAt ?? afterDelay(message, now) ?? onTheClock(message, now) ?? inUtc(message, now);
  return time !== undefined && time > now.getTime() ? time : undefined;
}

function afterDelay(message: string, now: Date): number | undefined {
  const amounts = DELAY.exec(message)?.[1]?.matchAll(AMOUNT);
  if (!amounts) return undefined;
  return [...amounts].reduce(
    (time, [, amount, unit = '']) => time + Math.ceil(Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0)),
    now.getTime(),
  );
}

/** Local time, with the seconds cut off, so the limit may last to the end of that minute. */
function onTheClock(message: string, now: Date): number | undefined {
  const [, day, year, time] = CLOCK.exec(message) ?? [];
  return time ? Date.parse(`${day ? `${day}${year}` : now.toDateString()} ${time}`) + 60_000 : undefined;
}

function inUtc(message: string, now: Date): number | undefined {
  const [, year = now.getUTCFullYear(), day, time] = UTC_STAMP.exec(message) ?? [];
  return time ? Date.parse(`${year}-${day}T${time}Z`) : undefined;
}
