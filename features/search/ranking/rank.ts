import type { Query } from './query';
import type { Candidate, Signals } from './signals';

export const MODES = ['text', 'semantic', 'hybrid'] as const;
export type SearchMode = (typeof MODES)[number];

type Weights = Partial<Signals>;

const SENTENCE: Weights = {
  ...{ text: 1, fileText: 1, phrase: 0.2, symbol: 0.4, wholeSymbol: 0.1, definition: 0.4 },
  ...{ fileName: 0.8, wholeFileName: 0.3, folder: 0.3, fileSymbols: 0.3, size: 0.2 },
  ...{ meaning: 0.8, fileMeaning: 0.6 },
};
const NAME: Weights = { ...SENTENCE, definition: 3, meaning: 0.2, fileMeaning: 0.1 };
const MEANING: Weights = { meaning: 1, fileMeaning: 0.5 };

/** Each further chunk of a file counts this much less, so that one file does not fill the list. */
const REPEAT = 0.7;

/** Best first, with scores from 0 to 1. */
export function rank(
  candidates: Candidate[],
  query: Query,
  mode: SearchMode,
): (Candidate & { score: number })[] {
  const all = mode === 'semantic' ? MEANING : query.isName ? NAME : SENTENCE;
  const weights = Object.entries(mode === 'text' ? { ...all, meaning: 0, fileMeaning: 0 } : all);
  const total = weights.reduce((sum, [, weight]) => sum + weight, 0);
  const scored = candidates.map((candidate) => {
    const sum = weights.reduce(
      (sum, [name, weight]) => sum + weight * candidate.signals[name as keyof Signals],
      0,
    );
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

function inOrder(one: Candidate & { score: number }, other: Candidate & { score: number }): number {
  const byPath = Number(one.file.path > other.file.path) - Number(one.file.path < other.file.path);
  return other.score - one.score || byPath || one.chunk.startLine - other.chunk.startLine;
}
