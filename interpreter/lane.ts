import type { Checkout, Node } from '../dsl/compiled-flow';
import { WITHIN } from '../protocol/failure';
import type { Item } from './blocks/items';
import type { Execution } from './effects';

/** How often each node has run. A race counts apart, and hands its counts up when it is over. */
export class PassCounts {
  readonly counts = new Map<string, number>();

  constructor(private readonly outer?: PassCounts) {}

  of(node: string): number {
    return this.counts.get(node) ?? this.outer?.of(node) ?? 0;
  }

  next(node: string): number {
    this.counts.set(node, this.of(node) + 1);
    return this.of(node);
  }

  raise(counts: Iterable<[node: string, count: number]>): void {
    for (const [node, count] of counts) this.counts.set(node, Math.max(count, this.of(node)));
  }
}

/** The start of a lane's ids or slots, and the passes that they end with. */
interface Naming {
  prefix: string;
  passes: PassCounts;
}

interface Place {
  ids: Naming;
  slots: Naming;
  order: number[];
  counter: { length: number };
  checkout?: Checkout;
  item?: string;
}

function naming(prefix: string): Naming {
  return { prefix, passes: new PassCounts() };
}

/** One thread of the flow. It names its executions the same way however its siblings interleave with it. */
export class Lane {
  constructor(
    private readonly place: Place = { ids: naming(''), slots: naming(''), order: [], counter: { length: 0 } },
  ) {}

  get passes(): PassCounts {
    return this.place.ids.passes;
  }

  /** The name of the item that it is in. */
  get itemName(): string | undefined {
    return this.place.item;
  }

  next<N extends Node>(node: N): Execution<N> {
    const { ids, slots, order, counter, checkout, item } = this.place;
    const pass = ids.passes.next(node.id);
    return {
      id: `${ids.prefix}${node.id}${pass > 1 ? `~${pass}` : ''}`,
      node,
      slot: `${slots.prefix}${slots.passes.next(node.id)}${checkout ? ` ${checkout.branch}` : ''}`,
      order: [...order, counter.length++],
      checkout,
      item,
    };
  }

  /** Branches hold different nodes, so they can share their parent's names. */
  branch(fork: Execution, index: number): Lane {
    return new Lane({ ...this.place, order: [...fork.order, index], counter: { length: 0 } });
  }

  /** For a race's branches to start from. How far a loser got in one pass has no bearing on the slots of the next. */
  racing(fork: Execution): Lane {
    const ids = { ...this.place.ids, passes: new PassCounts(this.passes) };
    return new Lane({ ...this.place, ids, slots: naming(`${fork.slot}/`) });
  }

  item(block: Execution, { index, key, name }: Item): Lane {
    const names = { ids: naming(`${block.id}.${index}/`), slots: naming(`${block.slot}.${key}/`) };
    const item = block.item === undefined ? name : block.item + WITHIN + name;
    return new Lane({ ...this.place, ...names, item }).branch(block, index);
  }

  /** The same thread, in a worktree. */
  within(checkout: Checkout): Lane {
    return new Lane({ ...this.place, checkout });
  }
}
