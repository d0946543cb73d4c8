import { similarity } from '../embeddings/vectors';
import type { Database } from '../store/database';
import type { Embeddings } from '../store/embeddings';
import type { IndexedFile } from '../store/folder';
import { wholeTermOf } from '../terms';
import { overlap } from './names';
import { namesIn, worthOf } from './paths';
import type { Query } from './query';

// The first stage of a search picks a few dozen files. Only those are parsed and scored chunk by chunk.

/** A defined name counts as much as this many mentions. */
const NAME_WEIGHT = 4;
/** So many times the wanted number are looked at, since tests and examples may fill the top. */
const SPARE = 10;
/** Of so many files at most, every chunk's vector is read. */
const MAX_SCANNED = 1_000;

export interface Meaning {
  vector: Float32Array;
  embeddings: Embeddings;
}

/** Sets each concept's rarity, by BM25's formula. */
export function weighConcepts(db: Database, { concepts }: Query): void {
  const total = fileCount(db);
  for (const concept of concepts)
    concept.rarity = Math.log(1 + (total + 1) / (Math.max(filesWith(db, concept.term), 1) + 0.5));
}

/** For each file, from 0 to 1, how many others mention its name. */
export function famesOf(db: Database, files: IndexedFile[]): number[] {
  const most = Math.log(2 + fileCount(db));
  return files.map(({ path }) => {
    const term = wholeTermOf(namesIn(path).file);
    return term ? Math.log(1 + filesWith(db, term)) / most : 0;
  });
}

function fileCount(db: Database): number {
  return db.row<[number]>('SELECT count(*) FROM terms_docsize')?.[0] ?? 0;
}

function filesWith(db: Database, term: string): number {
  return db.row<[number]>('SELECT count(*) FROM terms WHERE terms MATCH ?', `"${term}"`)?.[0] ?? 0;
}

export function byLiteral(db: Database, files: IndexedFile[], query: Query, count: number): IndexedFile[] {
  return matching(db, files, query, query.literal ? [`"${query.literal}"`] : [], count);
}

export function byText(db: Database, files: IndexedFile[], query: Query, count: number): IndexedFile[] {
  const exact = query.concepts.flatMap(({ forms }) =>
    [...forms].flatMap(([term, how]) => (how > 0.5 ? term : [])),
  );
  const found = matching(
    db,
    files,
    query,
    [...new Set(exact)].map((term) => `"${term}"`),
    count,
  );
  if (found.length >= count) return found;
  const loose = query.concepts.flatMap(({ term, isPrefix, forms }) => [
    ...(isPrefix ? [`"${term}"*`] : []),
    ...[...forms.keys()].map((form) => `"${form}"`),
  ]);
  return [...found, ...matching(db, files, query, loose, count)];
}

/** Those that define one of the query's names, however many others use it. */
export function byDefinition(db: Database, files: IndexedFile[], query: Query, count: number): IndexedFile[] {
  const named = query.concepts.filter(({ isWhole }) => isWhole);
  const concepts = named.length > 0 || !query.isName ? named : query.concepts;
  return matching(
    db,
    files,
    query,
    concepts.map(({ term }) => `names:"${term}"`),
    count,
  );
}

export function byPath(files: IndexedFile[], query: Query, count: number): IndexedFile[] {
  const starts = query.concepts.map(({ term }) => term.slice(0, Math.max(3, term.length - 1)));
  const mayMatch = new RegExp(`(${starts.join('|')})[^/]*(/(index|mod|__init__|init)\\.\\w+)?$`, 'i');
  return best(files, count, ({ path }) => {
    if (!mayMatch.test(path)) return 0;
    const { file, folders } = namesIn(path);
    const { ofQuery, ofName } = overlap(query, file);
    return (
      ofQuery &&
      (ofQuery * (1 + ofName) + overlap(query, folders.join(' ')).ofQuery / 2) * worthOf(path, query)
    );
  });
}

export function byMeaning(
  files: IndexedFile[],
  query: Query,
  meaning: Meaning,
  count: number,
): IndexedFile[] {
  const closeness = ({ content }: IndexedFile): number => {
    const mean = meaning.embeddings.meanOf(content);
    return mean?.length ? similarity(meaning.vector, mean) : 0;
  };
  return best(
    best(files, count * SPARE, closeness),
    count,
    (file) => closeness(file) * worthOf(file.path, query),
  );
}

/** Slower than `byMeaning`, but it finds the one chunk that fits in a file about something else. */
export function byClosestChunk(
  files: IndexedFile[],
  query: Query,
  meaning: Meaning,
  count: number,
): IndexedFile[] {
  const near = files.length > MAX_SCANNED ? byMeaning(files, query, meaning, MAX_SCANNED) : files;
  return best(near, count, (file) => closestChunk(file, meaning) * worthOf(file.path, query));
}

function closestChunk({ content }: IndexedFile, { vector, embeddings }: Meaning): number {
  const vectors = embeddings.vectorsOf(content) ?? new Int8Array();
  let closest = 0;
  for (let at = 0; at < vectors.length / vector.length; at++)
    closest = Math.max(closest, similarity(vector, vectors, at));
  return closest;
}

function matching(
  db: Database,
  files: IndexedFile[],
  query: Query,
  any: string[],
  count: number,
): IndexedFile[] {
  if (any.length === 0) return [];
  // The table also has the files of other worktrees, so it is not cut short before those are left out.
  const scores = new Map(
    db.json<[number, number][]>(
      `WITH found AS MATERIALIZED (SELECT rowid, bm25(terms, ${NAME_WEIGHT}, 1) AS score FROM terms WHERE terms MATCH ?)
       SELECT json_group_array(json_array(rowid, CAST(-1e9 * score AS INTEGER) + 1)) FROM found`,
      any.join(' OR '),
    ),
  );
  const scoreOf = ({ content }: IndexedFile): number => scores.get(content) ?? 0;
  return best(
    best(files, count * SPARE, scoreOf),
    count,
    (file) => scoreOf(file) * worthOf(file.path, query),
  );
}

/** Those with the highest scores above 0. */
function best(files: IndexedFile[], count: number, scoreOf: (file: IndexedFile) => number): IndexedFile[] {
  const scored: { file: IndexedFile; score: number }[] = [];
  for (const file of files) {
    const score = scoreOf(file);
    if (score > 0) scored.push({ file, score });
  }
  scored.sort((one, other) => other.score - one.score || (one.file.path < other.file.path ? -1 : 1));
  return scored.slice(0, count).map(({ file }) => file);
}
