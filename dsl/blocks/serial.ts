import { place } from '../analysis/context';
import { readOptions } from '../analysis/options';
import { sequenceOf } from '../analysis/structure';
import type { Serial } from '../compiled-flow';
import type { BlockSite } from './block-site';

export function serial(block: BlockSite): Serial {
  const { flow, item } = block;
  readOptions(block, block, {});
  return { kind: 'serial', ...place(item.span, flow), body: sequenceOf(item.items, item.open.span, flow) };
}
