import type { Family, Import } from '../facts/shapes';
import { goResolver } from '../imports/go';
import { pythonFileOf, pythonResolver } from '../imports/python';
import { cratesIn, rustModule } from '../imports/rust';
import { scriptResolver } from '../imports/script';
import { includeResolver, rubyResolver } from '../imports/search-path';
import { folderOf, join, remembered, type Resolution, type Resolver, type Tree } from '../imports/tree';
import type { CodeFile } from '../model';
import { SHARES_NAMES } from './declare';
import { OUTSIDE, Space, type Unit, type Value } from './space';

/** The project's modules, packages and namespaces, and which of them each import means. */
export class Modules {
  readonly units = new Map<string, Unit>();
  private readonly shared = remembered(() => new Space());
  private readonly crates: Map<string, string>;
  private readonly resolvers: Partial<Record<Family, Resolver>>;

  constructor(
    private readonly tree: Tree,
    files: CodeFile[],
  ) {
    for (const file of files) {
      const { facts, path } = file;
      if (facts)
        this.units.set(path, { file, facts, module: this.spaceOf(file), scopes: [], resolutions: [] });
    }
    this.crates = cratesIn(tree);
    this.resolvers = {
      script: scriptResolver(tree),
      python: pythonResolver(tree),
      go: goResolver(tree, (path) => this.units.get(path)?.facts.package),
      c: includeResolver(tree),
      ruby: rubyResolver(tree),
    };
  }

  resolveImports(unit: Unit): void {
    unit.resolutions = unit.facts.imports.map((one) => this.resolve(unit, one));
  }

  /** The value of the file's import with this number. */
  imported({ facts, resolutions }: Unit, index: number): Value {
    const resolution = resolutions[index];
    if (!resolution) return facts.imports[index]?.module.startsWith('.') ? undefined : OUTSIDE;
    if (facts.family === 'python') return this.python(resolution.module ?? '');
    return this.units.get(resolution.files[0] ?? '')?.module;
  }

  /** A Go package's name, which need not be its folder's. */
  importName({ facts, resolutions }: Unit, index: number): string {
    const name = this.units.get(resolutions[index]?.files[0] ?? '')?.facts.package;
    return name ?? facts.imports[index]?.module.replace(/[/.]v\d+$/, '').replace(/.*[/-]/, '') ?? '';
  }

  crate(name: string): Space | undefined {
    return this.units.get(this.crates.get(name) ?? '')?.module;
  }

  above(space: Space): Space | undefined {
    return space.pythonPath === undefined ? space.parent : this.python(folderOf(space.pythonPath));
  }

  below({ pythonPath }: Space, name: string): Space | undefined {
    if (pythonPath === undefined) return undefined;
    const path = join(pythonPath, name);
    return pythonFileOf(this.tree, path) || this.tree.directlyIn(path).length > 0
      ? this.python(path)
      : undefined;
  }

  /** A folder with no `__init__.py` is a package too. */
  private readonly python = remembered((path) => {
    const space = this.units.get(pythonFileOf(this.tree, path) ?? '')?.module ?? new Space();
    space.pythonPath = path;
    return space;
  });

  private spaceOf(file: CodeFile): Space {
    const { facts, path } = file;
    if (facts?.family === 'go') return this.shared(`go ${facts.package} ${folderOf(path)}`);
    if (facts && SHARES_NAMES[facts.family]) return this.shared(facts.family);
    return Object.assign(new Space(), { file });
  }

  private resolve(unit: Unit, one: Import): Resolution | undefined {
    const { facts, file } = unit;
    if (one.form === 'name') return undefined;
    if (facts.family !== 'rust') return this.resolvers[facts.family]?.(file.path, one);
    const inline = facts.definitions
      .filter(({ kind, line, endLine }) => kind === 'namespace' && line <= one.line && one.line <= endLine)
      .map(({ name }) => name);
    const resolution = rustModule(this.tree, file.path, one, inline);
    const child = this.units.get(resolution?.files[0] ?? '')?.module;
    const parent = inline.reduce((outer, name) => outer.child(name), unit.module);
    if (child && rootOf(parent) !== child) child.parent ??= parent;
    return resolution;
  }
}

export function rootOf(space: Space): Space {
  let root = space;
  while (root.parent) root = root.parent;
  return root;
}
