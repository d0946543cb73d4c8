import type { Endpoint, Price } from './settings/types';

/** The runner that is Tenuto's own agent, on the Messages API. */
export const ANTHROPIC = 'anthropic';

export const ALIASES = new Map([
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
/** The dearest of the models in general use, which are Claude Fable 5 and Mythos 5. */
const DEAREST: ListPrice = { input: 10, output: 50, cacheRead: 1 };

/** The families that cost more still, each at the price of its dearest member. A gateway may add to their names. */
const PREMIUM: [RegExp, ListPrice][] = [
  [/\bo1-pro/, { input: 150, output: 600 }],
  [/\b(gpt-[\d.]+|o\d)-pro/, { input: 30, output: 180 }],
  [/\bgpt-4(-0\d+)?$/, { input: 30, output: 60 }],
  [/\bclaude-mythos-preview/, { input: 25, output: 125, cacheRead: 2.5 }],
  [/\bclaude-(3-opus|opus-4([-.][01]\b|[-@]2025|$))|\bo1(-2024|$)/, { input: 15, output: 75 }],
];

const PRICES = new Map<string, ListPrice>([
  ['claude-fable-5-2', { input: 8, output: 40, cacheRead: 0.2 }],
  ['claude-opus-5-6', { input: 4, output: 20, cacheRead: 0.2 }],
  ['claude-sonnet-5-6', { input: 2, output: 10, cacheRead: 0.1 }],
  [
    'claude-haiku-5-5',
    { input: 0.1, output: 0.5, cacheRead: 0.01, surcharge: { aboveTokens: 100_000, times: 5 } },
  ],
]);

/** Claude Code reads the ending `[1m]`, and does not send it. */
export function withoutContextMark(name: string): string {
  return name.replace(/\[1m\]$/i, '');
}

export function modelId(name: string): string {
  const bare = withoutContextMark(name);
  return ALIASES.get(bare.toLowerCase()) ?? bare;
}

export function isClaudeModel(name: string): boolean {
  return modelId(name).startsWith('claude-');
}

export function isAlias(name: string): boolean {
  return ALIASES.has(withoutContextMark(name).toLowerCase());
}

/** Absent if nobody has said. A service that takes no key has no account to bill. */
export function knownPrice(
  model: string,
  overrides: Record<string, Price>,
  endpoint?: Endpoint,
): ListPrice | undefined {
  const override = Object.entries(overrides).find(([name]) => modelId(name) === modelId(model));
  const free = endpoint && !endpoint.keyVariable ? FREE : undefined;
  return override?.[1] ?? endpoint?.price ?? PRICES.get(modelId(model)) ?? free;
}

/** A model with no known price counts as the dearest that it could be, so that a budget still holds. */
function guessedPrice(model: string): ListPrice {
  return PREMIUM.find(([family]) => family.test(model))?.[1] ?? DEAREST;
}

export function priceOf(model: string, overrides: Record<string, Price>, endpoint?: Endpoint): ListPrice {
  return knownPrice(model, overrides, endpoint) ?? guessedPrice(model);
}

/** What a person should know before a budget counts an endpoint's model at a guess. */
export function priceWarning(
  model: string,
  overrides: Record<string, Price>,
  endpoint: Endpoint,
): string | undefined {
  if (knownPrice(model, overrides, endpoint)) return undefined;
  const { input, output } = guessedPrice(model);
  return `${model} has no known price, so the budget counts $${input} in and $${output} out for a million tokens. Give its endpoint a \`price\` in the settings`;
}
