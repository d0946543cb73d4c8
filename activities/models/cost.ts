import { priceOf } from '../../project/models';
import type { Settings } from '../../project/settings/schema';
import type { Endpoint } from '../../project/settings/types';
import type { Usage } from '../../protocol/usage';
import type { Tokens } from './tokens';

const CACHE_WRITE_FACTOR = 1.25;
const WEB_SEARCH_USD = 0.01;

/** Prices tokens for one model. */
export type Pricing = (tokens: Tokens) => Usage;

export function usageOf(model: string, tokens: Tokens, { prices }: Settings, endpoint?: Endpoint): Usage {
  const price = priceOf(model, prices, endpoint);
  const inputTokens = tokens.input + tokens.cacheRead + tokens.cacheWrite;
  const perMillion =
    (tokens.input + tokens.cacheWrite * CACHE_WRITE_FACTOR) * price.input +
    tokens.cacheRead * (price.cacheRead ?? price.input) +
    tokens.output * price.output;
  const times = price.surcharge && inputTokens > price.surcharge.aboveTokens ? price.surcharge.times : 1;
  const costUsd = (perMillion * times) / 1e6 + (tokens.webSearches ?? 0) * WEB_SEARCH_USD;
  return { inputTokens, outputTokens: tokens.output, costUsd };
}
