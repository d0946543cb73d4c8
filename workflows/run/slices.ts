import { type Need, type Usage, wantedUsd } from '../../protocol/usage';

// How much of the budget an agent is lent. A request under way cannot be called back, so much is kept for others.

/** An agent reports to its run at least this often. */
const MAX_SHARE_USD = 0.5;
/** Enough for the longest reply of a dear model. */
const MAX_HEADROOM_USD = 3;
/** Kept back for each agent, before any gets headroom. */
const USUAL_NEED_USD = 0.25;
/** Even a model that costs nothing is lent something, since a limit of zero is a recall. */
const LEAST_SLICE_USD = 1e-6;

export interface Supply {
  /** Not spent, as far as the run has heard. */
  leftUsd: number;
  unlentUsd: number;
  /** By the next requests of all that wait. */
  wantedUsd: number;
  agents: number;
  waiting: number;
}

export interface Slice {
  usd: number;
  /** The part that the agent expects to spend. The rest only backs the worst case of each request. */
  shareUsd: number;
}

export function sliceFor(need: Need, supply: Supply, agent: { isProgram: boolean; usage: Usage }): Slice {
  const { leftUsd, agents, waiting } = supply;
  const spareUsd = Math.max(0, supply.unlentUsd - supply.wantedUsd);
  // Agents that come one by one each leave most of it. Those that come together share two thirds.
  const evenUsd = spareUsd / (2 * agents - (waiting - 1) / 2);
  const leastUsd = Math.max(wantedUsd(need), LEAST_SLICE_USD);
  if (agent.isProgram) {
    // A program must be stopped to get more, so one that comes back gets as much again as it has spent.
    const againUsd = Math.min(agent.usage.costUsd, spareUsd / Math.min(agents, waiting + 1));
    const usd = leastUsd + Math.max(evenUsd, againUsd);
    return { usd, shareUsd: usd };
  }
  const shareUsd = Math.min(MAX_SHARE_USD, evenUsd);
  const surplusUsd = Math.max(0, spareUsd - leftUsd / 2 - agents * USUAL_NEED_USD);
  return { usd: leastUsd + shareUsd + Math.min(MAX_HEADROOM_USD, surplusUsd / (agents + 3)), shareUsd };
}

/** The most that may be lent out of `usd`. If the request does not fit, only its reply is cut down to that. */
export function clipped(need: Need, usd: number): number {
  if (usd >= wantedUsd(need)) return usd;
  return need.inputUsd + Math.max(need.leastOutputUsd, Math.min(usd, need.outputUsd));
}
