import { listName, servicePrice } from '../../project/claude-service';
import { knownPrice } from '../../project/models';
import type { RunnerContext } from '../../project/runners';
import { anthropic } from './anthropic';
import { type Pricing, usageOf } from './cost';
import { openai } from './openai';
import type { Provider } from './provider';

/** For the built-in agent: `runner` is `anthropic`, or the name of an endpoint. */
export function providerFor(runner: string, context: RunnerContext): Provider {
  const endpoint = context.settings.endpoints[runner];
  return endpoint ? openai(context, endpoint) : anthropic(context);
}

export function pricingFor(runner: string, model: string, { settings, variables }: RunnerContext): Pricing {
  const endpoint = settings.endpoints[runner];
  const prices = endpoint ? settings.prices : { [model]: servicePrice(model, settings.prices, variables) };
  return (tokens) => usageOf(model, tokens, { ...settings, prices }, endpoint);
}

/** If not, `pricingFor` guesses. */
export function hasKnownPrice(runner: string, model: string, { settings }: RunnerContext): boolean {
  const endpoint = settings.endpoints[runner];
  return (endpoint ? [model] : [model, listName(model)]).some((name) =>
    knownPrice(name, settings.prices, endpoint),
  );
}
