import type { SymbolKind } from './definitions';
import { isCode, type Syntax } from './languages';
import { type CodeSymbol, signatureOf } from './symbols';

// Definitions as lines show them. This serves languages with no grammar, and files that are not parsed yet.

const KEYWORDS: Partial<Record<SymbolKind, string>> = {
  class: 'class struct object record actor union message',
  interface: 'interface trait protocol defprotocol',
  type: 'type typealias enum newtype data',
  module: 'module defmodule namespace',
  impl: 'extension impl defimpl',
  macro: 'defmacro defmacrop macro_rules! #define',
  function: 'function func fun fn def defp defn sub proc',
  variable: 'const val let var',
};
const KINDS = new Map(
  Object.entries(KEYWORDS).flatMap(([kind, words]) =>
    words.split(' ').map((word) => [word, kind as SymbolKind]),
  ),
);
const MODIFIERS =
  `export default declare pub(?:\\(\\w+\\))? public private(?:\\[\\w+\\])? protected internal fileprivate
  open final sealed abstract static async suspend inline override local data case enum const unsafe extern partial
  readonly typedef implicit actual expect operator mutating value @\\w+`.split(/\s+/);
const NAME = '[\\p{L}_$][\\p{L}\\p{N}_$]*';
const BY_KEYWORD = new RegExp(
  `^\\s*(?:(?:${MODIFIERS.join('|')}) )*(${[...KINDS.keys()].join('|')})\\*? +(?:[(<][^)>]*[)>] +)?((?:${NAME}(?:\\.|::?))*${NAME})`,
  'u',
);
/** As in `static int parse(char *text) {`, and `parse(text) {` in a class. */
const BY_SHAPE = /^[\t ]{0,8}(?:[\w<>[\],.?*&:]+ +){0,6}[*&]*((?:\w+::)*\w+) ?\([^;]*$/;
const STATEMENT =
  /^\s*(?:if|else|for|foreach|while|switch|catch|return|throw|new|await|yield|assert|case|\*)\b/;
const ASSIGNED_FUNCTION = /^\s*(?:local )?([\w.]+) ?[=:] ?(?:async )?function\b/;
const CLOSER = /^\s*(?:[}\])]|end\b)/;
const MAX_LINE_CHARS = 300;

interface Definition {
  written: string;
  kind: SymbolKind;
}

/** Only the names, which is quicker. */
export function guessNames(text: string, syntax: Syntax): string[] {
  if (!isCode(syntax)) return [];
  return text.split('\n').flatMap((line) => definitionOn(line)?.written ?? []);
}

export function guessSymbols(lines: string[], syntax: Syntax): CodeSymbol[] {
  if (syntax === 'markdown') return headingsIn(lines);
  if (syntax === 'text') return [];
  const symbols: CodeSymbol[] = [];
  const open: { symbol: CodeSymbol; indent: number }[] = [];
  lines.forEach((line, index) => {
    const indent = line.search(/\S/);
    if (indent < 0) return;
    // A definition ends where the indentation comes back.
    const isOwnLine = CLOSER.test(line) || line.trim() === '{';
    while ((open.at(-1)?.indent ?? -1) >= indent + Number(isOwnLine)) open.pop();
    for (const { symbol } of open) symbol.endLine = index + 1;
    const found = definitionOn(line);
    // With no keyword, only the outermost lines are told from calls.
    if (!found || (found.kind === 'declaration' && !line.endsWith('{'))) return;
    const parent = open.at(-1)?.symbol;
    if (found.kind === 'declaration' && parent && parent.kind !== 'class') return;
    const written = found.written.replace(/::?/g, '.');
    const symbol: CodeSymbol = {
      name: written.slice(written.lastIndexOf('.') + 1),
      qualified: parent && parent.kind !== 'function' ? `${parent.name}.${written}` : written,
      kind: found.kind === 'declaration' ? 'function' : found.kind,
      startLine: index + 1,
      endLine: index + 1,
      depth: open.length,
      signature: signatureOf(line),
    };
    symbols.push(symbol);
    open.push({ symbol, indent });
  });
  return symbols;
}

function definitionOn(line: string): Definition | undefined {
  if (line.length > MAX_LINE_CHARS) return undefined;
  const [, keyword = '', written] = BY_KEYWORD.exec(line) ?? [];
  const kind = KINDS.get(keyword);
  if (written && kind) return kind === 'variable' && /^\s/.test(line) ? undefined : { written, kind };
  if (!line.includes('(')) return undefined;
  const [, assigned] = ASSIGNED_FUNCTION.exec(line) ?? [];
  if (assigned) return { written: assigned, kind: 'function' };
  const [, shaped] = (!STATEMENT.test(line) && BY_SHAPE.exec(line)) || [];
  return shaped ? { written: shaped, kind: 'declaration' } : undefined;
}

function headingsIn(lines: string[]): CodeSymbol[] {
  const symbols: CodeSymbol[] = [];
  const open: { symbol: CodeSymbol; level: number }[] = [];
  let isInFence = false;
  lines.forEach((line, index) => {
    if (/^\s*(```|~~~)/.test(line)) isInFence = !isInFence;
    const [, marks, title] = (!isInFence && /^(#{1,6}) +(\S.*)/.exec(line)) || [];
    if (marks) {
      while ((open.at(-1)?.level ?? 0) >= marks.length) open.pop();
      const name = signatureOf(title);
      const place = { startLine: index + 1, endLine: index + 1, depth: open.length };
      const symbol: CodeSymbol = {
        name,
        qualified: name,
        kind: 'heading',
        ...place,
        signature: signatureOf(line),
      };
      symbols.push(symbol);
      open.push({ symbol, level: marks.length });
    }
    if (line.trim()) for (const { symbol } of open) symbol.endLine = index + 1;
  });
  return symbols;
}
