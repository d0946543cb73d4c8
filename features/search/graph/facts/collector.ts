import type { Node } from 'web-tree-sitter';
import { calleeOf } from './name-path';
import {
  type BindingRole,
  type Definition,
  type Facts,
  type Family,
  type Import,
  type NamePath,
  type SymbolKind,
  UNKNOWN,
} from './shapes';

export type Rule = (node: Node, file: Collector) => void;

export interface Reader {
  family: Family;
  /** What to note for each type of node. */
  rules: Record<string, Rule>;
  /** Names that can mean something in another file with no import. */
  sharedNames?: RegExp;
}

type Details = Omit<Definition, 'name' | 'kind' | 'line' | 'endLine' | 'body'>;

/** One rule for several types of node. */
export function each(types: string, rule: Rule): Record<string, Rule> {
  return Object.fromEntries(types.split(/\s+/).map((type) => [type, rule]));
}

export function field(node: Node | null | undefined, name: string): Node | null {
  return node?.childForFieldName(name) ?? null;
}

export function fields(node: Node, name: string): Node[] {
  return node.childrenForFieldName(name).filter((child): child is Node => Boolean(child?.isNamed));
}

export function children(node: Node | null | undefined, type?: string): Node[] {
  return (node?.namedChildren ?? []).filter(
    (child): child is Node => child !== null && (type ? child.type === type : !child.isExtra),
  );
}

export function unquoted(node: Node | null | undefined): string {
  return node?.text.slice(1, -1) ?? '';
}

export const lineOf = (node: Node): number => node.startPosition.row + 1;

export const noteCall: Rule = (node, file) => {
  const callee = field(node, 'function');
  // In a chain over several lines, a call is where its name is.
  const line = (callee ?? field(node, 'name') ?? field(node, 'method') ?? node).endPosition.row + 1;
  file.call(calleeOf(node), line);
};

export const openScope: Rule = (node, file) => file.open(node);

/** Gathers a file's facts from its nodes, which come in the order of the text. */
export class Collector {
  readonly facts: Facts;
  /** Where each scope starts and ends. */
  readonly spans: [start: number, end: number][] = [[0, Infinity]];
  /** Text that names things without using them, as its end by its start. */
  readonly skipped = new Map<number, number>();
  scope = 0;
  private readonly definitions = new Map<number, Definition>();

  constructor(family: Family) {
    this.facts = {
      family,
      scopes: [-1],
      definitions: [],
      bindings: [],
      imports: [],
      calls: [],
      references: [],
    };
  }

  /** The definition whose body the current node is directly in. */
  get enclosing(): Definition | undefined {
    return this.definitions.get(this.scope);
  }

  get isTopLevel(): boolean {
    return this.scope === 0 || this.enclosing?.kind === 'namespace';
  }

  get isInType(): boolean {
    return this.enclosing?.kind === 'class' || this.enclosing?.kind === 'interface';
  }

  moveTo(index: number): void {
    while ((this.spans[this.scope]?.[1] ?? Infinity) <= index)
      this.scope = this.facts.scopes[this.scope] ?? 0;
  }

  open({ startIndex, endIndex }: Pick<Node, 'startIndex' | 'endIndex'>): void {
    this.spans.push([startIndex, endIndex]);
    this.scope = this.facts.scopes.push(this.scope) - 1;
  }

  /** Opens the definition's scope, even if it has no name. */
  define(node: Node, name: Node | string | null, kind: SymbolKind, details: Details = {}): void {
    const isMethod = kind === 'function' && (this.isInType || details.owner !== undefined);
    this.open(node);
    if (!name) return;
    if (typeof name !== 'string') this.skip(name);
    const definition: Definition = {
      name: typeof name === 'string' ? name : name.text,
      kind: isMethod ? 'method' : kind,
      line: lineOf(typeof name === 'string' ? node : name),
      endLine: node.endPosition.row + 1,
      body: this.scope,
      ...details,
    };
    this.facts.definitions.push(definition);
    this.definitions.set(this.scope, definition);
  }

  /** A namespace that lasts to the end of the file. */
  defineRest(node: Node, name: string): void {
    this.define(node, name, 'namespace');
    this.spans[this.scope] = [node.startIndex, Infinity];
  }

  bind(name: Node | null | undefined, value: NamePath = UNKNOWN, role?: BindingRole): void {
    if (!name) return;
    if (role !== 'export') this.skip(name);
    this.bindName(name.text, value, name, role);
  }

  bindName(name: string, value: NamePath, at: Node, role?: BindingRole): void {
    const line = lineOf(at);
    this.facts.bindings.push(role ? [name, value, line, this.scope, role] : [name, value, line, this.scope]);
  }

  /** Binds each name in a pattern to a value that is not known. */
  bindAll(pattern: Node | null | undefined): void {
    const names = pattern?.descendantsOfType(['identifier', 'shorthand_property_identifier_pattern']);
    for (const name of names ?? []) this.bind(name);
  }

  /** Returns the path that stands for the module. */
  import(module: string, at: Node, details: Pick<Import, 'form' | 'member'> = {}): NamePath {
    return `@${this.facts.imports.push({ module, line: lineOf(at), scope: this.scope, ...details }) - 1}`;
  }

  call(path: NamePath, line: number): void {
    if (path !== UNKNOWN) this.facts.calls.push([path, line, this.scope]);
  }

  skip({ startIndex, endIndex }: Node): void {
    if (!this.skipped.has(startIndex)) this.skipped.set(startIndex, endIndex);
  }
}
