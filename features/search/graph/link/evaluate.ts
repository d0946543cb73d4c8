import { WHOLE_MODULE } from '../facts/script-modules';
import { BUILT_IN, type Family, GLOBAL, type NamePath, PARENT, RESULT, UNKNOWN } from '../facts/shapes';
import { type Modules, rootOf } from './modules';
import { type Lazy, OUTSIDE, type Scope, type Space, type Value } from './space';

/** There is no such name, as against a name whose value is not known. */
export const ABSENT = 'absent';
type Found = Value | typeof ABSENT;

/** Longer chains of aliases are given up, so that none can overflow the stack. */
const MOST_DEPTH = 200;

/** Where a method names its class's members without `this`. */
const IMPLICIT_THIS = new Set<Family>(['java', 'csharp', 'c', 'ruby']);
const SELF: Partial<Record<Family, string[]>> = {
  rust: ['self', 'Self'],
  ruby: ['self'],
  go: [],
};
/** Rust's methods that hand on the value inside, which is the one that `Option<T>` and its like are taken for. */
const PASS_THROUGH = new Set(['unwrap', 'expect', 'clone', 'as_ref', 'as_mut']);

/** Follows names through scopes, imports, declared types and base classes. */
export class Evaluator {
  /** Whether the last evaluation went through an import that is a guess. */
  isGuess = false;
  private depth = 0;

  constructor(private readonly modules: Modules) {}

  /** The value after each part of the path. */
  trace(path: NamePath, scope: Scope, line: number): Found[] {
    const [head = UNKNOWN, ...parts] = path.split('.');
    const { family } = scope.unit.facts;
    let value = this.head(head, scope, line);
    const values = [value];
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index] ?? '';
      if (family === 'rust' && PASS_THROUGH.has(part) && parts[index + 1] === RESULT) index++;
      else value = this.step(value, part, family);
      values.push(value);
    }
    return values;
  }

  value(lazy: Lazy): Value {
    if (!lazy.result) {
      if (lazy.isBusy || this.depth > MOST_DEPTH) return undefined;
      const wasGuess = this.isGuess;
      [lazy.isBusy, this.isGuess] = [true, false];
      this.depth++;
      const values = this.trace(lazy.path, lazy.scope, lazy.line);
      this.depth--;
      // A type that the project does not define is another's.
      const isForeign = values.length === 1 && lazy.scope.unit.facts.family !== 'ruby';
      const last = values.at(-1);
      lazy.result = {
        value: last !== ABSENT ? last : isForeign ? OUTSIDE : undefined,
        isGuess: this.isGuess,
      };
      [lazy.isBusy, this.isGuess] = [false, wasGuess];
    }
    this.isGuess ||= lazy.result.isGuess;
    return lazy.result.value;
  }

  basesOf(space: Space): Space[] {
    return (space.bases ?? []).map((base) => this.value(base)).filter((base) => typeof base === 'object');
  }

  member(space: Space, name: string, visited = new Set<Space>()): Found {
    if (visited.has(space) || visited.size > 50 * MOST_DEPTH) return ABSENT;
    visited.add(space);
    const own = this.own(space, name, Infinity, visited);
    if (own !== ABSENT) return own;
    const below = this.modules.below(space, name);
    if (below) return below;
    for (const base of this.basesOf(space)) {
      const inherited = this.member(base, name, visited);
      if (inherited !== ABSENT) return inherited;
    }
    if (space.kind === 'variable' || space.kind === 'type') {
      const held = space.type && this.value(space.type);
      return typeof held === 'object' ? this.member(held, name, visited) : held;
    }
    const whole = space.inside && this.wholeOf(space);
    return typeof whole === 'object' ? this.member(whole, name, visited) : ABSENT;
  }

  /** What `module.exports = …` gave. */
  wholeOf(module: Space): Found {
    return this.own(module, WHOLE_MODULE, Infinity);
  }

  private step(value: Found, part: string, family: Family): Found {
    if (part === RESULT) return typeof value === 'object' ? this.resultOf(value) : undefined;
    if (value === ABSENT) return family === 'ruby' ? undefined : OUTSIDE;
    if (typeof value !== 'object') return value;
    if (part === PARENT || (part === 'super' && family === 'rust')) return this.modules.above(value);
    if (part === 'new' && family === 'ruby') return value;
    const found = this.member(value, part);
    // A CommonJS module's default export is the module.
    if (part === WHOLE_MODULE && value.inside && typeof found !== 'object') return value;
    // It must come from the library that the module passes on with `export *`.
    const passedOn = found === ABSENT && value.inside ? value.bindings?.get('*') : undefined;
    if (passedOn?.some((wildcard) => this.value(wildcard) === OUTSIDE)) return OUTSIDE;
    // A field may be set in ways that are not read, so its absence says nothing.
    return found === ABSENT && value.kind ? undefined : found;
  }

  private resultOf(space: Space): Value {
    if (space.kind === 'function' || space.kind === 'method') return space.type && this.value(space.type);
    const callee = space.inside ? this.wholeOf(space) : space;
    return typeof callee === 'object' && callee.kind && callee.kind !== 'variable' ? callee : undefined;
  }

  private head(name: string, scope: Scope, line: number): Found {
    const { unit, self, module } = scope;
    const { family } = unit.facts;
    if (name === UNKNOWN) return undefined;
    if (name === BUILT_IN) return OUTSIDE;
    if (name === GLOBAL) return family === 'rust' ? OUTSIDE : unit.module;
    if (/^@\d/.test(name)) {
      this.isGuess ||= Boolean(unit.resolutions[Number(name.slice(1))]?.isGuess);
      return this.modules.imported(unit, Number(name.slice(1)));
    }
    if ((SELF[family] ?? ['this']).includes(name)) return self;
    if (family === 'rust') {
      if (name === 'crate') return rootOf(module);
      if (name === 'mod') return module;
      if (name === 'super') return module.parent;
    } else if (name === (family === 'csharp' ? 'base' : 'super'))
      return (self && this.basesOf(self)[0]) ?? OUTSIDE;
    const found = this.lookUp(name, scope, line);
    return found === ABSENT && family === 'rust' ? (this.modules.crate(name) ?? ABSENT) : found;
  }

  private lookUp(name: string, start: Scope, line: number): Found {
    const { family } = start.unit.facts;
    const hasImplicitThis = IMPLICIT_THIS.has(family);
    for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
      const { kind, own, space, self, parent } = scope;
      const before = kind === 'body' ? line : Infinity;
      const spaces =
        kind === 'type' && !(family === 'python' && scope === start) ? [] : [own ?? [], space].flat();
      // `namespace A.B` sees the names of `A` too.
      if (kind === 'namespace' && family !== 'java')
        for (let outer = space.parent; outer && outer !== parent?.space; outer = outer.parent)
          spaces.push(outer);
      for (const one of spaces) {
        const found = this.own(one, name, before);
        if (found !== ABSENT) return found;
      }
      if (hasImplicitThis && self && self !== parent?.self) {
        const found = this.member(self, name);
        // A class's own name means the class, not its constructor.
        if (found !== ABSENT && self.symbols[0]?.name !== name) return found;
      }
      for (const one of spaces) {
        const found = this.throughWildcards(one, name, new Set());
        if (found !== ABSENT) return found;
      }
    }
    return ABSENT;
  }

  /** With `visited`, it also looks through wildcards. */
  private own(space: Space, name: string, line: number, visited?: Set<Space>): Found {
    const defined = space.members?.get(name);
    if (defined) return defined;
    const bindings = space.bindings?.get(name)?.filter(({ isBusy }) => !isBusy) ?? [];
    const latest = line === Infinity ? undefined : bindings.findLast((one) => one.line <= line);
    if (latest) return this.value(latest);
    // A field may start as null and be set later.
    const values = bindings.map((one) => this.value(one));
    if (values.length > 0)
      return (
        values.find((one) => typeof one === 'object') ?? (values.includes(undefined) ? undefined : OUTSIDE)
      );
    return visited ? this.throughWildcards(space, name, visited) : ABSENT;
  }

  private throughWildcards(space: Space, name: string, visited: Set<Space>): Found {
    for (const wildcard of space.bindings?.get('*') ?? []) {
      const wasGuess = this.isGuess;
      const source = this.value(wildcard);
      const found = typeof source === 'object' ? this.member(source, name, visited) : ABSENT;
      if (found !== ABSENT) return found;
      this.isGuess = wasGuess;
    }
    return ABSENT;
  }
}
