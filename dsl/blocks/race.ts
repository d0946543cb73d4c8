import { place } from '../analysis/context';
import { readOptions } from '../analysis/options';
import { branchesOf, nodeOf, sequenceOf } from '../analysis/structure';
import type { Race } from '../compiled-flow';
import type { BlockSite } from './block-site';

export function race(block: BlockSite): Race {
  const { flow, item } = block;
  const start = { kind: 'race', ...place(item.span, flow) } as const;
  readOptions(block, block, {});
  const [only, ...more] = item.items;
  if (!only || more.length > 0 || only.kind === 'choice') {
    if (only) flow.reporter.report(item.span, 'race-of-sequence');
    return { ...start, branches: [sequenceOf(item.items, item.span, flow)] };
  }
  if (only.kind !== 'parallel') return { ...start, branches: [nodeOf(only, flow)] };
  const { branches, origins } = branchesOf(only, flow);
  flow.previous = { kind: 'either', origins };
  return { ...start, branches };
}
