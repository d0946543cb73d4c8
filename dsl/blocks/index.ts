import type { FlowContext } from '../analysis/context';
import { handlerKind } from '../analysis/false-handlers';
import { sequenceOf, withoutJumpsOut } from '../analysis/structure';
import type { Node } from '../compiled-flow';
import { textOf } from '../source/source';
import { nearest } from '../spelling';
import type { StepToken } from '../syntax/tokens';
import { type GroupItem, keywordOf } from '../syntax/tree';
import { best } from './best';
import type { BlockSite } from './block-site';
import { defer } from './defer';
import { each } from './each';
import { race } from './race';
import { route } from './route';
import { serial } from './serial';
import { worktree } from './worktree';

const BLOCKS = new Map<string, (block: BlockSite) => Node>(
  Object.entries({ best, defer, each, race, route, serial, worktree }),
);

export const BLOCK_KEYWORDS = [...BLOCKS.keys()];

export function blockOf(item: GroupItem, header: StepToken, flow: FlowContext): Node {
  const name = header.segments[0].text;
  const extra = header.segments[1] ?? header.prompt ?? header.capture;
  if (extra) flow.reporter.report(extra.span, 'expected', { found: textOf(extra.span), what: '`=>`' });

  const compile = BLOCKS.get(keywordOf(header));
  if (compile)
    return withoutJumpsOut(flow, () => compile({ flow, item, owner: name, options: header.options?.list }));
  const kind = flow.symbols.proseKind(name);
  const when = handlerKind(name);
  if (kind) flow.reporter.report(item.span, 'prose-definition', { name, kind });
  else if (when) flow.reporter.report(item.span, 'not-a-handler', { name, is: 'a name, not a block', when });
  else flow.reporter.report(item.span, 'unknown-block', { name, meant: nearest(name, BLOCKS.keys()) });
  return sequenceOf(item.items, item.span, flow);
}
