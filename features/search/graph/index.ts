import { isAbsolute, relative, resolve } from 'node:path';
import { realPath } from '../../../activities/sandbox/paths';
import { UsageError } from '../../../project/errors';
import type { CodeIndex, ViewOptions } from '../code-index';
import { readSource } from '../files/source';
import type { IndexedFile } from '../store/folder';
import { languageOf } from '../syntax/languages';
import type { Facts } from './facts';
import { isIn, Tree } from './imports/tree';
import { link } from './link';
import type { CodeGraph } from './model';
import { type Answer, ask, type AskOptions, type Question } from './questions';

export { type Answer, type Finding, type Question, QUESTIONS } from './questions';
export { answersText } from './text';

const LONGEST_NAME = 1000;

export interface GraphOptions extends ViewOptions {
  /** Files that are gone, to find the imports that still name them. */
  deleted?: string[];
}

export interface QuestionOptions extends ViewOptions, AskOptions {
  /** Where a path in the question starts, if it is not the index's root. */
  cwd?: string;
}

/** The graph of an index's folder. Keep it between calls, since it links again only after a change. */
export class GraphSource {
  private facts = new Map<string, Facts>();
  private last?: { key: string; graph: Promise<CodeGraph> };

  constructor(private readonly index: CodeIndex) {}

  /** One answer for each thing that the name means. It throws a `UsageError` with suggestions if there is none. */
  async ask(question: Question, name: string, options: QuestionOptions = {}): Promise<Answer[]> {
    if (name.length > LONGEST_NAME) throw new UsageError(`a name may have up to ${LONGEST_NAME} characters`);
    const graph = await this.graph(options);
    return ask(graph, question, this.fromRoot(name, graph, options.cwd), options);
  }

  /** As the files are now. A hidden file is left out before anything is linked, so nothing tells of it. */
  async graph({ deleted = [], ...options }: GraphOptions = {}): Promise<CodeGraph> {
    const files = await this.index.update(options);
    const key = [...files.map(({ path, hash }) => `${path}\0${hash}`), ...deleted].sort().join('\0');
    if (this.last?.key === key) return this.last.graph;
    const code = files.filter(({ path }) => languageOf(path));
    const facts = await this.factsOf(code, options);
    if (this.last?.key === key) return this.last.graph;
    const present = new Set(files.map(({ path }) => path));
    const read = (path: string): string =>
      (present.has(path) && readSource(this.index.root, path)?.text) || '';
    const tree = new Tree([...new Set([...present, ...deleted])].sort(), read);
    const graph = link(tree, facts, deleted.filter(languageOf));
    this.last = { key, graph };
    return graph;
  }

  /** By path. */
  private async factsOf(files: IndexedFile[], options: ViewOptions): Promise<Map<string, Facts>> {
    const known = this.facts;
    const fresh = await this.index.facts(
      files.filter(({ hash }) => !known.has(hash)),
      options,
    );
    const byPath = new Map<string, Facts>();
    this.facts = new Map();
    for (const { path, hash } of files) {
      const facts = known.get(hash) ?? fresh.get(hash);
      if (!facts) continue;
      this.facts.set(hash, facts);
      byPath.set(path, facts);
    }
    return byPath;
  }

  /** A path may be absolute, or start where the person stands. */
  private fromRoot(name: string, { files }: CodeGraph, cwd = this.index.root): string {
    const [, place = '', rest = ''] = /^([^:]*)(.*)$/s.exec(name.trim()) ?? [];
    const given = resolve(realPath(cwd), place);
    const path = relative(this.index.root, isAbsolute(place) ? realPath(given) : given);
    const isFolder = place.includes('/') && [...files.keys()].some((one) => isIn(one, path));
    const isPath = isAbsolute(place) || /^\.\.?(\/|$)/.test(place) || files.has(path) || isFolder;
    return isPath ? `./${path}${rest}` : name;
  }
}
