import type { IndexedFile } from '../store/folder';
import type { Parse } from '../store/parses';
import { overlap, ownName, weightedMean } from './names';
import { bm25, type Occurrences } from './occurrences';
import { namesIn } from './paths';
import type { Query } from './query';

const USUAL_FILE_CHARS = 6_000;
const OPENING_CHARS = 1_500;
const MAX_DEPTH = 8;

export interface ParsedFile {
  file: IndexedFile;
  parse: Parse;
  /** From 0 to 1: how many files mention its name. */
  fame: number;
}

/** What speaks for every chunk of a file. */
export interface FileSignals {
  /** BM25 of all of it, of its first lines, and of the names that it defines. */
  fileText: number;
  opening: number;
  fileSymbols: number;
  /** The query's words stand near each other, anywhere in it. */
  filePhrase: number;
  /** How much of the query is in its name, and in its path. */
  fileName: number;
  path: number;
  /** How much of its name, and of its folder's, is in the query. */
  wholeFileName: number;
  wholeFolder: number;
  /** These favour the files that matter most, whatever the query. */
  size: number;
  fame: number;
  shallow: number;
}

export function fileSignals(
  { file, parse, fame }: ParsedFile,
  found: Map<number, Occurrences>,
  query: Query,
): FileSignals {
  const { concepts } = query;
  const { chunks, terms } = parse;
  const rarities = concepts.map(({ rarity }) => rarity);
  // A query starts with its subject, and goes on to the details.
  const earliness = concepts.map((_, at) => 1 / (1 + 0.4 * at));
  const sumOf = (rows: number[][]): number[] =>
    concepts.map((_, at) => rows.reduce((sum, row) => sum + (row[at] ?? 0), 0));
  const all = [...found.values()];
  const opening = [...found].filter(([at]) => (chunks[at - 1]?.termsEnd ?? 0) < OPENING_CHARS);
  const defined = [...found.keys()].flatMap((at) => chunks[at]?.defines ?? []);
  const names = namesIn(file.path);
  const inName = overlap(query, names.file);
  return {
    fileText: bm25(
      sumOf(all.map(({ counts }) => counts)),
      rarities.map((rarity, at) => rarity * Math.sqrt(earliness[at] ?? 0)),
      4 + terms.length / USUAL_FILE_CHARS,
    ),
    opening: bm25(sumOf(opening.map(([, { counts }]) => counts)), rarities, 1.2),
    fileSymbols: bm25(
      sumOf(defined.map(([name]) => overlap(query, ownName(name)).likenesses)),
      rarities,
      1.2,
    ),
    filePhrase: new Set(all.flatMap(({ phrases }) => [...phrases])).size / Math.max(1, concepts.length - 1),
    fileName: weightedMean(inName.likenesses, earliness),
    path: overlap(query, `${names.folders.join(' ')} ${names.file}`).ofQuery,
    wholeFileName: inName.ofName ** 1.5,
    wholeFolder: overlap(query, names.folders.at(-1) ?? '').ofName,
    size: Math.min(1, Math.log(1 + terms.length / 300) / 5),
    fame,
    shallow: 1 - Math.min(1, names.folders.length / MAX_DEPTH),
  };
}
