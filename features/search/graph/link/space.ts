import { append } from '../../../../dsl/lists';
import type { Facts, NamePath } from '../facts/shapes';
import type { Resolution } from '../imports/tree';
import type { CodeFile, CodeNode, CodeSymbol } from '../model';

/** What is known to be outside the project. */
export const OUTSIDE = 'outside';

/** What an expression comes to. `undefined` is a value of which nothing is known. An instance is taken for its type. */
export type Value = Space | typeof OUTSIDE | undefined;

/** An expression that is evaluated when it is first needed. */
export interface Lazy {
  path: NamePath;
  line: number;
  scope: Scope;
  isBusy?: boolean;
  result?: { value: Value; isGuess: boolean };
}

/** Something with named members: a module, a package, a type or a function's body. Several files may add to one. */
export class Space {
  readonly symbols: CodeSymbol[] = [];
  members?: Map<string, Space>;
  bindings?: Map<string, Lazy[]>;
  bases?: Lazy[];
  /** What it returns, holds or stands for. */
  type?: Lazy;
  /** For a module. */
  file?: CodeFile;
  /** A script's module shows only what it exports. The rest is in here. */
  inside?: Space;
  /** A Python module's path, under which its own modules are. */
  pythonPath?: string;

  constructor(public parent?: Space) {}

  child(name: string): Space {
    this.members ??= new Map();
    const child = this.members.get(name) ?? new Space(this);
    this.members.set(name, child);
    return child;
  }

  bind(name: string, value: Lazy): void {
    append((this.bindings ??= new Map<string, Lazy[]>()), name, value);
  }

  get kind(): CodeSymbol['kind'] | undefined {
    return this.symbols[0]?.kind;
  }
}

export interface Scope {
  unit: Unit;
  parent?: Scope;
  /** Where its definitions go. */
  space: Space;
  /** What only this file sees, if other files share `space`. */
  own?: Space;
  /** Who makes the calls in it. */
  node: CodeNode;
  /** What `this` is. */
  self?: Space;
  /** The module or namespace that it is in. */
  module: Space;
  /** The names of that namespace. */
  namespace: string[];
  kind: 'file' | 'namespace' | 'type' | 'body';
}

/** A file while it is linked. */
export interface Unit {
  file: CodeFile;
  facts: Facts;
  /** What other files get when they import it. */
  module: Space;
  scopes: Scope[];
  resolutions: (Resolution | undefined)[];
}
