import { readFileSync } from 'node:fs';
import { Language as Grammar, type Node, Parser } from 'web-tree-sitter';
import type { Language } from './languages';
import { withoutMacros } from './macros';

/** A grammar can take minutes to recover from text that is not in its language. */
const TIMEOUT_MS = 5_000;

let runtime: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

/** The tree is freed when `read` returns. Gives nothing if the parse takes too long. */
export async function withTree<T>(
  text: string,
  language: Language,
  read: (root: Node) => T,
): Promise<T | undefined> {
  const parser = await parserFor(language === 'c' ? 'cpp' : language);
  const deadline = performance.now() + TIMEOUT_MS;
  const source = language === 'cpp' ? withoutMacros(text) : text;
  const tree = parser.parse(source, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) {
    parser.reset();
    return undefined;
  }
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

function parserFor(grammar: string): Promise<Parser> {
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function load(grammar: string): Promise<Parser> {
  await (runtime ??= Parser.init());
  const file = require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Grammar.load(readFileSync(file)));
}
