import type { EffectName, Entry } from './entry';

// A block's clean-up has removed what the block's steps made. So a resumed run takes such a block over whole, or
// starts it again. Its `cleanup` entry has the order of a fork, with its steps in branch 0.

const MAKES_NOTHING: EffectName[] = ['ask', 'decide', 'event', 'sleep', 'notify', 'race', 'turn'];

/** The blocks that start again in a resumed run. */
export class RestartedBlocks {
  /** Their `cleanup` entries. */
  readonly blocks: Entry[];
  private readonly around: (entry: Entry) => Entry[];
  /** For each block, the position of its first step that may have made something. */
  private readonly starts = new Map<Entry, number>();

  /** A clean-up that failed does not start its own block again, as no step of the block is left to need anything. */
  constructor(
    entries: Entry[],
    runsAgain: (entry: Entry) => boolean,
    isUnchanged: (node: string) => boolean,
  ) {
    const cleaned = entries.filter(({ effect }) => effect === 'cleanup');
    const cleanedAround = blocksAround(cleaned);
    const unfinished = new Set(
      entries
        .filter(runsAgain)
        .flatMap((entry) => cleanedAround(entry).filter((block) => isStepOf(block, entry))),
    );
    this.blocks = cleaned.filter(
      (block) => unfinished.has(block) || block.isCutShort || !isUnchanged(block.node),
    );
    this.around = blocksAround(this.blocks);
    for (const entry of entries.filter(
      ({ effect, isReadOnly }) => !isReadOnly && !MAKES_NOTHING.includes(effect),
    )) {
      for (const block of this.around(entry).filter((one) => isStepOf(one, entry)))
        this.starts.set(block, Math.min(positionIn(block, entry), this.starts.get(block) ?? Infinity));
    }
  }

  /** Whether it is done again. What a block read, asked or waited for before it made anything is not. */
  has(entry: Entry): boolean {
    return this.around(entry).some(
      (block) => !isStepOf(block, entry) || positionIn(block, entry) >= (this.starts.get(block) ?? Infinity),
    );
  }

  isInCleanUp(entry: Entry): boolean {
    return this.around(entry).some((block) => !isStepOf(block, entry));
  }
}

/** Gives those of `blocks` that an entry is, or is in. */
function blocksAround(blocks: Entry[]): (entry: Entry) => Entry[] {
  const byOrder = new Map(blocks.map((block) => [block.order.join(), block]));
  return ({ order }) =>
    byOrder.size === 0 ? [] : order.flatMap((_, last) => byOrder.get(order.slice(0, last + 1).join()) ?? []);
}

function isStepOf(block: Entry, { order }: Entry): boolean {
  return order[block.order.length] === 0;
}

function positionIn(block: Entry, { order }: Entry): number {
  return order[block.order.length + 1] ?? 0;
}
