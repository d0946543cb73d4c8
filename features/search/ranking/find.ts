import type { IndexedFile, Watching } from '../store/folder';
import type { OpenIndex } from '../store/open-index';
import {
  byClosestChunk,
  byDefinition,
  byLiteral,
  byMeaning,
  byPath,
  byText,
  famesOf,
  type Meaning,
  weighConcepts,
} from './candidates';
import type { Query } from './query';
import { rank, type SearchMode } from './rank';
import { type Candidate, candidatesIn } from './signals';

/** How many files each way of looking brings to the second stage. */
const FILES = { text: 30, literal: 5, definition: 8, path: 8, meaning: 10 };

export interface SearchHit {
  /** From the folder that was searched. */
  path: string;
  /** Lines count from 1, and both ends are included. */
  startLine: number;
  endLine: number;
  /** From 0 to 1. It compares only the hits of one search. */
  score: number;
  /** The function, class or heading that the lines belong to. */
  symbol: string | null;
  text: string;
}

export interface Request extends Watching {
  query: Query;
  mode: SearchMode;
  limit: number;
  /** Absent in the mode `text`. */
  meaning?: Meaning;
}

export async function find(index: OpenIndex, files: IndexedFile[], request: Request): Promise<SearchHit[]> {
  const ranked = rank(await candidatesFor(index, files, request), request.query, request.mode);
  const texts = new Map<string, string[] | undefined>();
  const hits: SearchHit[] = [];
  for (const { file, chunk, symbol = null, score } of ranked) {
    if (hits.length === request.limit) break;
    const { path } = file;
    // The index holds no source. A file that has just changed no longer fits its chunks.
    if (!texts.has(path)) texts.set(path, index.folder.read(file)?.text.split('\n'));
    const { startLine, endLine } = chunk;
    const text = texts
      .get(path)
      ?.slice(startLine - 1, endLine)
      .join('\n');
    if (text) hits.push({ path, startLine, endLine, score: Number(score.toPrecision(4)), symbol, text });
  }
  return hits;
}

export async function candidatesFor(
  index: OpenIndex,
  files: IndexedFile[],
  request: Request,
): Promise<Candidate[]> {
  const { query, mode, limit, meaning, signal } = request;
  const { db } = index.store;
  weighConcepts(db, query);
  const found =
    mode === 'semantic' && meaning
      ? byClosestChunk(files, query, meaning, Math.max(FILES.text, limit))
      : [
          ...byWords(index, files, query, limit),
          ...(meaning ? byMeaning(files, query, meaning, FILES.meaning) : []),
        ];
  const picked = [...new Set(found)];
  await index.parses.ensure(picked, { signal });
  const fames = famesOf(db, picked);
  const parsed = picked.flatMap((file, at) => {
    const parse = index.parses.get(file.content);
    return parse ? { file, parse, fame: fames[at] ?? 0 } : [];
  });
  return candidatesIn(parsed, query, meaning);
}

export function byWords({ folder }: OpenIndex, files: IndexedFile[], query: Query, limit = 0): IndexedFile[] {
  return [
    ...byText(folder.store.db, files, query, Math.max(FILES.text, limit)),
    ...byLiteral(folder.store.db, files, query, FILES.literal),
    ...byDefinition(folder.store.db, files, query, FILES.definition),
    ...byPath(files, query, FILES.path),
  ];
}
