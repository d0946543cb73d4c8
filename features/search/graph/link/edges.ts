import { usePath } from '../facts/rust';
import { GLOBAL, type Import, type Mention } from '../facts/shapes';
import { type CodeFile, type CodeNode, type CodeSymbol, CONSTRUCTORS, type Edge } from '../model';
import { ABSENT, type Evaluator } from './evaluate';
import { type Guesser, meantBy } from './guess';
import type { Overrides } from './overrides';
import type { Scope, Space, Unit } from './space';

export interface Tools {
  evaluator: Evaluator;
  guesser: Guesser;
  overrides: Overrides;
  fileAt: (path: string) => CodeFile;
}

/** Makes the edges that start in one file. */
export class FileEdges {
  /** The files that it surely depends on, and itself. */
  private readonly near = new Set<CodeFile>();
  private readonly used = new Set<CodeSymbol>();
  private readonly lastTo = new Map<CodeNode, Edge>();

  constructor(
    private readonly unit: Unit,
    private readonly tools: Tools,
  ) {
    this.near.add(unit.file);
  }

  link(): void {
    const { facts, scopes } = this.unit;
    const unsure = facts.calls.filter((call) => !this.linkCall(call));
    for (const reference of facts.references) this.linkReference(reference);
    for (const [name, path, line, scope, role] of facts.bindings)
      if ((role === 'import' || role === 'export') && name !== '*')
        this.linkReference([path, line, scope], true);
    for (const [index, one] of facts.imports.entries()) this.linkImport(one, index);
    for (const [path, line, index] of unsure)
      for (const symbol of this.tools.guesser.guess(path, this.unit.file, this.near))
        this.add(scopes[index]?.node ?? this.unit.file, symbol, 'call', line, true);
  }

  /** Returns false if only a guess is left. */
  private linkCall([path, line, index]: Mention): boolean {
    const { evaluator, overrides } = this.tools;
    const scope = this.unit.scopes[index];
    if (!scope) return true;
    evaluator.isGuess = false;
    const values = evaluator.trace(path, scope, line);
    let callee = values.at(-1);
    if (typeof callee === 'object' && callee.inside) callee = evaluator.wholeOf(callee);
    // A bare name with an unknown value is a parameter or a variable.
    if (typeof callee !== 'object') return callee !== ABSENT && (callee !== undefined || values.length === 1);
    const { isGuess } = evaluator;
    const isType = callee.kind === 'interface' || callee.kind === 'type' || callee.kind === 'class';
    if (isType && !this.constructs(path, callee)) return true;
    const isRuby = this.unit.facts.family === 'ruby';
    // In Ruby a variable never holds a method, but only what that returned.
    if (isRuby && !isType && callee.symbols[0]?.name !== path.replace(/.*\./, '')) return true;
    const isRead = isRuby && callee.kind === 'variable';
    this.addAll(scope, callee, isRead ? 'reference' : 'call', line, isGuess);
    for (const name of isType ? [...CONSTRUCTORS, callee.symbols[0]?.name ?? ''] : []) {
      const constructor = evaluator.member(callee, name);
      if (typeof constructor === 'object' && constructor.kind === 'method')
        this.addAll(scope, constructor, 'call', line, isGuess);
    }
    const receiver = values.at(-2) ?? scope.self;
    if (callee.kind === 'method' && !/^(super|base)\b/.test(path))
      for (const override of overrides.of(typeof receiver === 'object' ? receiver : undefined, callee))
        this.addAll(scope, override, 'call', line, true);
    return true;
  }

  /** An instance is taken for its class, so a variable that is called must not pass for a construction. */
  private constructs(path: string, { kind, symbols }: Space): boolean {
    const name = path.replace(/.*\./, '');
    return kind === 'class' && (name === symbols[0]?.name || /^([A-Z]|(super|cls)$)/.test(name));
  }

  private linkReference([path, line, index]: Mention, isImport = false): void {
    const scope = this.unit.scopes[index];
    if (!scope) return;
    const { evaluator } = this.tools;
    evaluator.isGuess = false;
    const values = evaluator.trace(path, scope, line);
    for (const value of isImport ? values.slice(-1) : values) {
      // A Ruby module that only leads to the next name is a namespace.
      const isPassed = this.unit.facts.family === 'ruby' && value !== values.at(-1);
      if (typeof value !== 'object' || isPassed) continue;
      // To export a symbol is not to use it.
      if (!isImport || value.symbols[0]?.file !== this.unit.file)
        this.addAll(scope, value, 'reference', line, evaluator.isGuess);
    }
  }

  private linkImport(one: Import, index: number): void {
    const { file, resolutions } = this.unit;
    const { module, line } = one;
    const { files: paths = [], isGuess = false } = resolutions[index] ?? {};
    const files = one.form === 'name' ? this.filesNamedBy(one) : paths.map(this.tools.fileAt);
    file.imports.push({ module, line, files, isGuess });
    for (const target of files) this.add(file, target, 'import', line, isGuess);
  }

  /** For `use`, `using` and Java's `import`. A namespace stands for those of its files that this one uses. */
  private filesNamedBy({ module, line, scope: index }: Import): CodeFile[] {
    const { facts, scopes, file } = this.unit;
    const scope = scopes[index];
    const path =
      facts.family === 'rust' ? usePath(module) : facts.family === 'java' ? `${GLOBAL}.${module}` : module;
    const values = scope ? this.tools.evaluator.trace(path, scope, line) : [];
    const target = values.findLast((value) => typeof value === 'object');
    if (!target) return [];
    if (target.file) return [target.file];
    if (target.kind) return meantBy(file, target.symbols).meant.map((symbol) => symbol.file);
    if (target !== values.at(-1)) return [];
    const inside = [...this.used].filter((symbol) =>
      target.members?.get(symbol.name)?.symbols.includes(symbol),
    );
    return [...new Set(inside.map((symbol) => symbol.file))];
  }

  private addAll({ node }: Scope, target: Space, kind: Edge['kind'], line: number, isGuess: boolean): void {
    const chosen = meantBy(this.unit.file, target.symbols);
    for (const symbol of chosen.meant) {
      this.add(node, symbol, kind, line, isGuess || chosen.isGuess);
      this.used.add(symbol);
    }
  }

  private add(from: CodeNode, to: CodeNode, kind: Edge['kind'], line: number, isGuess: boolean): void {
    if (from === to && kind !== 'call') return;
    const last = this.lastTo.get(to);
    if (last?.from === from && last.kind === kind && (last.line === line || kind === 'reference')) {
      last.isGuess &&= isGuess;
      return;
    }
    const edge = { from, to, kind, line, isGuess };
    this.lastTo.set(to, edge);
    from.outgoing.push(edge);
    to.incoming.push(edge);
    if (!isGuess) this.near.add(to.kind === 'file' ? to : to.file);
  }
}
