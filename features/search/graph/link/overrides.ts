import { append } from '../../../../dsl/lists';
import type { Evaluator } from './evaluate';
import type { Space, Unit } from './space';

/** More than this are no help to a reader, and would make the graph grow with calls times classes. */
const MOST_OVERRIDES = 20;

/** Finds the methods that may run in place of the one that a call names. */
export class Overrides {
  private readonly subtypes = new Map<Space, Space[]>();
  private readonly goTypes = new Map<string, Space[]>();
  private readonly goInterfaces = new Set<Space>();
  private readonly known = new Map<Space, Map<Space, Space[]>>();

  constructor(units: Unit[], evaluator: Evaluator) {
    const seen = new Set<Space>();
    for (const { scopes, facts } of units) {
      for (const { kind, space } of scopes) {
        if (kind !== 'type' || seen.has(space)) continue;
        seen.add(space);
        if (facts.family !== 'go')
          for (const base of evaluator.basesOf(space)) append(this.subtypes, base, space);
        else if (space.kind === 'interface') this.goInterfaces.add(space);
        else for (const name of space.members?.keys() ?? []) append(this.goTypes, name, space);
      }
    }
  }

  of(receiver: Space | undefined, method: Space): Space[] {
    const { parent: owner, symbols } = method;
    const name = symbols[0]?.name;
    if (!owner || !name) return [];
    const type = receiver?.kind === 'class' || receiver?.kind === 'interface' ? receiver : owner;
    const byMethod = this.known.get(type) ?? new Map<Space, Space[]>();
    this.known.set(type, byMethod);
    if (!byMethod.has(method)) {
      const types = this.goInterfaces.has(owner) ? this.satisfying(owner, name) : this.below(type);
      const methods = types.flatMap((one) => one.members?.get(name) ?? []).filter((one) => one !== method);
      byMethod.set(method, methods.length > MOST_OVERRIDES ? [] : methods);
    }
    return byMethod.get(method) ?? [];
  }

  private below(type: Space): Space[] {
    const types = new Set([type]);
    for (const one of types) for (const subtype of this.subtypes.get(one) ?? []) types.add(subtype);
    return [...types];
  }

  /** In Go, a type that has an interface's methods implements it. */
  private satisfying(contract: Space, name: string): Space[] {
    const wanted = [...(contract.members?.keys() ?? [])];
    return (this.goTypes.get(name) ?? []).filter(({ members }) => wanted.every((one) => members?.has(one)));
  }
}
