import type { Node } from 'web-tree-sitter';
import { guessSymbols } from './guessed-symbols';
import { hasGrammar, type Language, type Syntax, syntaxOf } from './languages';
import { withTree } from './parser';
import { type CodeSymbol, symbolsIn } from './symbols';

/** Without a BOM, and with every line ended by `\n`. A stray `\r` ends no line, as in git and in the tool `read`. */
export function normalized(text: string): string {
  return text.replace(/^\ufeff/, '').replaceAll(text.includes('\n') ? '\r\n' : '\r', '\n');
}

/** The symbols of a file, in its order. `path` only tells the language. */
export function outlineOf(path: string, text: string): Promise<CodeSymbol[]> {
  return readSymbols(normalized(text), syntaxOf(path));
}

/** `alsoRead` gets the same tree, if there is one. */
export async function readSymbols(
  text: string,
  syntax: Syntax,
  alsoRead?: (root: Node, language: Language) => void,
): Promise<CodeSymbol[]> {
  const lines = text.split('\n');
  if (!hasGrammar(syntax)) return guessSymbols(lines, syntax);
  const symbols = await withTree(text, syntax, (root) => {
    alsoRead?.(root, syntax);
    const parsed = symbolsIn(root, syntax, lines);
    return root.hasError ? withMissed(parsed, guessSymbols(lines, syntax)) : parsed;
  });
  return symbols ?? guessSymbols(lines, syntax);
}

/** Macros and half-written code hide definitions from a grammar. */
function withMissed(parsed: CodeSymbol[], guessed: CodeSymbol[]): CodeSymbol[] {
  const names = new Set(parsed.map(({ name }) => name));
  const starts = new Set(parsed.map(({ startLine }) => startLine));
  const missed = guessed.filter(({ name, startLine }) => !names.has(name) && !starts.has(startLine));
  return [...parsed, ...missed].sort((one, other) => one.startLine - other.startLine);
}
