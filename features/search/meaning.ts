import type { Embedder } from './embeddings/model';
import type { ModelSource } from './embeddings/model-source';
import { plainWords } from './embeddings/passage';
import { unitOf } from './embeddings/vectors';
import type { Meaning } from './ranking/candidates';
import { byWords, type Request } from './ranking/find';
import type { IndexedFile } from './store/folder';
import type { OpenIndex } from './store/open-index';

/** How many chunks a search embeds before it answers. The rest are left to the background. */
const MAX_CHUNKS = { hybrid: 100, semantic: 2_500 };
/** With more files waiting, a hybrid search does not start on them. */
const MAX_FILES = 30;
/** With a smaller share embedded, hybrid search would favour those that happen to be done. */
const MIN_SHARE = 0.98;

export interface Readiness {
  meaning?: Meaning;
  /** Why the search is not quite what was asked for. */
  notice?: string;
  /** There is work for the background. */
  isBehind?: boolean;
}

/** The query's vector, if the model and enough of the files' vectors can be had in the time that this mode may take. */
export async function meaningOf(
  index: OpenIndex,
  files: IndexedFile[],
  model: ModelSource,
  { query, mode, onProgress, signal }: Request,
): Promise<Readiness> {
  if (mode === 'text') return {};
  const textOnly = (reason: string, isBehind = false): Readiness => ({
    notice: `Searched by text only, because ${reason}.`,
    isBehind,
  });
  const { state, problem, id = '' } = model.state();
  if (state === 'off') return textOnly('the setting `searchModel` is off');
  if (state === 'failed') return textOnly(`there is no model: ${problem}`);
  if (mode === 'hybrid' && state === 'absent')
    return textOnly('the model is not here yet. It is being downloaded in the background', true);

  const progressOf = (waiting: number): string =>
    `${files.length - waiting} of ${files.length} files are embedded so far. The rest follow in the background`;
  const isTooFew = (waiting: number): boolean => mode === 'hybrid' && 1 - waiting / files.length < MIN_SHARE;
  const before = mode === 'hybrid' ? index.embeddings(id).missing(files).length : 0;
  if (before > MAX_FILES && isTooFew(before)) return textOnly(progressOf(before), true);

  let embedder: Embedder;
  let vector: Float32Array;
  try {
    embedder = await model.load({ onProgress, signal });
    vector = unitOf(await embedder.embed(plainWords(query.text).join(' ')));
  } catch (error) {
    signal?.throwIfAborted();
    return textOnly(`there is no model: ${(error as Error).message}`);
  }
  const embeddings = index.embeddings(embedder.id);
  const missing = embeddings.missing(files);
  if (missing.length > 0 && before <= MAX_FILES) {
    const likelyFirst = new Set([
      ...(missing.length > MAX_FILES ? byWords(index, files, query) : []),
      ...missing,
    ]);
    await embeddings.ensure([...likelyFirst], embedder, { onProgress, signal, maxChunks: MAX_CHUNKS[mode] });
  }
  const waiting = embeddings.missing(missing).length;
  if (isTooFew(waiting)) return textOnly(progressOf(waiting), true);
  const notice = waiting > 0 && mode === 'semantic' ? `Only ${progressOf(waiting)}.` : undefined;
  return { meaning: { vector, embeddings }, notice, isBehind: waiting > 0 };
}
