import type { RunHandle } from '../../index';

/** The budget pays for this many requests. */
const PAID_FOR = 5;
/** The model gives up after this many, so that a runner which is not stopped fails the test and does not hang it. */
const ENDLESS = 20;

/** A runner whose model never has enough. Its stand-in calls `wantsMore` for each request, and ends the work on false. */
export interface Spender {
  requestUsd: number;
  start(budgetUsd: number, wantsMore: () => boolean): Promise<RunHandle>;
}

/** How many requests the stand-in itself saw beyond those that the budget paid for. */
export async function requestsOverBudget({ requestUsd, start }: Spender): Promise<number> {
  let requests = 0;
  const handle = await start(PAID_FOR * requestUsd, () => ++requests < ENDLESS);
  const question = await handle.nextQuestion();
  if (question) await handle.cancel();
  expect([question?.name, requests > 1]).toEqual(['budget', true]);
  return requests - PAID_FOR;
}
