import { modelsFor } from '../../project/model-choice';
import type { AgentSpec } from '../../protocol/step';
import { oneLine } from '../../protocol/text';
import type { ActivityContext } from '../context';
import { holdKey, holdOn, placeHold, type RateLimitHold, retryAt } from '../models/rate-limits';
import type { Outcome } from './launch';

/** The least wait after a refusal, and after a limit that names no time. Each doubles, up to a multiple. */
const FIRST_WAIT_MS = 1000;
const UNSTATED_LIMIT_MS = 30_000;
const LONGEST_BACKOFF = 60;

/** The first model that no limit holds. If there is none, the step waits for the one that is free soonest. */
export function firstAvailableModel(activity: ActivityContext, agent: AgentSpec): string | undefined {
  let soonest: RateLimitHold = { until: Infinity, reason: '' };
  for (const model of modelsFor(agent, activity.settings)) {
    const hold = holdOn(holdKey(agent.runner, model));
    if (!hold) return model;
    if (hold.until < soonest.until) soonest = hold;
  }
  throw retryAt(activity, soonest);
}

/** A limit holds every call to the model. Any other temporary failure holds up only this step. */
export function backOff(
  activity: ActivityContext,
  runner: string,
  model: string | undefined,
  outcome: Outcome,
  times: number,
): void {
  if (outcome.how !== 'limited' && outcome.how !== 'temporary') return;
  const firstWaitMs = outcome.how === 'limited' && !outcome.until ? UNSTATED_LIMIT_MS : FIRST_WAIT_MS;
  const until = Math.max(
    outcome.until ?? 0,
    outcome.at + firstWaitMs * Math.min(2 ** (times - 1), LONGEST_BACKOFF),
  );
  if (until <= Date.now()) return;
  const reason = oneLine(`${runner}: ${outcome.reason}`, 300);
  if (outcome.how === 'temporary') throw retryAt(activity, { until, reason });
  placeHold(holdKey(runner, model), `rate limit on ${reason}`, until - Date.now());
}
