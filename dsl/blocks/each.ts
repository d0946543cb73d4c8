import { place } from '../analysis/context';
import { EVERY_ITEM, NO_AGENT, type Origin } from '../analysis/inference';
import { readOptions } from '../analysis/options';
import { orVariable, subject, variableName, wholeNumber, yesOrNo } from '../analysis/readers';
import { sequenceOf } from '../analysis/structure';
import { isVariable } from '../analysis/templates';
import type { Argument, Each } from '../compiled-flow';
import type { BlockSite } from './block-site';

const OPTIONS = {
  over: subject,
  as: variableName,
  limit: orVariable(wholeNumber(1)),
  after: variableName,
  carry: variableName,
  flat: yesOrNo,
};

export function each(block: BlockSite): Each {
  const { flow, item, owner, options = [] } = block;
  const start = place(item.span, flow);
  const {
    over = { list: [] },
    as = 'item',
    limit,
    after,
    carry,
    flat,
  } = readOptions(block, block, OPTIONS, 'over');
  if (carry && (limit ?? after ?? flat) !== undefined) flow.reporter.report(item.span, 'carry-runs-in-order');
  if (options.every(({ name }) => name && name.text !== 'over')) {
    flow.reporter.report(item.span, 'wrong-form', { name: owner, form: 'each({files}, as=file) => [ … ]' });
  }
  const carried: Origin[] = [];
  const given = new Map([[as, originOfItems(over, block)]]);
  if (carry) given.set(carry, { kind: 'either', origins: carried });
  const body = flow.variables.inEach(item, given, () => sequenceOf(item.items, item.open.span, flow));
  carried.push(flow.previous ?? NO_AGENT);
  if (!carry) flow.previous = { kind: 'results', origin: flow.previous ?? NO_AGENT };
  return { kind: 'each', ...start, over, as, limit: limit ?? (carry ? 1 : 8), after, carry, flat, body };
}

function originOfItems(over: Argument, { flow, item }: BlockSite): Origin {
  const [only, ...more] = 'text' in over ? over.text : [];
  if (only === undefined || more.length > 0 || !isVariable(only)) return NO_AGENT;
  const found = flow.variables.lookUp(only.variable, item);
  if (found.kind !== 'variable') return NO_AGENT;
  flow.inference.require(found.origin, 'list', only.path);
  return { kind: 'part', origin: found.origin, path: [...only.path, EVERY_ITEM] };
}
