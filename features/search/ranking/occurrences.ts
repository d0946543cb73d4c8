import type { Parse } from '../store/parses';
import type { Concept, Query } from './query';

/** Two words this near to each other, in characters of terms, are taken for a phrase. */
const NEAR = 24;
const SURE_LITERAL_TERMS = 6;

/** How often each concept of a query occurs in a piece of text. */
export interface Occurrences {
  counts: number[];
  /** The indexes of the concepts that stand near the one before them in the query. */
  phrases: Set<number>;
  length: number;
}

/** For each chunk that has any, by its index. */
export function occurrencesIn({ chunks, terms }: Parse, concepts: Concept[]): Map<number, Occurrences> {
  const found = new Map<number, Occurrences>();
  let before: number[] = [];
  concepts.forEach((concept, index) => {
    const places = placesOf(concept, terms);
    let [chunk, near] = [0, 0];
    for (const [place, likeness] of places) {
      while ((chunks[chunk]?.termsEnd ?? Infinity) <= place + 1) chunk++;
      const length = (chunks[chunk]?.termsEnd ?? 0) - (chunks[chunk - 1]?.termsEnd ?? 0);
      const inChunk = found.get(chunk) ?? { counts: concepts.map(() => 0), phrases: new Set(), length };
      found.set(chunk, inChunk);
      inChunk.counts[index] = (inChunk.counts[index] ?? 0) + likeness;
      while ((before[near] ?? Infinity) < place - NEAR) near++;
      if ((before[near] ?? Infinity) <= place + NEAR) inChunk.phrases.add(index);
    }
    before = places.map(([place]) => place);
  });
  return found;
}

function placesOf(concept: Concept, terms: string): [place: number, likeness: number][] {
  const places: [number, number][] = [];
  // Most forms start alike, so one pass finds them all.
  const starts = new Set([...concept.forms.keys()].map((form) => ` ${form} `.slice(0, 5)));
  for (const start of starts) {
    for (let at = terms.indexOf(start); at >= 0; at = terms.indexOf(start, at + 1)) {
      const likeness = concept.likeness(terms.slice(at + 1, terms.indexOf(' ', at + 1)));
      if (likeness > 0) places.push([at, likeness]);
    }
  }
  return starts.size > 1 ? places.sort(([one], [other]) => one - other) : places;
}

/** Above 0 if the chunk has the query's terms in a row. The more there are, the less that is chance. */
export function literalIn({ chunks, terms }: Parse, index: number, { literal }: Query): number {
  const inChunk = terms.slice((chunks[index - 1]?.termsEnd ?? 1) - 1, chunks[index]?.termsEnd);
  if (!literal || !inChunk.includes(literal)) return 0;
  return Math.min(1, literal.trim().split(' ').length / SURE_LITERAL_TERMS) ** 2;
}

/** A concept that occurs `half` times earns half of its rarity. */
export function bm25(counts: number[], rarities: number[], half: number): number {
  return counts.reduce((sum, count, at) => sum + ((rarities[at] ?? 0) * count) / (count + half), 0);
}
