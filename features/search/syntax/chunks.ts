import type { SymbolKind } from './definitions';
import { type CodeSymbol, isFunction } from './symbols';

/** A piece of a file that a search can give: a definition with its comment, or the lines between two. */
export interface Chunk {
  startLine: number;
  endLine: number;
  /** The definition that it is, or is a part of. */
  symbol?: string;
  /** The qualified names that are defined in it. */
  defines: [name: string, kind: SymbolKind][];
}

const MAX_DEFINITION = { lines: 90, chars: 5_000 };
const MAX_OTHER = { lines: 40, chars: 2_500 };
/** Comments, decorators and attributes belong to the definition below them. */
const PREAMBLE = /^\s*(?:\/\/|\/\*|\*|#(?!include|if|else|endif|define|pragma)|--|@|\[[A-Z]|template\b)/;
const ONLY_CLOSERS = /^(?:[\s{}()[\];,]|end\b|#endif)*$/;

export function chunksOf(lines: string[], symbols: CodeSymbol[]): Chunk[] {
  const owners = ownersOf(lines, symbols);
  const chunks: Chunk[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const owner = owners[start];
    while (end < lines.length && owners[end] === owner) end++;
    for (const [from, to] of piecesOf(lines, start, end, owner ? MAX_DEFINITION : MAX_OTHER))
      chunks.push({ startLine: from + 1, endLine: to, symbol: owner?.qualified, defines: [] });
  }
  let at = 0;
  for (const { qualified, kind, startLine } of symbols) {
    while ((chunks[at]?.endLine ?? Infinity) < startLine) at++;
    chunks[at]?.defines.push([qualified, kind]);
  }
  return chunks;
}

/** For each line, the innermost symbol that is worth a chunk of its own. */
function ownersOf(lines: string[], symbols: CodeSymbol[]): (CodeSymbol | undefined)[] {
  const owners = new Array<CodeSymbol | undefined>(lines.length).fill(undefined);
  for (const symbol of symbols) {
    const { kind, startLine, endLine } = symbol;
    const outer = owners[startLine - 1];
    const isMinor = ['variable', 'declaration', 'module'].includes(kind) && endLine - startLine < 2;
    if (isMinor || (outer && (outer.startLine === startLine || staysWhole(outer)))) continue;
    let start = startLine - 1;
    const floor = outer?.startLine ?? 0;
    while (kind !== 'heading' && start > floor && owners[start - 1] === outer) {
      if (!PREAMBLE.test(lines[start - 1] ?? '')) break;
      start--;
    }
    owners.fill(symbol, start, endLine);
  }
  return owners;
}

function staysWhole(symbol: CodeSymbol): boolean {
  const isUnit = isFunction(symbol) || symbol.kind === 'type';
  return isUnit && symbol.endLine - symbol.startLine < MAX_DEFINITION.lines;
}

/** Ranges of indexes, with no blank line at either end. */
function* piecesOf(
  lines: string[],
  start: number,
  end: number,
  max: typeof MAX_OTHER,
): Generator<[from: number, to: number]> {
  const isBlank = (index: number): boolean => !lines[index]?.trim();
  for (let from = start, next: number; from < end; from = next) {
    while (from < end && isBlank(from)) from++;
    let chars = 0;
    for (next = from; next < end && next - from < max.lines && chars < max.chars; next++)
      chars += lines[next]?.length ?? 0;
    if (next < end) next = bestBreak(lines, Math.ceil((from + next) / 2), next);
    let to = next;
    while (to > from && isBlank(to - 1)) to--;
    if (!ONLY_CLOSERS.test(lines.slice(from, to).join('\n'))) yield [from, to];
  }
}

/** The last of the least indented lines, so that a block stays together. One after a blank line is better. */
function bestBreak(lines: string[], first: number, last: number): number {
  let best = { index: last, cost: Infinity };
  for (let index = first; index <= last; index++) {
    const line = lines[index] ?? '';
    const cost = line.search(/\S/) + (lines[index - 1]?.trim() ? 3 : 0);
    if (!ONLY_CLOSERS.test(line) && cost <= best.cost) best = { index, cost };
  }
  return best.index;
}
