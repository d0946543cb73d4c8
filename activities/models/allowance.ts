import type Anthropic from '@anthropic-ai/sdk';
import { addUsage, type Need, type Usage } from '../../protocol/usage';
import type { Spool } from '../../storage/spool';
import type { TurnTab } from '../daily-budget/tab';
import type { Pricing } from './cost';
import type { Completion } from './provider';
import { readTally, writeTally } from './tally';
import { tokensIn } from './tokens';

/** No request is made with less room for its reply. */
const LEAST_OUTPUT_TOKENS = 1024;
const USUAL_OUTPUT_TOKENS = 4096;
/** Dense text, such as a lock file, has twice the usual number of tokens. */
const DENSITY = 2;
/** For what the service's own web tools add to a request, once an agent is known to use them. */
const WEB_TOKENS = 50_000;
const ROUNDING_USD = 1e-8;

/** A request was not made, because its turn may not spend enough. */
export class Shortfall extends Error {
  constructor(
    readonly need: Need,
    readonly model: string,
  ) {
    super('the request does not fit the budget');
  }
}

/** What one turn may spend, and what all of its attempts have spent. */
export class Allowance {
  spent: Usage;

  constructor(
    private readonly part: Spool,
    private readonly usd: number,
    /** Absent outside a run. */
    private readonly tab?: TurnTab,
  ) {
    this.spent = readTally(part);
  }

  get leftUsd(): number {
    return this.usd - this.spent.costUsd;
  }

  /** What the request under way counts as, should this worker die. */
  pending(usage: Usage): void {
    writeTally(this.part, addUsage(this.spent, usage));
  }

  charge(usage: Usage, model: string, isGuess: boolean): void {
    this.spent = addUsage(this.spent, usage);
    writeTally(this.part, this.spent);
    this.tab?.logRequest(this.part, this.spent, model, isGuess);
  }

  /** Makes a request that costs up to `usd`, if the daily budget lets it. If not, it throws a `Shortfall`. */
  async admitted<T>(
    usd: number,
    { need, model }: Pick<Shortfall, 'need' | 'model'>,
    request: () => Promise<T>,
  ): Promise<T> {
    if (!this.tab) return request();
    const hold = await this.tab.admit(usd);
    if (!hold) throw new Shortfall(this.tab.unmet(need), model);
    return request().finally(hold.release);
  }
}

/** The most that a request can cost: none of its input is cached, and it makes every search that it may. */
export class WorstCase {
  private readonly inputUsd: number;
  private readonly usdPerToken: number;

  constructor(
    pricing: Pricing,
    { tools, messages }: Pick<Completion, 'tools' | 'messages'>,
    inputTokens: number,
  ) {
    const input = {
      input: 0,
      cacheRead: 0,
      cacheWrite: inputTokens + (messages.some(usesWeb) ? WEB_TOKENS : 0),
      webSearches: tools.reduce((sum, tool) => sum + searchesOf(tool), 0),
    };
    this.inputUsd = pricing({ ...input, output: 0 }).costUsd;
    this.usdPerToken = (pricing({ ...input, output: 1e6 }).costUsd - this.inputUsd) / 1e6;
  }

  /** The longest reply that `usd` pays for. Absent if that is too short to be of use. */
  outputTokensFor(usd: number): number | undefined {
    const restUsd = usd - this.inputUsd + ROUNDING_USD;
    const tokens = Math.floor(restUsd / this.usdPerToken);
    return restUsd > 0 && tokens >= LEAST_OUTPUT_TOKENS ? tokens : undefined;
  }

  usdFor(outputTokens: number): number {
    return this.inputUsd + outputTokens * this.usdPerToken;
  }

  need(outputTokens = 0): Need {
    return {
      inputUsd: this.inputUsd,
      outputUsd: Math.max(outputTokens, USUAL_OUTPUT_TOKENS) * this.usdPerToken,
      leastOutputUsd: LEAST_OUTPUT_TOKENS * this.usdPerToken,
    };
  }
}

/** `counted` is the service's count up to the last reply. Only what follows that has to be guessed. */
export function mostInputTokens(
  { system, tools, messages }: Pick<Completion, 'system' | 'tools' | 'messages'>,
  counted?: number,
): number {
  if (!counted) return DENSITY * tokensIn([system, tools, messages]);
  return counted + DENSITY * tokensIn(messages.slice(messages.findLastIndex(isReply) + 1));
}

function isReply({ role }: Anthropic.MessageParam): boolean {
  return role === 'assistant';
}

function usesWeb({ content }: Anthropic.MessageParam): boolean {
  return typeof content !== 'string' && content.some(({ type }) => type === 'server_tool_use');
}

function searchesOf(tool: Anthropic.ToolUnion): number {
  return tool.type?.startsWith('web_search') && 'max_uses' in tool ? (tool.max_uses ?? 0) : 0;
}
