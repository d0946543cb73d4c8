import type { Node } from 'web-tree-sitter';
import { type Collector, lineOf } from './collector';
import { dotted } from './name-path';

const NAMES = /(?<![\w$@]|[^.]\.|::|->)[A-Za-z_$][\w$]*(?:(?:\.|::)[A-Za-z_$][\w$]*)*/g;
const NAME_NODES = /^((type_|package_|namespace_|shorthand_property_)?identifier|constant)$/;
const PROSE_NODES = /comment|string_(content|fragment|literal)|literal_content|heredoc_content|jsx_text/;

/**
 * Notes the names that are used without being called: types, constants and functions that are passed on. Visiting every
 * identifier would cost more than the parse, so the text is scanned, and the tree is asked only about likely names.
 */
export function noteReferences(root: Node, file: Collector, sharedNames?: RegExp): void {
  const { facts, spans, skipped } = file;
  const { text, startIndex: offset } = root;
  const known = new Set(facts.definitions.map(({ name }) => name));
  const locals = new Set<string>();
  for (const [name, , , scope, role] of facts.bindings) {
    if (role === 'import' || name === '*') known.add(name);
    else if (scope > 0 && !role) locals.add(`${scope} ${name}`);
  }
  const mayBeShared = sharedNames ?? (known.has('*') ? /^[A-Z]/ : undefined);
  const seen = new Set<string>();
  const names = new RegExp(NAMES);
  let nextScope = 1;
  file.scope = 0;
  for (let match; (match = names.exec(text));) {
    const index = match.index + offset;
    const skipTo = skipped.get(index);
    if (skipTo !== undefined) {
      names.lastIndex = Math.max(names.lastIndex, skipTo - offset);
      continue;
    }
    const [head = ''] = match[0].split(/[.:]/, 1);
    if (!known.has(head) && !mayBeShared?.test(head)) continue;
    const after = text.slice(names.lastIndex, names.lastIndex + 2);
    if (/^=[^=>]/.test(after)) continue; // A keyword argument.
    const path = after.startsWith('(') ? dotted(match[0]).replace(/\.?[^.]+$/, '') : dotted(match[0]);
    while ((spans[nextScope]?.[0] ?? Infinity) <= index) file.scope = nextScope++;
    file.moveTo(index);
    const key = `${file.scope} ${path}`;
    if (!path || seen.has(key) || locals.has(`${file.scope} ${head}`)) continue;
    const node = root.descendantForIndex(index, index + 1);
    if (!node) continue;
    const { type } = node;
    if (PROSE_NODES.test(type)) names.lastIndex = Math.max(names.lastIndex, node.endIndex - offset);
    else if (!node.isNamed) seen.add(key);
    else if (NAME_NODES.test(type) && !isFieldKey(node, after)) {
      seen.add(key);
      facts.references.push([path, lineOf(node), file.scope]);
    }
  }
}

/** As in Go's `Server{Port: 80}`. */
function isFieldKey(node: Node, after: string): boolean {
  return after.startsWith(':') && node.parent?.type === 'literal_element';
}
