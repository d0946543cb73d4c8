import { modelsFor } from '../../project/program-models';
import type { Persona } from '../../protocol/step';
import { oneLine } from '../../protocol/text';
import type { Workplace } from '../context';
import { type Hold, holdKey, holdOn, placeHold, retryAt } from '../models/holds';
import type { Outcome } from './launch';

/** The least wait after a refusal, and after a limit that names no time. Each doubles, up to a multiple. */
const FIRST_WAIT_MS = 1000;
const UNSTATED_LIMIT_MS = 30_000;
const LONGEST_BACKOFF = 60;

/** The first model that no limit holds. If there is none, the step waits for the one that is free soonest. */
export function freeModel(place: Workplace, persona: Persona): string | undefined {
  let soonest: Hold = { until: Infinity, reason: '' };
  for (const model of modelsFor(persona, place.settings)) {
    const hold = holdOn(holdKey(persona.runner, model));
    if (!hold) return model;
    if (hold.until < soonest.until) soonest = hold;
  }
  throw retryAt(place, soonest);
}

/** A limit holds every call to the model. Any other passing trouble holds up only this step. */
export function backOff(
  place: Workplace,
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
  if (outcome.how === 'temporary') throw retryAt(place, { until, reason });
  placeHold(holdKey(runner, model), `rate limit on ${reason}`, until - Date.now());
}
