export interface Usage {
  /** Cached tokens included. */
  inputTokens: number;
  outputTokens: number;
  costUsd: number;
}

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, costUsd: 0 };

/** What an agent must hold for its next request. */
export interface Need {
  /** The most that it can cost before its reply. */
  inputUsd: number;
  /** A reply of the length that is expected. */
  outputUsd: number;
  /** The shortest reply that is worth a request. */
  leastOutputUsd: number;
  /** The daily budget has turned the request away. */
  isOverDailyBudget?: true;
}

export function wantedUsd(need?: Need): number {
  return need ? need.inputUsd + need.outputUsd : 0;
}

export function addUsage(left: Usage, right: Usage, times = 1): Usage {
  return {
    inputTokens: left.inputTokens + right.inputTokens * times,
    outputTokens: left.outputTokens + right.outputTokens * times,
    // Rounded, so that a sum of prices reads as one.
    costUsd: Math.round((left.costUsd + right.costUsd * times) * 1e9) / 1e9,
  };
}

export function subtractUsage(left: Usage, right: Usage): Usage {
  return addUsage(left, right, -1);
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}
