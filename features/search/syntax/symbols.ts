import type { Node } from 'web-tree-sitter';
import { definingNodes, type NodeKind, type SymbolKind } from './definitions';
import type { Language } from './languages';

export interface CodeSymbol {
  name: string;
  /** With the class that holds it, as in `Session.send`. */
  qualified: string;
  kind: SymbolKind;
  /** Lines count from 1, and both ends are included. */
  startLine: number;
  endLine: number;
  /** How many symbols hold it. */
  depth: number;
  /** The line that has its name. */
  signature: string;
}

const MAX_NAME_CHARS = 120;
const MAX_SIGNATURE_CHARS = 200;
const FUNCTION_VALUES = new Set(['arrow_function', 'function_expression', 'generator_function']);
const BLOCKS = ['arrow_function', 'function_expression', 'do_block', 'func_literal', 'lambda_expression'];
const OWNERS = new Set<SymbolKind>(['class', 'interface', 'impl', 'type']);

export function isFunction({ kind }: Pick<CodeSymbol, 'kind'>): boolean {
  return kind === 'function' || kind === 'method';
}

export function signatureOf(line = ''): string {
  return line.trim().slice(0, MAX_SIGNATURE_CHARS).replace(/ ?\{$/, '').toWellFormed();
}

/** In the order of the file, each before those that it holds. Local variables are left out. */
export function symbolsIn(root: Node, language: Language, lines: string[]): CodeSymbol[] {
  const kinds = definingNodes(language);
  const symbols: CodeSymbol[] = [];
  const open: { symbol: CodeSymbol; end: number }[] = [];
  let localUntil = 0;
  for (const node of root.descendantsOfType([...kinds.keys(), ...BLOCKS])) {
    while ((open.at(-1)?.end ?? Infinity) <= node.startIndex) open.pop();
    const parent = open.at(-1)?.symbol;
    const isLocal = node.startIndex < localUntil;
    // Ruby's keywords `class` and `module` have the types of their definitions.
    const listed = node.isNamed ? kinds.get(node.type) : undefined;
    if (listed === 'function' || listed === 'method' || BLOCKS.includes(node.type))
      localUntil = Math.max(localUntil, node.endIndex);
    const kind = listed && kindOf(node, listed, isLocal);
    const nameNode = kind && nameNodeOf(node);
    const written = nameNode?.text.replace(/<.*>|['"`]|\.prototype\b/gs, '').replaceAll('::', '.');
    if (!kind || !nameNode || !written || written.length > MAX_NAME_CHARS || /[\n{[,]./s.test(written))
      continue;
    const isMember = parent && (OWNERS.has(parent.kind) || (language === 'ruby' && parent.kind === 'module'));
    const owner = isMember ? parent.name : receiverOf(node, kind);
    const { row, column } = node.endPosition;
    const symbol: CodeSymbol = {
      name: written.slice(written.lastIndexOf('.') + 1),
      qualified: owner ? `${owner}.${written}` : written,
      kind: kind === 'function' && owner ? 'method' : kind,
      startLine: node.startPosition.row + 1,
      endLine: column === 0 ? row : row + 1,
      depth: open.length,
      signature: signatureOf(lines[nameNode.startPosition.row]),
    };
    symbols.push(symbol);
    open.push({ symbol, end: node.endIndex });
  }
  return symbols;
}

function kindOf(node: Node, listed: NodeKind, isLocal: boolean): SymbolKind | undefined {
  if (listed === 'variable' || listed === 'assignment') {
    const value = node.childForFieldName('value') ?? node.childForFieldName('right');
    if (FUNCTION_VALUES.has(value?.type ?? '')) return 'function';
    if (value?.type === 'class') return 'class';
    if (isLocal || listed === 'assignment') return undefined;
    // What is imported is defined elsewhere.
    return value?.text.startsWith('require(') ? undefined : 'variable';
  }
  if (listed === 'declaration' && isLocal) return undefined;
  // In C, `struct point` with no body only uses the type.
  if (node.type.endsWith('_specifier') && !node.childForFieldName('body')) return undefined;
  return listed;
}

function nameNodeOf(node: Node): Node | undefined {
  if (node.type === 'impl_item') return node.childForFieldName('type') ?? undefined;
  let declarator = node.childForFieldName('declarator');
  while (declarator?.type.endsWith('declarator'))
    declarator = declarator.childForFieldName('declarator') ?? declarator.lastNamedChild;
  if (declarator) return declarator;
  for (const field of ['name', 'left', 'key', 'property']) {
    const name = node.childForFieldName(field);
    if (name) return name;
  }
  return undefined;
}

/** The type that a method of Go belongs to. */
function receiverOf(node: Node, kind: SymbolKind): string | undefined {
  if (kind !== 'method') return undefined;
  return node.childForFieldName('receiver')?.descendantsOfType('type_identifier')[0]?.text;
}
