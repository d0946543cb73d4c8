import type { Price } from './settings';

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

/** A model with no known price counts as the dearest, so that a budget still holds. */
export function priceOf(model: string, overrides: Record<string, Price>): ListPrice {
  const override = Object.entries(overrides).find(([name]) => modelId(name) === modelId(model));
  return override?.[1] ?? PRICES.get(modelId(model)) ?? DEAREST;
}
