import { basename, dirname } from 'node:path';
import { CompletionItemKind } from 'vscode-languageserver';
import { walk } from '../../../dsl';
import { FALLBACKS } from '../../../dsl/compiled-flow';
import { FRONT_MATTER_KEYS } from '../../../dsl/source/front-matter';
import { LONG_FORM } from '../../../dsl/source/params';
import { indentOf } from '../../../dsl/source/source';
import { WEIGHTS } from '../../../project/flow-list';
import { filesIn } from '../../../project/folders';
import { isMockable } from '../../flow-tests/mock-queue';
import { namesBySection } from '../../flow-tests/names';
import { SPEC_KEYS, STATUSES } from '../../flow-tests/spec';
import type { Inspection } from '../inspection';
import { type Completion, models, type Suggestion, words } from './vocabulary';

const KEY = /^\s*(?:- +)?(?:"([^"]*)"|'([^']*)'|([^\s#"'][^:]*)):(?:\s|$)/;
const INLINE = /"[^"]*"|'[^']*'|[{}[\],]|:(?=\s)/g;
const PLAIN = /^[\p{L}$_.][^#{}[\],"']*$/u;

/** `before` is the front matter up to the cursor, which is at `offset`. It need not be valid YAML. */
export function completeFrontMatter(before: string, offset: number, inspection: Inspection): Completion {
  const { path, isKey, typed } = placeIn(before);
  const isQuoted = /^["']/.test(typed);
  const written = (label: string): string =>
    isQuoted || (PLAIN.test(label) && !/: |:$/.test(label)) ? label : JSON.stringify(label);
  const suggestions = isKey
    ? words(keysUnder(path, inspection), CompletionItemKind.Property).map((key) => ({
        ...key,
        text: written(key.label) + (isQuoted ? '' : ': '),
      }))
    : valuesOf(path, inspection).map((value) => ({ ...value, text: written(value.label) }));
  return { start: offset - typed.length + (isQuoted ? 1 : 0), suggestions };
}

export function keysUnder(path: string[], { isTest, tested }: Inspection): string[] {
  const [top, ...below] = path;
  if (top === undefined) return isTest ? SPEC_KEYS.top : FRONT_MATTER_KEYS;
  if (!isTest) return /^param(eter)?s$/.test(top) && below.length === 1 ? LONG_FORM : [];
  if (top === 'expect' && below.length === 0) return SPEC_KEYS.expect;
  if ((top === 'mocks' || top === 'conditions') && below.length > 0)
    return below.slice(1).every((key) => key === '$calls') ? SPEC_KEYS.mock : [];
  const sections = new Map(Object.entries(tested.draft ? namesBySection(tested.draft.compiled) : {}));
  return sections.get(path.join('.')) ?? [];
}

function valuesOf(path: string[], { path: file, tested }: Inspection): Suggestion[] {
  switch (path.join('.')) {
    case 'model':
      return models();
    case 'weight':
      return words(WEIGHTS);
    case 'fallback':
      return words(FALLBACKS);
    case 'expect.status':
      return words(STATUSES);
    case 'flow':
      return words(
        filesIn(dirname(file), '*.flow').map((flow) => `./${basename(flow)}`),
        CompletionItemKind.File,
      );
    case 'expect.path': {
      const nodes = tested.draft ? [...walk(tested.draft.compiled.body)] : [];
      return words(nodes.flatMap((node) => (node.kind === 'notify' || isMockable(node) ? node.name : [])));
    }
    default:
      return [];
  }
}

/** The keys above the cursor, by indentation and then by the brackets on its own line. */
function placeIn(before: string): { path: string[]; isKey: boolean; typed: string } {
  const lines = before.split('\n');
  const line = lines.pop() ?? '';
  const path: string[] = [];
  const dash = /^\s*- +/.exec(line)?.[0];
  // The items of a list may stand level with its key.
  let indent = indentOf(line) + (dash ? 1 : 0);
  for (const above of lines.toReversed()) {
    const key = indentOf(above) < indent ? KEY.exec(above) : null;
    if (!key) continue;
    path.unshift(key[1] ?? key[2] ?? key[3] ?? '');
    indent = indentOf(above);
  }

  const brackets: { isMap: boolean; depth: number }[] = [];
  let [isKey, start] = [!dash, dash?.length ?? 0];
  for (const { 0: mark, index } of line.matchAll(INLINE)) {
    if (/^["']/.test(mark)) continue;
    if (mark === ':' && isKey)
      path.push(
        line
          .slice(start, index)
          .trim()
          .replace(/^["']|["']$/g, ''),
      );
    if (mark === '{' || mark === '[') brackets.push({ isMap: mark === '{', depth: path.length });
    if (mark === '}' || mark === ']') brackets.pop();
    const inside = mark === ',' ? brackets.at(-1) : undefined;
    if (inside) path.length = inside.depth;
    [isKey, start] = [mark === '{' || inside?.isMap === true, index + 1];
  }
  return {
    path: path.map((key, depth) => (depth === 0 ? key.toLowerCase() : key)),
    isKey,
    typed: line.slice(start).trimStart(),
  };
}
