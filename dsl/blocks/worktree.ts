import { place } from '../analysis/context';
import { readOptions } from '../analysis/options';
import { sequenceOf } from '../analysis/structure';
import type { Worktree } from '../plan';
import type { BlockSite } from './block-site';

export function worktree(block: BlockSite): Worktree {
  const { flow, item } = block;
  readOptions(block, block, {});
  return { kind: 'worktree', ...place(item.span, flow), body: sequenceOf(item.items, item.open.span, flow) };
}
