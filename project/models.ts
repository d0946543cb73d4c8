import type { Endpoint, Price } from './settings/types';

/** The runner that is Tenuto's own agent, on the Messages API. */
export const ANTHROPIC = 'anthropic';

const ALIASES = new Map([
  ['fable', 'claude-fable-5-2'],
  ['opus', 'claude-opus-5-6'],
  ['sonnet', 'claude-sonnet-5-6'],
  ['haiku', 'claude-haiku-5-5'],
]);

export interface ListPrice extends Price {
  /** Above this many input tokens, the whole request costs `times` as much. */
  surcharge?: { aboveTokens: number; times: number };
}

const FREE: ListPrice = { input: 0, output: 0 };
const DEAREST: ListPrice = { input: 8, output: 40, cacheRead: 0.2 };

const PRICES = new Map<string, ListPrice>([
  ['claude-fable-5-2', DEAREST],
  ['claude-opus-5-6', { input: 4, output: 20, cacheRead: 0.2 }],
  ['claude-sonnet-5-6', { input: 2, output: 10, cacheRead: 0.1 }],
  [
    'claude-haiku-5-5',
    { input: 0.1, output: 0.5, cacheRead: 0.01, surcharge: { aboveTokens: 100_000, times: 5 } },
  ],
]);

export function modelId(name: string): string {
  return ALIASES.get(name.toLowerCase()) ?? name;
}

export function isClaudeModel(name: string): boolean {
  return modelId(name).startsWith('claude-');
}

export function isAlias(name: string): boolean {
  return ALIASES.has(name.toLowerCase());
}

/** Absent if nobody has said. A service that takes no key has no account to bill. */
function knownPrice(
  model: string,
  overrides: Record<string, Price>,
  endpoint?: Endpoint,
): ListPrice | undefined {
  const override = Object.entries(overrides).find(([name]) => modelId(name) === modelId(model));
  const free = endpoint && !endpoint.keyVariable ? FREE : undefined;
  return override?.[1] ?? endpoint?.price ?? PRICES.get(modelId(model)) ?? free;
}

/** A model with no known price counts as the dearest, so that a budget still holds. */
export function priceOf(model: string, overrides: Record<string, Price>, endpoint?: Endpoint): ListPrice {
  return knownPrice(model, overrides, endpoint) ?? DEAREST;
}

/** What a person should know before a budget counts an endpoint's model at a guess. */
export function priceWarning(
  model: string,
  overrides: Record<string, Price>,
  endpoint: Endpoint,
): string | undefined {
  if (knownPrice(model, overrides, endpoint)) return undefined;
  return `${model} has no known price, so the budget counts $${DEAREST.input} in and $${DEAREST.output} out for a million tokens. Give its endpoint a \`price\` in the settings`;
}
