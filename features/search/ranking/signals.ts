import { similarity } from '../embeddings/vectors';
import type { IndexedFile } from '../store/folder';
import type { Parse } from '../store/parses';
import type { Chunk } from '../syntax/chunks';
import type { SymbolKind } from '../syntax/definitions';
import { partsOf, termOf, wholeTermOf, wordsOf } from '../terms';
import type { Meaning } from './candidates';
import { bm25, occurrencesIn } from './occurrences';
import { namesIn, worthOf } from './paths';
import type { Query } from './query';

const USUAL_CHUNK_CHARS = 500;

/** What speaks for a chunk. Each is from 0 to 1. */
export interface Signals {
  /** BM25, of the chunk and of its file. */
  text: number;
  fileText: number;
  /** The query's words stand together. */
  phrase: number;
  /** How much of the query is in a name, and how much of that name is in the query. */
  symbol: number;
  wholeSymbol: number;
  fileName: number;
  wholeFileName: number;
  folder: number;
  /** The query's words are in the names of the file's other definitions. */
  fileSymbols: number;
  /** It defines a name that the query has. */
  definition: number;
  size: number;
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

const DEFINITION_WORTH: Partial<Record<SymbolKind, number>> = {
  ...{
    class: 1,
    interface: 1,
    type: 0.95,
    function: 0.9,
    macro: 0.85,
    method: 0.75,
    module: 0.7,
    variable: 0.7,
  },
  ...{ impl: 0.4, declaration: 0.4 },
};

/** The chunks of these files that have a word of the query. With `meaning`, all their chunks. */
export function candidatesIn(files: [IndexedFile, Parse][], query: Query, meaning?: Meaning): Candidate[] {
  const rarities = query.concepts.map(({ rarity }) => rarity);
  const usualLength = files.reduce((sum, [, { terms }]) => sum + terms.length, 0) / files.length;
  const candidates = files.flatMap(([file, parse]) => {
    const found = occurrencesIn(parse, query.concepts);
    const inFile = rarities.map((_, at) =>
      [...found.values()].reduce((sum, { counts }) => sum + (counts[at] ?? 0), 0),
    );
    const names = namesIn(file.path);
    const fileName = overlap(query, names.file);
    const defined = [...found.keys()].flatMap((index) =>
      parse.chunks[index]?.defines.map(([name]) => ownName(name)),
    );
    const mean = meaning?.embeddings.meanOf(file.content);
    const vectors = meaning?.embeddings.vectorsOf(file.content);
    const ofFile = {
      fileText: bm25(inFile, rarities, parse.terms.length / usualLength, 0.6),
      fileName: fileName.ofQuery,
      wholeFileName: fileName.ofName,
      folder: overlap(query, names.folders).ofQuery,
      fileSymbols: overlap(query, [...new Set(defined)].join(' ')).ofQuery,
      size: Math.min(1, Math.log(1 + parse.terms.length / 300) / 5),
      fileMeaning: meaning && mean?.length ? similarity(meaning.vector, mean) : 0,
    };
    const worth = worthOf(file.path, query);
    return parse.chunks.flatMap((chunk, index): Candidate | [] => {
      const occurrences = found.get(index);
      const hasVector = meaning && vectors && (index + 1) * meaning.vector.length <= vectors.length;
      if (!occurrences && !hasVector && !(index === 0 && fileName.ofQuery > 0)) return [];
      const { counts = [], phrases = new Set(), length = 0 } = occurrences ?? {};
      const { name, ...ofSymbol } = symbolSignals(occurrences ? chunk.defines : [], query);
      const signals = {
        ...ofFile,
        ...ofSymbol,
        text: bm25(counts, rarities, length / USUAL_CHUNK_CHARS, 0.5),
        phrase: phrases.size / Math.max(1, rarities.length - 1),
        meaning: hasVector ? similarity(meaning.vector, vectors, index) : 0,
      };
      const symbol = ofSymbol.definition > 0 ? name : (chunk.symbol ?? name);
      return { file, chunk, symbol, signals, worth };
    });
  });
  for (const signal of ['text', 'fileText', 'meaning', 'fileMeaning'] as const) {
    const top = candidates.reduce((most, { signals }) => Math.max(most, signals[signal]), 0) || 1;
    for (const { signals } of candidates) signals[signal] = Math.max(0, signals[signal]) / top;
  }
  return candidates;
}

/** The share of the query that is in a name, with rare words counting more, and the share of the name that is in the query. */
export function overlap({ concepts }: Query, name: string): { ofQuery: number; ofName: number } {
  const likenesses = concepts.map(() => 0);
  let [matched, parts] = [0, 0];
  for (const word of wordsOf(name)) {
    const { whole, terms } = termsOfWord(word);
    for (const term of terms) {
      let most = 0;
      concepts.forEach((concept, at) => {
        const likeness = Math.max(concept.likeness(term), concept.forms.get(whole) ?? 0);
        likenesses[at] = Math.max(likenesses[at] ?? 0, likeness);
        most = Math.max(most, likeness);
      });
      matched += most;
      parts++;
    }
  }
  const total = concepts.reduce((sum, { rarity }) => sum + rarity, 0);
  const shared = concepts.reduce((sum, { rarity }, at) => sum + rarity * (likenesses[at] ?? 0), 0);
  return { ofQuery: shared / (total || 1), ofName: matched / (parts || 1) };
}

const cache = new Map<string, { whole: string; terms: string[] }>();

function termsOfWord(word: string): { whole: string; terms: string[] } {
  if (cache.size > 100_000) cache.clear();
  const known = cache.get(word) ?? { whole: wholeTermOf(word) ?? '', terms: partsOf(word).map(termOf) };
  cache.set(word, known);
  return known;
}

function symbolSignals(
  defines: Chunk['defines'],
  query: Query,
): Pick<Signals, 'symbol' | 'wholeSymbol' | 'definition'> & { name?: string } {
  let best: ReturnType<typeof symbolSignals> = { symbol: 0, wholeSymbol: 0, definition: 0 };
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

function ownName(qualified: string): string {
  return qualified.slice(qualified.lastIndexOf('.') + 1);
}
