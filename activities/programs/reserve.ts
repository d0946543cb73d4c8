import type { Settings } from '../../project/settings/schema';
import type { Need } from '../../protocol/usage';
import { usageOf } from '../models/cost';
import type { Session } from './session';

// A program's requests cannot be clipped. So part of its slice is kept back, for the request that passes the rest.

const LARGE_REQUEST = { input: 0, cacheRead: 0, cacheWrite: 30_000, output: 16_000 };
/** So that fifty programs with a dear model can still share the default budget. */
const LEAST_RESERVE_USD = 0.2;
const LEAST_WORK_USD = 0.0001;

export function programNeed(model: string, session: Session | undefined, settings: Settings): Need {
  const largeUsd = usageOf(model, LARGE_REQUEST, settings).costUsd;
  const inputUsd = Math.max(Math.min(largeUsd, LEAST_RESERVE_USD), session?.dearestUsd ?? 0);
  const outputUsd = Math.max(largeUsd - inputUsd, inputUsd / 4, LEAST_WORK_USD);
  return { inputUsd, outputUsd, leastOutputUsd: LEAST_WORK_USD };
}

/** Splits a slice into what the program may work with, and what is kept back. */
export function divide(
  usd: number,
  { inputUsd, outputUsd }: Need,
): { remainingUsd: number; reserveUsd: number } {
  const reserveUsd = Math.max(inputUsd, Math.min(inputUsd + outputUsd, usd / 3));
  return { remainingUsd: Number((usd - reserveUsd).toFixed(6)), reserveUsd };
}
