import { place } from '../analysis/context';
import { NO_AGENT } from '../analysis/inference';
import { readOptions } from '../analysis/options';
import { sequenceOf } from '../analysis/structure';
import type { Defer } from '../compiled-flow';
import type { BlockSite } from './block-site';

export function defer(block: BlockSite): Defer {
  const { flow, item } = block;
  const start = place(item.span, flow);
  readOptions(block, block, {});
  if (item.capture) flow.reporter.report(item.capture.span, 'defer-has-no-output');
  // The body runs later, so the steps around it follow one another.
  const before = flow.previous;
  flow.previous = NO_AGENT;
  const body = flow.variables.inCleanUp(() => sequenceOf(item.items, item.open.span, flow));
  flow.previous = before;
  return { kind: 'defer', ...start, body };
}
