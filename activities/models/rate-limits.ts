import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, Context } from '@temporalio/activity';
import { modelId } from '../../project/models';
import { type ActivityContext, detachSignal } from '../context';

const WAITING = 'Waiting';
const MAX_BACKOFF_MS = 60_000;
const LONGEST_OWN_WAIT_MS = 3_600_000;

export interface RateLimitHold {
  until: number;
  reason: string;
}

/** One rate limit holds all of this worker's calls to that model, so they do not each run into it. */
const holds = new Map<string, RateLimitHold>();

export function holdKey(runner: string, model = 'default'): string {
  return `${runner}/${modelId(model)}`;
}

export function placeHold(key: string, reason: string, ms = backoffMs()): RateLimitHold {
  const hold = { until: Math.max(Date.now() + ms, holdOn(key)?.until ?? 0), reason };
  holds.set(key, hold);
  return hold;
}

export function holdOn(key: string): RateLimitHold | undefined {
  const hold = holds.get(key);
  return hold && hold.until > Date.now() ? hold : undefined;
}

export function backoffMs(tries = Context.current().info.attempt): number {
  return Math.min(MAX_BACKOFF_MS, 1000 * 2 ** (tries - 1));
}

/** The failure that has Temporal try again at that time. Until then, `status` shows why. */
export function retryAt(activity: ActivityContext, { until, reason }: RateLimitHold): ApplicationFailure {
  const message = activity.mask(reason);
  activity.step.report({ action: message, retryAt: new Date(until).toISOString() });
  return ApplicationFailure.create({
    message,
    type: WAITING,
    nextRetryDelay: Math.max(1, until - Date.now()),
  });
}

/** Whether it came from `retryAt`. */
export function isWait(error: unknown): boolean {
  return error instanceof ApplicationFailure && error.type === WAITING;
}

/** Spends the wait of a failure from `retryAt` in this attempt, while that is wanted. Gives the failure with the rest. */
export async function waitedOut(error: unknown): Promise<unknown> {
  if (!(error instanceof ApplicationFailure && isWait(error))) return error;
  const delayMs = Number(error.nextRetryDelay);
  const until = Date.now() + delayMs;
  await sleep(Math.min(delayMs, LONGEST_OWN_WAIT_MS), undefined, { signal: detachSignal() }).catch(
    () => undefined,
  );
  const nextRetryDelay = Math.max(1, until - Date.now());
  return ApplicationFailure.create({ message: error.message, type: WAITING, nextRetryDelay });
}
