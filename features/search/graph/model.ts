import type { Facts, SymbolKind } from './facts/shapes';

/** A file or a symbol, with the edges that meet it. */
interface Linked {
  outgoing: Edge[];
  incoming: Edge[];
}

export interface CodeFile extends Linked {
  kind: 'file';
  path: string;
  /** Missing for a file in no language that the graph reads, such as imported JSON. */
  facts?: Facts;
  symbols: CodeSymbol[];
  imports: FileImport[];
}

/** Overloads in one file are one symbol. */
export interface CodeSymbol extends Linked {
  kind: SymbolKind;
  file: CodeFile;
  name: string;
  /** With the names around it, as in `Cart.total`. */
  fullName: string;
  /** The package or namespace that it is in. */
  namespace: string;
  line: number;
  endLine: number;
  members: CodeSymbol[];
  parent?: CodeSymbol;
  isDeclaration: boolean;
}

export type CodeNode = CodeFile | CodeSymbol;

export interface Edge {
  from: CodeNode;
  to: CodeNode;
  kind: 'import' | 'call' | 'reference';
  /** In the file of `from`. */
  line: number;
  /** Only a name speaks for it. */
  isGuess: boolean;
}

export interface FileImport {
  module: string;
  line: number;
  /** None if it leaves the project. */
  files: CodeFile[];
  isGuess: boolean;
}

export interface CodeGraph {
  files: Map<string, CodeFile>;
  /** By their last name. */
  symbols: Map<string, CodeSymbol[]>;
  /** By name, how many calls on a value of unknown type were too vague for a guess. */
  vagueCalls: Map<string, number>;
}

export const fileOf = (node: CodeNode): CodeFile => (node.kind === 'file' ? node : node.file);

/** What a person can type to mean it: `src/cart.ts` or `src/cart.ts:Cart.total`. */
export const idOf = (node: CodeNode): string =>
  node.kind === 'file' ? node.path : `${node.file.path}:${node.fullName}`;

export const CONSTRUCTORS = ['constructor', '__init__', 'initialize'];

export const isConstructor = ({ name, parent }: CodeSymbol): boolean =>
  CONSTRUCTORS.includes(name) || name === parent?.name;

/** A file with its symbols, or a symbol with its members. */
export function withContents(node: CodeNode): CodeNode[] {
  return node.kind === 'file' ? [node, ...node.symbols] : [node, ...node.members.flatMap(withContents)];
}
