import { relative } from 'node:path';
import { absolute, entryAt, isWithin } from '../../../activities/sandbox/paths';
import { userHome } from '../../../activities/sandbox/policy';
import { Places } from '../../../project/limits/places';
import type { ToolRule } from '../../../project/limits/rules';
import type { CodeIndex, IndexPlace, SearchResult, ViewOptions } from '../code-index';
import { closedBy, Hidden } from '../files/hidden';
import { readSource } from '../files/source';
import { answersText, type GraphSource } from '../graph';
import { outlineOf } from '../syntax/outline';
import type { CodeSymbol } from '../syntax/symbols';
import type { LookupInput, LookupName } from './definitions';

const DEFAULT_LIMIT = 6;
const MAX_FINDINGS = 120;

/** Where a lookup is made, and for whom. */
export interface Asker {
  place: IndexPlace;
  /** The working folder, as a real path. */
  root: string;
  isInWorktree: boolean;
  /** An agent's own rules may close more files than the project's do. */
  closed: ToolRule[][];
  /** A model's call must not set off a large download that no person asked for. */
  mayDownload: boolean;
}

export interface Answers {
  search: SearchResult;
  outline: CodeSymbol[];
  code: string;
}

export interface Scene {
  asker: Asker;
  index: CodeIndex;
  graph: GraphSource;
  signal: AbortSignal;
}

export const ANSWERS: {
  [Name in LookupName]: (input: LookupInput<Name>, scene: Scene) => Promise<Answers[Name]>;
} = {
  search({ query, path = '.', limit = DEFAULT_LIMIT, mode: asked }, scene) {
    const part = pathInRoot(path, scene.asker);
    const mode = scene.asker.mayDownload || !scene.index.needsDownload() ? asked : 'text';
    const view = viewOf(scene);
    const isLeftOut = (file: string): boolean => !isWithin(file, part) || view.isHidden?.(file) === true;
    return scene.index.search(query, { ...view, ...(part && { isHidden: isLeftOut }), limit, mode });
  },

  outline({ file_path: given }, scene) {
    const { place, root } = scene.asker;
    const path = pathInRoot(given, scene.asker);
    if (new Hidden({ ...place, root }).has(path) || viewOf(scene).isHidden?.(path))
      throw new Error(`${given} may hold secrets, so it is closed to agents.`);
    const source = readSource(root, path);
    if (!source)
      throw new Error(
        `${given} is not a source file: it is a folder, a link, binary, minified or over 2 MB.`,
      );
    return outlineOf(path, source.text);
  },

  async code({ question, target }, scene) {
    return answersText(await scene.graph.ask(question, target, viewOf(scene)), { limit: MAX_FINDINGS });
  },
};

function pathInRoot(given: string, { place, root }: Asker): string {
  const path = absolute(given, root, userHome(place.variables));
  if (!isWithin(path, root)) throw new Error(`${given} is outside the working folder, ${root}.`);
  if (!entryAt(path)) throw new Error(`${given} does not exist.`);
  return relative(root, path);
}

function viewOf({ asker: { place, root, isInWorktree, closed }, signal }: Scene): ViewOptions {
  return { signal, isHidden: closedBy(closed, new Places({ ...place, cwd: root, isInWorktree }), root) };
}
