import type { AgentStep, Shape, VariableReference } from '../compiled-flow';
import { MAX_INFERRED_PARTS } from '../limits';

type Path = VariableReference['path'];

/** Where a value or a status comes from, as far as agents have a part in it. */
export type Origin =
  | { kind: 'agent'; step: AgentStep }
  /** Whichever of these ran last. Of none, for a step that is no agent. */
  | { kind: 'either'; origins: Origin[] }
  /** The list of a group's outputs. */
  | { kind: 'branches'; origins: Origin[] }
  /** The list of an `each` block's results. */
  | { kind: 'results'; origin: Origin }
  /** What lies at a path inside another value, such as the item of an `each`. */
  | { kind: 'part'; origin: Origin; path: Path };

export const NO_AGENT: Origin = { kind: 'either', origins: [] };

export function either(...origins: (Origin | undefined)[]): Origin {
  return { kind: 'either', origins: origins.filter((origin) => origin !== undefined) };
}

/** What a use asks of the part of a value at its path. */
export type ExpectedType = 'any' | 'list' | 'number' | 'boolean' | 'truth' | 'status';

/** The index that stands for every item of a list. */
export const EVERY_ITEM = -1;

const ANY: Shape = { type: 'any' };

interface Requirement {
  expected: ExpectedType;
  path: Path;
  /** Equal for equal requirements. */
  key: string;
}

/** Works out from later uses what each agent must be asked for: a shape, a verdict, or leave to say nothing. */
export class Inference {
  private readonly uses: [Origin, Requirement][] = [];
  private readonly met = new Map<Origin, Set<string>>();
  private readonly inferred = new Set<AgentStep>();

  require(origin: Origin, expected: ExpectedType, path: Path = []): void {
    if (expected !== 'any' || path.length > 0) this.uses.push([origin, requirementOf(expected, path)]);
  }

  /** Call it last: in a loop, a use can come before the step that it is about. */
  apply(): void {
    for (const use of this.uses) {
      const pending = [use];
      for (let next = pending.pop(); next; next = pending.pop()) {
        if (!this.isNew(...next)) continue;
        const [origin, requirement] = next;
        if (origin.kind === 'agent') this.ask(origin.step, requirement);
        else for (const onward of passedOn(origin, requirement)) pending.push(onward);
      }
    }
  }

  private isNew(origin: Origin, { path, key }: Requirement): boolean {
    const met = this.met.get(origin) ?? new Set();
    const isOneTooMany = met.size >= MAX_INFERRED_PARTS && path.length > 0 && !isAboutOneBranch(origin, path);
    if (met.has(key) || isOneTooMany) return false;
    this.met.set(origin, met.add(key));
    return true;
  }

  private ask(step: AgentStep, { expected, path }: Requirement): void {
    if (expected === 'status') step.verdict = true;
    else if (expected === 'truth' && path.length === 0) step.mayBeEmpty = true;
    else if (!step.output || this.inferred.has(step)) {
      step.output = widen(step.output ?? ANY, expected, path);
      this.inferred.add(step);
    }
  }
}

function requirementOf(expected: ExpectedType, path: Path): Requirement {
  return { expected, path, key: JSON.stringify([expected, path]) };
}

function isAboutOneBranch(origin: Origin, [index]: Path): boolean {
  return origin.kind === 'branches' && typeof index === 'number' && index !== EVERY_ITEM;
}

/** What a requirement on a value means for the values that it is made of. */
function passedOn(
  origin: Exclude<Origin, { kind: 'agent' }>,
  requirement: Requirement,
): [Origin, Requirement][] {
  const { expected, path } = requirement;
  if (origin.kind === 'either') return origin.origins.map((each) => [each, requirement]);
  if (origin.kind === 'part') {
    return expected === 'status' ? [] : [[origin.origin, requirementOf(expected, [...origin.path, ...path])]];
  }
  const [index, ...rest] = path;
  const isAboutParts =
    expected === 'status' || (typeof index === 'number' && (expected !== 'any' || rest.length > 0));
  if (!isAboutParts) return [];
  const all = origin.kind === 'results' ? [origin.origin] : origin.origins;
  const parts = isAboutOneBranch(origin, path) ? all.slice(Number(index), Number(index) + 1) : all;
  const inner = requirementOf(expected, rest);
  return parts.map((part) => [part, inner]);
}

/** Adds to a shape, in place where it can. Where two uses disagree, the first one stands. */
function widen(shape: Shape, expected: Exclude<ExpectedType, 'status'>, [first, ...rest]: Path): Shape {
  const isFree = shape.type === 'any';
  if (first === undefined) {
    if (!isFree || expected === 'any' || expected === 'truth') return shape;
    return expected === 'list' ? { type: 'list', items: ANY } : { type: expected };
  }
  if (typeof first === 'number' || (first === 'length' && rest.length === 0)) {
    const list = isFree ? widen(shape, 'list', []) : shape;
    if (list.type === 'list' && first !== 'length') list.items = widen(list.items, expected, rest);
    return list;
  }
  const object: Shape = isFree ? { type: 'object', fields: {}, open: true } : shape;
  if (object.type !== 'object') return object;
  const value = widen((Object.hasOwn(object.fields, first) && object.fields[first]) || ANY, expected, rest);
  // A plain assignment would lose a field named `__proto__`.
  Object.defineProperty(object.fields, first, {
    value,
    enumerable: true,
    writable: true,
    configurable: true,
  });
  return object;
}
