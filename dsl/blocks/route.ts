import { place } from '../analysis/context';
import { NO_AGENT } from '../analysis/inference';
import { readOptions } from '../analysis/options';
import { questionOf } from '../analysis/questions';
import { subject } from '../analysis/readers';
import { armsOf, sequenceOf } from '../analysis/structure';
import type { Route } from '../compiled-flow';
import type { BlockSite } from './block-site';

export function route(block: BlockSite): Route {
  const { flow, item } = block;
  const start = { kind: 'route', ...place(item.span, flow) } as const;
  const { about } = readOptions(block, block, { about: subject }, 'about');
  const [choice, ...more] = item.items;
  if (choice?.kind !== 'choice' || more.length > 0) {
    if (choice) flow.reporter.report(item.span, 'route-without-arms');
    sequenceOf(item.items, item.span, flow);
    return { ...start, arms: [] };
  }
  for (const { tests } of choice.arms) {
    const extra = tests[1] ?? tests.find(({ capture }) => capture);
    if (extra) flow.reporter.report(extra.token.span, 'route-arm');
  }
  // A route always ends in one of its arms, so nothing after it is about the step before it.
  flow.previous &&= NO_AGENT;
  const arms = armsOf(choice, flow, (token, site) =>
    token.expression?.kind === 'else' ? token.expression : questionOf(token.prose, site),
  );
  return { ...start, about, arms };
}
