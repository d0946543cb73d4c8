import type { Chunk } from '../syntax/chunks';
import type { SymbolKind } from '../syntax/definitions';
import { partsOf, termOf, wholeTermOf, wordsOf } from '../terms';
import type { Query } from './query';

// How well the name of a file or a definition fits a query.

const DEFINITION_WORTH: Partial<Record<SymbolKind, number>> = {
  class: 1,
  interface: 1,
  type: 0.95,
  function: 0.9,
  macro: 0.85,
  method: 0.75,
  module: 0.7,
  variable: 0.7,
  impl: 0.4,
  declaration: 0.4,
};

interface SymbolMatch {
  name?: string;
  symbol: number;
  wholeSymbol: number;
  definition: number;
}

export interface Overlap {
  /** The share of the query that is in the name, with rare words counting more. */
  ofQuery: number;
  /** The share of the name that is in the query. */
  ofName: number;
  /** How well the name has each concept. */
  likenesses: number[];
}

export function overlap({ concepts }: Query, name: string): Overlap {
  const likenesses = concepts.map(() => 0);
  let [matched, parts] = [0, 0];
  for (const word of wordsOf(name)) {
    const { whole, terms } = termsOfWord(word);
    for (const term of terms) {
      let most = 0;
      concepts.forEach((concept, at) => {
        const likeness = Math.max(concept.likenessInName(term), concept.forms.get(whole) ?? 0);
        likenesses[at] = Math.max(likenesses[at] ?? 0, likeness);
        most = Math.max(most, likeness);
      });
      matched += most;
      parts++;
    }
  }
  const rarities = concepts.map(({ rarity }) => rarity);
  return { ofQuery: weightedMean(likenesses, rarities), ofName: matched / (parts || 1), likenesses };
}

export function weightedMean(values: number[], weights: number[]): number {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.reduce((sum, weight, at) => sum + weight * (values[at] ?? 0), 0) / (total || 1);
}

const cache = new Map<string, { whole: string; terms: string[] }>();

function termsOfWord(word: string): { whole: string; terms: string[] } {
  if (cache.size > 100_000) cache.clear();
  const known = cache.get(word) ?? { whole: wholeTermOf(word) ?? '', terms: partsOf(word).map(termOf) };
  cache.set(word, known);
  return known;
}

/** For the definition that fits the query best. */
export function symbolSignals(defines: Chunk['defines'], query: Query): SymbolMatch {
  let best: SymbolMatch = { symbol: 0, wholeSymbol: 0, definition: 0 };
  for (const [name, kind] of defines) {
    const worth = DEFINITION_WORTH[kind] ?? 0.5;
    const { ofQuery, ofName } = overlap(query, kind === 'heading' ? name : ownName(name));
    const definition = worth * Math.max(0, ...query.names.map((wanted) => sameness(wanted, name)));
    if (definition + ofQuery * worth > best.definition + best.symbol)
      best = { name, symbol: ofQuery * worth, wholeSymbol: ofName * worth, definition };
  }
  return best;
}

/** Whether a definition is that of the wanted name. Another case, or another class, is a lesser match. */
function sameness(wanted: string, defined: string): number {
  const [one, other] = [ownName(wanted), ownName(defined)];
  const loose = (name: string): string => name.replaceAll('_', '').toLowerCase();
  if (loose(one) !== loose(other)) return 0;
  const isSameOwner = wanted === one || `.${wanted}`.endsWith(`.${defined}`) || defined.endsWith(wanted);
  return (one === other ? 1 : 0.55) * (isSameOwner ? 1 : 0.7);
}

export function ownName(qualified: string): string {
  return qualified.slice(qualified.lastIndexOf('.') + 1);
}
