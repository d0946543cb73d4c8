import type { Node } from 'web-tree-sitter';
import { C } from './c';
import { Collector, type Reader } from './collector';
import { CSHARP } from './csharp';
import { GO } from './go';
import { JAVA } from './java';
import { PYTHON } from './python';
import { noteReferences } from './references';
import { RUBY } from './ruby';
import { RUST } from './rust';
import { SCRIPT } from './script';
import type { Facts } from './shapes';

export type { Facts } from './shapes';

/** Raise it when the same text gives other facts, so that stored ones are made again. */
export const FACTS_VERSION = 3;

/** By the grammar's name. */
const READERS: Record<string, Reader> = {
  typescript: SCRIPT,
  tsx: SCRIPT,
  javascript: SCRIPT,
  python: PYTHON,
  go: GO,
  rust: RUST,
  java: JAVA,
  c: C,
  cpp: C,
  'c-sharp': CSHARP,
  ruby: RUBY,
};

/** What a file defines, imports and calls. It depends on the text alone, so it can be kept by the text's hash. */
export function factsOf(root: Node, language: string): Facts | undefined {
  const reader = READERS[language];
  if (!reader) return undefined;
  const file = new Collector(reader.family);
  for (const node of root.descendantsOfType(Object.keys(reader.rules))) {
    if (!node?.isNamed) continue;
    file.moveTo(node.startIndex);
    reader.rules[node.type]?.(node, file);
  }
  noteReferences(root, file, reader.sharedNames);
  return withoutUnusedLocals(file.facts);
}

function withoutUnusedLocals(facts: Facts): Facts {
  const paths = [
    ...[...facts.calls, ...facts.references].map(([path]) => path),
    ...facts.bindings.map(([, value]) => value),
  ];
  const used = new Set(paths.map((path) => path.split('.', 1)[0]));
  const functions = facts.definitions.filter(({ kind }) => kind === 'function' || kind === 'method');
  const bodies = new Set(functions.map(({ body }) => body));
  const bindings = facts.bindings.filter(
    ([name, , , scope, role]) => role ?? (!bodies.has(scope) || used.has(name)),
  );
  return { ...facts, bindings };
}
