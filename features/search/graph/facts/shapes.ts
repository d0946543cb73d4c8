export type Family = 'script' | 'python' | 'go' | 'rust' | 'java' | 'c' | 'csharp' | 'ruby';

export type SymbolKind = 'function' | 'method' | 'class' | 'interface' | 'type' | 'variable' | 'namespace';

/**
 * An expression or a type, cut down to the names that lead to it and joined by dots. `this.store.open().read` is
 * `this.store.open.().read`. A part is a name, `@2` for the file's third import, or one of the marks below.
 */
export type NamePath = string;

export const UNKNOWN = '?';
/** A value that the project cannot have defined, such as a string. */
export const BUILT_IN = '!';
export const RESULT = '()';
export const GLOBAL = '::';
/** The module above. */
export const PARENT = '^';

/** What one file says by itself. Scope 0 is the file. */
export interface Facts {
  family: Family;
  /** Go's package clause. */
  package?: string;
  /** The parent of each scope. */
  scopes: number[];
  definitions: Definition[];
  bindings: Binding[];
  imports: Import[];
  calls: Mention[];
  references: Mention[];
}

export interface Definition {
  /** A namespace's name may have dots. */
  name: string;
  kind: SymbolKind;
  line: number;
  endLine: number;
  /** The scope that it opens. It stands in that scope's parent. */
  body: number;
  /** The type that a method belongs to, if it is written outside that type. A class with one is Rust's `impl`. */
  owner?: NamePath;
  /** What a function returns, a variable holds or an alias stands for. */
  type?: NamePath;
  bases?: NamePath[];
  /** It has no body, as a prototype in C. */
  isDeclaration?: boolean;
  /** C's `static`. */
  isFileLocal?: boolean;
}

/** A name for a value. The name `*` stands for all of the value's members. */
export type Binding = [name: string, value: NamePath, line: number, scope: number, role?: BindingRole];

/** A `field` belongs to the class around its scope. */
export type BindingRole = 'import' | 'export' | 'field' | 'global';

export type Mention = [path: NamePath, line: number, scope: number];

export interface Import {
  module: string;
  line: number;
  scope: number;
  /** `relative` is looked for beside the file, `name` is a path of names, and `mod` is Rust's. */
  form?: 'require' | 'relative' | 'name' | 'mod';
  /** The name after Python's `from … import`, which may be a module too. */
  member?: string;
}
