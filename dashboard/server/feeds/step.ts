import { setTimeout as sleep } from 'node:timers/promises';
import type { Tenuto } from '../../../index';
import type { StepUpdate } from '../../shapes';

const POLL_MS = 200;

/** Reads only the step's spool. The page learns from the run's feed that it has ended, and asks once more. */
export async function* stepUpdates(
  tenuto: Tenuto,
  run: string,
  step: string,
  last?: number,
): AsyncGenerator<StepUpdate | undefined> {
  const transcript = await (await tenuto.find(run)).transcript(step);
  yield transcript.changes(last);
  while (transcript.isLive) {
    await sleep(POLL_MS);
    const parts = transcript.changes(last);
    yield parts.length > 0 ? parts : undefined;
  }
}
