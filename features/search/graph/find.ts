import { posix } from 'node:path';
import { nearest } from '../../../dsl/spelling';
import { UsageError } from '../../../project/errors';
import { isIn } from './imports/tree';
import { type CodeGraph, type CodeNode, type CodeSymbol, idOf } from './model';

const MOST_SUGGESTIONS = 5;

/** What a person named: one symbol or file, or the files of a folder. */
export interface Target {
  id: string;
  nodes: CodeNode[];
}

/** Everything that `name`, `Class.method`, `path:symbol`, `path:line`, a file or a folder may mean. */
export function targetsOf(graph: CodeGraph, query: string): Target[] {
  const text = query.trim();
  if (!text) throw new UsageError('name a symbol or a file, such as `Cart.total` or `src/cart.ts`');
  const path = posix.normalize(text).replace(/\/$/, '');
  const file = graph.files.get(path);
  const nodes = file ? [file] : text.endsWith('/') ? [] : symbolsMeant(graph, text);
  if (nodes.length > 0) return nodes.map(alone);
  const inFolder = [...graph.files.values()].filter((one) => isIn(one.path, path));
  if (inFolder.length > 0) return [{ id: `${path}/`, nodes: inFolder }];
  const files = [...graph.files.values()].filter((one) => isNamed(one.path, path));
  if (files.length > 0) return files.map(alone);
  throw new UsageError(`the code graph has no symbol or file \`${text}\`. ${hintFor(graph, text)}`);
}

const alone = (node: CodeNode): Target => ({ id: idOf(node), nodes: [node] });

/** By the end of its path, with or without its extension. */
function isNamed(path: string, name: string): boolean {
  return [path, path.replace(/\.\w+$/, '')].some((one) => `/${one}`.endsWith(`/${name}`));
}

function symbolsMeant(graph: CodeGraph, text: string): CodeSymbol[] {
  const [, place, name = ''] = /^([^:]+)::?(.+)$/.exec(text) ?? [];
  const path = place && posix.normalize(place);
  const exact = path && graph.files.get(path);
  const files = exact
    ? [exact]
    : path
      ? [...graph.files.values()].filter((one) => isNamed(one.path, path))
      : [];
  const inFiles = files.flatMap(({ symbols }) => {
    if (/^\d+$/.test(name))
      return symbols.findLast(({ line, endLine }) => line <= +name && +name <= endLine) ?? [];
    const whole = symbols.filter(({ fullName }) => fullName === name);
    return whole.length > 0 ? whole : matching(symbols, name);
  });
  if (inFiles.length > 0) return inFiles;
  const all = matching(graph.symbols.get(partsOf(text).at(-1) ?? '') ?? [], text);
  const defined = new Set(all.filter(({ isDeclaration }) => !isDeclaration).map(({ fullName }) => fullName));
  return all
    .filter(({ isDeclaration, fullName }) => !isDeclaration || !defined.has(fullName))
    .filter(({ name: own, parent }) => own !== parent?.name || !all.includes(parent)); // A class covers its constructor.
}

/** Takes each language's way to write it: `A.b`, `A::b`, `A#b`, `(*A).b` and `b()`. */
function partsOf(name: string): string[] {
  return name.replace(/[()*]|^crate::/g, '').split(/\.|::|(?<=\w)#/);
}

function matching(symbols: CodeSymbol[], name: string): CodeSymbol[] {
  const ending = `.${partsOf(name).join('.')}`;
  return symbols.filter(({ namespace, fullName, file }) => {
    const module = file.path.replace(/(\/(__init__|mod|index))?\.\w+$/, '').replaceAll('/', '.');
    return [namespace, module].some((outer) => `.${outer}.${fullName}`.endsWith(ending));
  });
}

function hintFor(graph: CodeGraph, text: string): string {
  if (graph.files.size === 0) return 'It found no source files here.';
  const name = partsOf(text.replace(/.*[^:]:(?!:)/, '')).at(-1) ?? '';
  const isPath = /\/|\.[a-z]{1,4}$/.test(text) && !text.includes(':');
  const paths = [...graph.files.keys()];
  const fileName = isPath
    ? nearest(
        posix.basename(text),
        paths.map((path) => posix.basename(path)),
      )
    : undefined;
  const close = fileName
    ? paths.filter((path) => isNamed(path, fileName))
    : (graph.symbols.get(name) ?? graph.symbols.get(nearest(name, graph.symbols.keys()) ?? '') ?? []).map(
        idOf,
      );
  const hints = close.length > 0 ? close : findNodes(graph, isPath ? text : name, MOST_SUGGESTIONS).map(idOf);
  if (hints.length > 0)
    return `Did you mean:\n${hints
      .slice(0, MOST_SUGGESTIONS)
      .map((id) => `  ${id}`)
      .join('\n')}`;
  return 'It leaves out libraries, and ignored and hidden files. `tenuto search` finds any text.';
}

/** For a list under a field: whole names first, then beginnings, then parts, and the most used first among equals. */
export function findNodes(graph: CodeGraph, query: string, limit: number): CodeNode[] {
  const text = query.trim().toLowerCase();
  if (!text) return [];
  const found: [CodeNode, rank: number][] = [];
  const consider = (node: CodeNode, name: string, whole: string): void => {
    if (!whole.toLowerCase().includes(text)) return;
    const lower = name.toLowerCase();
    const isWhole = lower === text || whole.toLowerCase() === text || lower.replace(/\.\w+$/, '') === text;
    found.push([node, isWhole ? 0 : lower.startsWith(text) ? 1 : lower.includes(text) ? 2 : 3]);
  };
  for (const file of graph.files.values()) {
    consider(file, posix.basename(file.path), file.path);
    for (const symbol of file.symbols)
      consider(symbol, symbol.name, text.includes(':') ? idOf(symbol) : symbol.fullName);
  }
  return found
    .sort(([a, rankA], [b, rankB]) => rankA - rankB || b.incoming.length - a.incoming.length)
    .slice(0, limit)
    .map(([node]) => node);
}
