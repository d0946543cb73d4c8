import { similarity } from '../embeddings/vectors';
import type { IndexedFile } from '../store/folder';
import type { Parse } from '../store/parses';
import type { Chunk } from '../syntax/chunks';
import type { Meaning } from './candidates';
import { type FileSignals, fileSignals, type ParsedFile } from './file-signals';
import { symbolSignals } from './names';
import { bm25, literalIn, occurrencesIn } from './occurrences';
import { worthOf } from './paths';
import type { Query } from './query';

const USUAL_CHUNK_CHARS = 500;
/** These have no scale of their own, so each is divided by the best of the search. */
const RELATIVE = [
  'text',
  'fileText',
  'bestChunks',
  'opening',
  'fileSymbols',
  'meaning',
  'fileMeaning',
] as const;
/** These count only as far as the file fits the query, so a large file that barely does stays down. */
const OF_ANY_QUERY = ['size', 'fame', 'shallow'] as const;

/** What speaks for a chunk. Each is from 0 to 1. */
export interface Signals extends FileSignals {
  /** BM25. */
  text: number;
  /** The `text` of the file's three best chunks. */
  bestChunks: number;
  /** The query's words stand near each other. */
  phrase: number;
  /** It has the query word for word. */
  literal: number;
  /** How much of the query is in a name that it defines, and how much of that name is in the query. */
  symbol: number;
  wholeSymbol: number;
  /** It defines a name that the query has. */
  definition: number;
  /** The cosine to its vector, and to the mean of its file's. */
  meaning: number;
  fileMeaning: number;
}

export interface Candidate {
  file: IndexedFile;
  chunk: Chunk;
  symbol?: string;
  signals: Signals;
  /** What kind of file it is in, as a factor. */
  worth: number;
}

/** The chunks of these files that have a word of the query. With `meaning`, all their chunks. */
export function candidatesIn(files: ParsedFile[], query: Query, meaning?: Meaning): Candidate[] {
  const candidates = files.flatMap((file) => candidatesInFile(file, query, meaning));
  for (const signal of RELATIVE) {
    const top = candidates.reduce((most, { signals }) => Math.max(most, signals[signal]), 0) || 1;
    for (const { signals } of candidates) signals[signal] = Math.max(0, signals[signal]) / top;
  }
  for (const { signals } of candidates)
    for (const signal of OF_ANY_QUERY) signals[signal] *= Math.sqrt(signals.bestChunks);
  return candidates;
}

function candidatesInFile(parsed: ParsedFile, query: Query, meaning?: Meaning): Candidate[] {
  const { file, parse } = parsed;
  const rarities = query.concepts.map(({ rarity }) => rarity);
  const found = occurrencesIn(parse, query.concepts);
  const texts = new Map(
    [...found].map(([at, { counts, length }]) => [
      at,
      bm25(counts, rarities, 0.6 + (0.6 * length) / USUAL_CHUNK_CHARS),
    ]),
  );
  const [first = 0, second = 0, third = 0] = [...texts.values()].sort((one, other) => other - one);
  const { fileMeaning, meanings } = meaningsOf(file, parse, meaning);
  const ofFile = fileSignals(parsed, found, query);
  const worth = worthOf(file.path, query);
  return parse.chunks.flatMap((chunk, index): Candidate | [] => {
    const occurrences = found.get(index);
    if (!occurrences && index >= meanings.length && !(index === 0 && ofFile.fileName > 0)) return [];
    const { name, symbol, wholeSymbol, definition } = symbolSignals(occurrences ? chunk.defines : [], query);
    const signals = {
      text: texts.get(index) ?? 0,
      bestChunks: first + second + third,
      phrase: (occurrences?.phrases.size ?? 0) / Math.max(1, rarities.length - 1),
      literal: occurrences ? literalIn(parse, index, query) : 0,
      symbol,
      wholeSymbol,
      definition,
      meaning: meanings[index] ?? 0,
      fileMeaning,
      ...ofFile,
    };
    return { file, chunk, symbol: definition > 0 ? name : (chunk.symbol ?? name), signals, worth };
  });
}

function meaningsOf(
  { content }: IndexedFile,
  { chunks }: Parse,
  meaning?: Meaning,
): { fileMeaning: number; meanings: number[] } {
  const mean = meaning?.embeddings.meanOf(content);
  const vectors = meaning?.embeddings.vectorsOf(content);
  if (!meaning || !mean?.length || !vectors) return { fileMeaning: 0, meanings: [] };
  const { vector } = meaning;
  const length = Math.min(chunks.length, vectors.length / vector.length);
  return {
    fileMeaning: similarity(vector, mean),
    meanings: Array.from({ length }, (_, at) => similarity(vector, vectors, at)),
  };
}
