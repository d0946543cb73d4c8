import { MAX_INFERRED_PARTS } from '../limits';
import type { AgentStep, Shape, VariableReference } from '../plan';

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
export type Want = 'any' | 'list' | 'number' | 'boolean' | 'truth' | 'status';

/** The index that stands for every item of a list. */
export const EVERY_ITEM = -1;

interface Need {
  origin: Origin;
  want: Want;
  path: Path;
}

/** Works out from later uses what each agent must be asked for: a shape, a verdict, or leave to say nothing. */
export class Inference {
  private readonly needs: Need[] = [];
  private readonly met = new Map<Origin, Set<string>>();
  private readonly inferred = new Set<AgentStep>();

  need(origin: Origin, want: Want, path: Path = []): void {
    if (want !== 'any' || path.length > 0) this.needs.push({ origin, want, path });
  }

  /** Call it last: in a loop, a use can come before the step that it is about. */
  apply(): void {
    // The list grows while it is read, as each need is passed on towards the agents.
    for (const need of this.needs) if (this.isNew(need)) this.passOn(need);
  }

  private isNew({ origin, want, path }: Need): boolean {
    const met = this.met.get(origin) ?? new Set();
    this.met.set(origin, met);
    const key = `${want} ${path.map((part) => (typeof part === 'number' ? `[${part}]` : part)).join('.')}`;
    const isOneTooMany = path.length > 0 && origin.kind !== 'branches' && met.size >= MAX_INFERRED_PARTS;
    if (met.has(key) || isOneTooMany) return false;
    met.add(key);
    return true;
  }

  private passOn({ origin, want, path }: Need): void {
    const [index, ...rest] = path;
    switch (origin.kind) {
      case 'agent':
        return this.ask(origin.step, want, path);
      case 'either':
        return origin.origins.forEach((each) => this.need(each, want, path));
      case 'part':
        return want === 'status' ? undefined : this.need(origin.origin, want, [...origin.path, ...path]);
      case 'results':
      case 'branches': {
        const all = origin.kind === 'results' ? [origin.origin] : origin.origins;
        if (want !== 'status' && typeof index !== 'number') return;
        const isOne = origin.kind === 'branches' && typeof index === 'number' && index !== EVERY_ITEM;
        return (isOne ? all.slice(index, index + 1) : all).forEach((each) => this.need(each, want, rest));
      }
    }
  }

  private ask(step: AgentStep, want: Want, path: Path): void {
    if (want === 'status') step.verdict = true;
    else if (want === 'truth' && path.length === 0) step.mayBeEmpty = true;
    else if (!step.output || this.inferred.has(step)) {
      step.output = widen(step.output ?? { type: 'any' }, want, path);
      this.inferred.add(step);
    }
  }
}

/** Where two uses disagree, the first one stands. */
function widen(shape: Shape, want: Exclude<Want, 'status'>, [first, ...rest]: Path): Shape {
  const isFree = shape.type === 'any';
  if (first === undefined) {
    if (!isFree || want === 'any' || want === 'truth') return shape;
    return want === 'list' ? { type: 'list', items: { type: 'any' } } : { type: want };
  }
  if (typeof first === 'number' || (first === 'length' && rest.length === 0)) {
    const list = isFree ? widen(shape, 'list', []) : shape;
    return list.type === 'list' && first !== 'length'
      ? { type: 'list', items: widen(list.items, want, rest) }
      : list;
  }
  if (!isFree && shape.type !== 'object') return shape;
  const fields = shape.type === 'object' ? shape.fields : {};
  const field = (Object.hasOwn(fields, first) && fields[first]) || { type: 'any' };
  return { type: 'object', fields: { ...fields, [first]: widen(field, want, rest) }, open: true };
}
