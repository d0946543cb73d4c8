import { append } from '../../../../dsl/lists';
import { type Definition, type Family, UNKNOWN } from '../facts/shapes';
import type { CodeSymbol } from '../model';
import { type Scope, Space, type Unit } from './space';

/** Where files put their names into packages or namespaces that they share. */
export const SHARES_NAMES: Record<Family, boolean> = {
  script: false,
  python: false,
  rust: false,
  go: true,
  java: true,
  c: true,
  csharp: true,
  ruby: true,
};

/** Finds the type that a method outside its type belongs to. */
type OwnerFinder = (owner: string, scope: Scope, line: number) => Space | undefined;

/** Makes a file's scopes and symbols. */
export class Declarations {
  private readonly definitions: Map<number, Definition>;
  private bindings: Unit['facts']['bindings'];

  constructor(
    private readonly unit: Unit,
    /** The name for an import that has none of its own. */
    private readonly importName: (value: string) => string,
  ) {
    const { facts, file, module } = unit;
    this.definitions = new Map(facts.definitions.map((one) => [one.body, one]));
    this.bindings = facts.bindings;
    const space = facts.family === 'script' ? (module.inside = new Space()) : module;
    const own = SHARES_NAMES[facts.family] ? new Space() : undefined;
    unit.scopes[0] = { unit, space, own, node: file, module, namespace: [], kind: 'file' };
  }

  /** Without `findOwner`, it leaves out what has an owner, which may be in a file that is yet to be declared. */
  declare(findOwner?: OwnerFinder): void {
    const { facts, scopes } = this.unit;
    for (const [index, parentIndex] of facts.scopes.entries()) {
      const parent = scopes[parentIndex];
      const definition = this.definitions.get(index);
      if (scopes[index] || !parent || (definition?.owner && !findOwner)) continue;
      scopes[index] = definition
        ? this.define(definition, parent, findOwner)
        : { ...parent, parent, space: new Space(), own: undefined, kind: 'body' };
    }
    this.bindings = this.bindings.filter(([name, path, line, index, role]) => {
      const scope = scopes[index];
      if (scope) this.spaceFor(scope, role)?.bind(name || this.importName(path), { path, line, scope });
      return !scope;
    });
  }

  private spaceFor(scope: Scope, role?: string): Space | undefined {
    if (role === 'field') return scope.self;
    if (role === 'export') return scope.kind === 'file' ? this.unit.module : undefined;
    if (role === 'global') return this.unit.module;
    return role === 'import' ? (scope.own ?? scope.space) : scope.space;
  }

  private define(definition: Definition, parent: Scope, findOwner?: OwnerFinder): Scope {
    const { name, kind, owner, line, type, bases = [], isFileLocal } = definition;
    const names = kind === 'namespace' || kind === 'class' ? name.split('.') : [name];
    const home = (isFileLocal && parent.own) || parent.space;
    // The owner may be a type from outside the project.
    const ownerSpace = owner ? (findOwner?.(owner, parent, line) ?? home.child(`(${owner})`)) : undefined;
    const isExtension = ownerSpace && kind === 'class';
    const space = isExtension
      ? ownerSpace
      : names.reduce((outer, part) => outer.child(part), ownerSpace ?? home);
    if (kind === 'namespace') {
      const own = parent.own && new Space();
      const namespace = [...parent.namespace, ...names];
      space.file = SHARES_NAMES[this.unit.facts.family] ? undefined : this.unit.file;
      return { ...parent, parent, space, own, module: space, namespace, kind };
    }
    for (const path of bases) (space.bases ??= []).push({ path, line, scope: parent });
    const node = isExtension
      ? this.extended(space, parent)
      : this.symbolFor(definition, space, parent, ownerSpace);
    const isFunction = kind === 'function' || kind === 'method';
    const self = isFunction ? (ownerSpace ?? parent.self) : space;
    const scope: Scope = isFunction
      ? { ...parent, parent, space: new Space(), own: undefined, node, self, kind: 'body' }
      : { ...parent, parent, space, own: undefined, node, self, kind: 'type' };
    if (type && type !== UNKNOWN)
      space.type ??= { path: type, line, scope: kind === 'method' ? scope : parent };
    return scope;
  }

  private extended(type: Space, parent: Scope): Scope['node'] {
    return type.symbols.find(({ file }) => file === this.unit.file) ?? parent.node;
  }

  private symbolFor(definition: Definition, space: Space, scope: Scope, ownerSpace?: Space): CodeSymbol {
    const { file } = this.unit;
    const { name, line, endLine, isDeclaration = false } = definition;
    const same = space.symbols.findLast((symbol) => symbol.file === file);
    if (same) {
      if (same.isDeclaration && !isDeclaration) Object.assign(same, { line, endLine, isDeclaration });
      return same;
    }
    const around = ownerSpace?.symbols.find((symbol) => symbol.file === file) ?? scope.node;
    const parent = around.kind === 'file' ? undefined : around;
    // A method's type may be in another file.
    const block = this.definitions.get(this.unit.facts.scopes[definition.body] ?? 0);
    const owner = definition.owner ?? block?.owner;
    const isInNamespace = ownerSpace !== undefined && !ownerSpace.kind && this.unit.facts.family === 'c';
    const prefix = parent?.fullName ?? owner?.replace(/.*\./, '');
    const symbol: CodeSymbol = {
      kind: isInNamespace ? 'function' : definition.kind,
      file,
      name: name.replace(/.*\./, ''),
      fullName: prefix && /^[\w$]/.test(prefix) ? `${prefix}.${name}` : name,
      namespace: [this.unit.facts.package ?? [], scope.namespace].flat().join('.'),
      line,
      endLine,
      isDeclaration,
      parent,
      members: [],
      outgoing: [],
      incoming: [],
    };
    parent?.members.push(symbol);
    file.symbols.push(symbol);
    space.symbols.push(symbol);
    return symbol;
  }
}

export function byName(units: Unit[]): Map<string, CodeSymbol[]> {
  const symbols = new Map<string, CodeSymbol[]>();
  for (const { file } of units) for (const symbol of file.symbols) append(symbols, symbol.name, symbol);
  return symbols;
}
