import { agentNamed } from '../analysis/agents';
import type { Origin } from '../analysis/inference';
import { type Reader, readOptions, REPORTED } from '../analysis/options';
import {
  anything,
  dollars,
  duration,
  environmentNames,
  model,
  oneOf,
  toolNames,
  wholeNumber,
} from '../analysis/readers';
import { shape } from '../analysis/shapes';
import { isVariable } from '../analysis/templates';
import { type AgentStep, EFFORTS } from '../compiled-flow';
import { ALL_VARIABLES } from '../env-names';
import { isName } from '../syntax/names';
import { promptOf, type StepSite } from './step-site';

const conversation: Reader<{ name: string; origin: Origin }> = {
  expected: 'the name that an agent step captures, with no braces or quotes, as in `continue=impl`',
  read(data, { flow, item }) {
    const { variables, reporter, observer } = flow;
    if (data.kind !== 'word' || !isName(data.word)) return undefined;
    const { word: name, span } = data;
    observer?.value(flow, item, 'variable', name, span);
    const found = variables.lookUp(name, item);
    if (found.kind === 'variable') return { name, origin: found.origin };
    if (found.kind === 'captured-later') reporter.report(span, 'continues-nothing', { name });
    else if ('line' in found) reporter.report(span, found.kind, { name, line: found.line });
    else reporter.report(span, 'continues-nothing', { name, meant: variables.meantBy(name)?.name });
    return REPORTED;
  },
};

const OPTIONS = {
  model,
  effort: oneOf(...EFFORTS),
  timeout: duration,
  retry: wholeNumber(0),
  budget: dollars,
  tools: toolNames,
  output: shape,
  context: oneOf('none'),
  env: environmentNames,
  using: anything,
  continue: conversation,
};

export function agent(step: StepSite): AgentStep {
  const { flow, item, base } = step;
  const { name, span, token } = item;
  // An agent may be called `best`, but takes none of that block's own options.
  const isBest =
    /^best$/i.test(name) && step.options?.some((one) => /^(by|from|setup)$/i.test(one.name?.text ?? ''));
  if ((isBest || /^(each|race|route|worktree|serial|defer)$/i.test(name)) && token.options && !token.prompt) {
    flow.reporter.report(span, 'missing-body', { head: `${name}(…) =>` });
    return { kind: 'agent', ...base, agent: name, prompt: [], context: 'never' };
  }
  const runs = agentNamed(name, span, step);
  const options = readOptions(step, step, OPTIONS, 'model');
  if (options.env?.includes(ALL_VARIABLES)) flow.reporter.report(span, 'all-variables-for-agent');
  const written = promptOf(step, 'warn');
  const prompt = written?.length ? written : [name];
  // The front matter names a Claude model, which would mean nothing to another program or endpoint.
  const flowModel = (runs.runner ?? 'claude') === 'claude' ? flow.document.frontMatter.model : undefined;
  const node: AgentStep = {
    kind: 'agent',
    ...base,
    agent: flow.agents.keyOf(runs),
    prompt,
    context: options.context ? 'never' : prompt.some(isVariable) ? 'after-jump' : 'always',
    model: options.model ?? runs.model ?? flowModel,
    effort: options.effort,
    using: options.using,
    continues: options.continue?.name,
    timeoutMs: options.timeout,
    retries: options.retry,
    budgetUsd: options.budget,
    tools: options.tools,
    env: options.env,
    output: options.output,
  };
  flow.conversations.add(
    { step: node, span, flow, namesModel: options.model !== undefined },
    options.continue,
  );
  return node;
}
