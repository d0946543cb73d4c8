import { readFileSync } from 'node:fs';
import { Language as Grammar, type Node, Parser } from 'web-tree-sitter';
import type { Language } from './languages';
import { withoutMacros } from './macros';

/** A grammar can take minutes to recover from text that is not in its language. */
const MAX_CPU_MS = 5_000;

let runtime: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

/** The tree is freed when `read` returns. Gives nothing if the parse takes too long, or is too deep to read. */
export async function withTree<T>(
  text: string,
  language: Language,
  read: (root: Node) => T,
): Promise<T | undefined> {
  const parser = await parserFor(language === 'c' ? 'cpp' : language);
  // The outcome is stored, so a busy machine or a suspended process must not change it.
  const start = process.cpuUsage();
  const isTooLong = (): boolean => process.cpuUsage(start).user > MAX_CPU_MS * 1000;
  const source = language === 'cpp' ? withoutMacros(text) : text;
  const tree = parser.parse(source, null, { progressCallback: isTooLong });
  if (!tree) {
    parser.reset();
    return undefined;
  }
  try {
    return read(tree.rootNode);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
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
