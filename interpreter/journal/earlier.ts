import { compareOrders, type Entry } from './entry';

/** An earlier run's entries, each of which one execution may take over. */
export class Earlier {
  private readonly unclaimed: Set<Entry>;
  /** Reversed, so that the first in the flow is popped first. */
  private readonly byBranch = new Map<string, Entry[]>();
  private readonly byHash = new Map<string, Entry[]>();

  constructor(entries: Entry[]) {
    this.unclaimed = new Set(entries);
    for (const entry of entries.toSorted(compareOrders).reverse()) {
      addTo(this.byBranch, branchKey(entry), entry);
      addTo(this.byHash, entry.hash, entry);
    }
  }

  /**
   * Equal steps are told apart by their branch or item, and then by their order. A step that is the only
   * one of its kind is found even if it has moved to another branch.
   */
  claim(wanted: Pick<Entry, 'hash' | 'order'>): Entry | undefined {
    const sameHash = this.byHash.get(wanted.hash);
    const entry =
      this.byBranch.get(branchKey(wanted))?.pop() ?? (sameHash?.length === 1 ? sameHash[0] : undefined);
    return entry && this.unclaimed.delete(entry) ? entry : undefined;
  }

  rest(): Entry[] {
    return [...this.unclaimed];
  }
}

function branchKey({ hash, order }: Pick<Entry, 'hash' | 'order'>): string {
  return `${hash} ${order.filter((_, index) => index % 2 === 1).join()}`;
}

function addTo(groups: Map<string, Entry[]>, key: string, entry: Entry): void {
  const group = groups.get(key);
  if (group) group.push(entry);
  else groups.set(key, [entry]);
}
