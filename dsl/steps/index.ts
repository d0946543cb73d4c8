import type { FlowContext } from '../analysis/context';
import { NO_AGENT } from '../analysis/inference';
import { CLEAN_TREE_GUARD } from '../analysis/symbol-table';
import type { Node } from '../compiled-flow';
import { keywordOf, type StepItem } from '../syntax/tree';
import { agent } from './agent';
import { ask } from './ask';
import { fail, notify, stop, value, wait } from './built-in';
import { call } from './call';
import { checkpoint } from './checkpoint';
import { bash, cleanTreeGuard, tool } from './command';
import { guard } from './guard';
import { mcp } from './mcp';
import { operation } from './operation';
import { siteOf, type StepSite } from './step-site';
import { isUserActivity, userActivity } from './user-activity';
import { waitFor } from './wait-for';

type Compile = (step: StepSite) => Node;

/** The steps that the language itself names, by their keywords. */
const STEPS = {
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
  '@wait-for': waitFor,
} satisfies Record<Lowercase<string>, Compile>;
const BY_KEYWORD = new Map<string, Compile>(Object.entries(STEPS));

export const STEP_KEYWORDS = Object.keys(STEPS);

/** The nodes that the keywords compile to. The interpreter's tables are checked against it. */
export type BuiltInStep = ReturnType<(typeof STEPS)[keyof typeof STEPS] | typeof userActivity>;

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
  if (isUserActivity(item)) return userActivity(step);
  const kind = flow.symbols.proseKind(name);
  if (kind) flow.reporter.report(span, 'prose-definition', { name, kind });
  else if (/^tool:/i.test(name))
    flow.reporter.report(span, 'unknown-tool', { name: name.slice('tool:'.length) });
  else return name.startsWith('@') ? checkpoint(step) : agent(step);
  return { kind: 'stop', ...step.base };
}
