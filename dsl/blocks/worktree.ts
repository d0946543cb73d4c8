import { place } from '../analysis/context';
import { readOptions } from '../analysis/options';
import { template, yesOrNo } from '../analysis/readers';
import { sequenceOf } from '../analysis/structure';
import type { Worktree } from '../plan';
import type { BlockSite } from './block-site';

const OPTIONS = { branch: template, from: template, merge: yesOrNo };

export function worktree(block: BlockSite): Worktree {
  const { flow, item } = block;
  const start = place(item.span, flow);
  const options = readOptions(block, block, OPTIONS);
  const body = sequenceOf(item.items, item.open.span, flow);
  return { kind: 'worktree', ...start, ...options, merge: options.merge ?? true, body };
}
