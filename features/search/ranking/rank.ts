import type { Query } from './query';
import type { Candidate, Signals } from './signals';

export const MODES = ['text', 'semantic', 'hybrid'] as const;
export type SearchMode = (typeof MODES)[number];

/** For a query that is a sentence, for one that is a name, and for the mode `semantic`. docs/search.md says how they were tuned. */
const WEIGHTS: Record<keyof Signals, [sentence: number, name: number, semantic: number]> = {
  text: [0.9, 0.8, 0],
  phrase: [0.3, 0.5, 0],
  literal: [8, 6, 0],
  symbol: [0.3, 0.3, 0],
  wholeSymbol: [0.5, 0.3, 0],
  definition: [0.8, 5, 0],
  fileText: [1, 0.3, 0],
  bestChunks: [0.3, 0, 0],
  opening: [0.7, 0.7, 0],
  fileSymbols: [0.7, 0.5, 0],
  filePhrase: [0.7, 0, 0],
  fileName: [1.7, 1.5, 0],
  wholeFileName: [2, 2.4, 0],
  path: [1.4, 0.3, 0],
  wholeFolder: [1, 0.7, 0],
  size: [1.1, 1.3, 0],
  fame: [0.9, 1.5, 0],
  shallow: [2.4, 1, 0],
  meaning: [2, 0.3, 2],
  fileMeaning: [2, 0.3, 1],
};

/** Each further chunk of a file counts less by this factor, so that one file does not fill the list. */
const REPEAT = 0.6;

type Scored = Candidate & { score: number };

/** Best first, with scores from 0 to 1. */
export function rank(candidates: Candidate[], query: Query, mode: SearchMode): Scored[] {
  const column = mode === 'semantic' ? 2 : query.isName ? 1 : 0;
  const weights = Object.entries(WEIGHTS).map(([name, row]) => ({
    name: name as keyof Signals,
    weight: row[column],
  }));
  const total = weights.reduce((sum, { weight }) => sum + weight, 0);
  const scored = candidates.map((candidate) => {
    const sum = weights.reduce((sum, { name, weight }) => sum + weight * candidate.signals[name], 0);
    return { ...candidate, score: (sum / total) * candidate.worth };
  });
  const seen = new Map<string, number>();
  for (const one of scored.sort(inOrder)) {
    const earlier = seen.get(one.file.path) ?? 0;
    seen.set(one.file.path, earlier + 1);
    one.score *= REPEAT ** Math.sqrt(earlier);
  }
  return scored.filter(({ score }) => score > 0).sort(inOrder);
}

function inOrder(one: Scored, other: Scored): number {
  const byPath = Number(one.file.path > other.file.path) - Number(one.file.path < other.file.path);
  return other.score - one.score || byPath || one.chunk.startLine - other.chunk.startLine;
}
