import type { FlowContext } from '../analysis/context';
import { NO_AGENT } from '../analysis/inference';
import type { Node } from '../compiled-flow';
import { keywordOf, type StepItem } from '../syntax/tree';
import { agent } from './agent';
import { ask } from './ask';
import { call } from './call';
import { checkpoint } from './checkpoint';
import { bash, cleanTreeGuard, tool } from './command';
import { guard } from './guard';
import { mcp } from './mcp';
import { type BUILT_IN_STEPS, CLEAN_TREE_GUARD } from './names';
import { operation } from './operation';
import { fail, notify, stop, wait } from './signals';
import { siteOf, type StepSite } from './step-site';
import { value } from './value';

type Compile = (step: StepSite) => Node;

const STEPS: Record<(typeof BUILT_IN_STEPS)[number], Compile> = {
  bash,
  sh: bash,
  mcp,
  tenuto: operation,
  '@ask-human': ask,
  '@call': call,
  '@fail': fail,
  '@notify': notify,
  '@stop': stop,
  '@value': value,
  '@wait': wait,
};
const BY_KEYWORD = new Map(Object.entries(STEPS));

export function stepOf(item: StepItem, flow: FlowContext): Node {
  const step = siteOf(item, flow);
  const node = definedStep(step) ?? (BY_KEYWORD.get(keywordOf(item.token)) ?? undefinedStep)(step);
  // After a call, what ran last is the end of the called flow.
  if (node.kind !== 'call') flow.previous = node.kind === 'agent' ? { kind: 'agent', step: node } : NO_AGENT;
  return node;
}

function definedStep(step: StepSite): Node | undefined {
  const { symbols } = step.flow;
  const { name, token } = step.item;
  // A definition may be named `mcp:status`, but not `Bash`.
  if (token.segments.length === 1 && symbols.isBuiltInStep(token)) return undefined;
  const toolEntry = name.startsWith('@') ? undefined : symbols.entry('tool', name.replace(/^tool:/i, ''));
  if (toolEntry) return tool(step, toolEntry);
  const guardEntry = symbols.entry('guard', name);
  if (name.replace(/^@/, '').toLowerCase() === CLEAN_TREE_GUARD) return cleanTreeGuard(step, guardEntry);
  return guardEntry && guard(step, guardEntry);
}

function undefinedStep(step: StepSite): Node {
  const { flow, item } = step;
  const { name, span } = item;
  const kind = flow.symbols.proseKind(name);
  if (kind) flow.reporter.report(span, 'prose-definition', { name, kind });
  else if (/^tool:/i.test(name))
    flow.reporter.report(span, 'unknown-tool', { name: name.slice('tool:'.length) });
  else return name.startsWith('@') ? checkpoint(step) : agent(step);
  return { kind: 'stop', ...step.base };
}
