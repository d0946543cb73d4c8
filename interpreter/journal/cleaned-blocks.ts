import type { Entry } from './entry';

// A block's clean-up has removed what the block's steps made. So a resumed run takes such a block over whole, or
// does all of it again. Its `cleanup` entry has the order of a fork, with its steps in branch 0.

/** Gives the blocks, among these `cleanup` entries, that an entry is or is in. */
export function blocksAround(blocks: Entry[]): (entry: Entry) => Entry[] {
  const byOrder = new Map(blocks.map((block) => [block.order.join(), block]));
  return ({ order }) =>
    byOrder.size === 0 ? [] : order.flatMap((_, last) => byOrder.get(order.slice(0, last + 1).join()) ?? []);
}

/**
 * The `cleanup` entries of the blocks that start again. A clean-up that failed does not start its own block again, as
 * no step of the block is left to need anything.
 */
export function restartedBlocks(
  entries: Entry[],
  runsAgain: (entry: Entry) => boolean,
  isUnchanged: (node: string) => boolean,
): Entry[] {
  const blocks = entries.filter(({ effect }) => effect === 'cleanup');
  const around = blocksAround(blocks);
  const unfinished = new Set(
    entries
      .filter(runsAgain)
      .flatMap((entry) => around(entry).filter(({ order }) => entry.order[order.length] === 0)),
  );
  return blocks.filter((block) => unfinished.has(block) || block.isCutShort || !isUnchanged(block.node));
}
