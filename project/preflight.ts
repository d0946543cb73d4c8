import { join } from 'node:path';
import type { Agent, CompiledFlow, Node } from '../dsl/compiled-flow';
import { isProgram } from '../dsl/programs';
import { walk } from '../dsl/walk';
import { missingParams, type RunOptions } from '../interpreter';
import { leavesOf } from '../interpreter/conditions';
import { readerOfEvent } from '../interpreter/event';
import { lackForClaude } from './claude-service';
import { UsageError } from './errors';
import { checkLimits } from './limits/check';
import { findProjectRoot, homePathFrom } from './locations';
import { addressOf, findMcpEntry, readMcpEntries } from './mcp';
import { modelsFor, noModelFor } from './model-choice';
import { modelSlips } from './model-names';
import { priceWarning } from './models';
import { defaultRunner, type RunnerContext, whyUnavailable } from './runners';
import { sandboxProblem } from './sandbox';
import { misspeltSettings } from './settings/misspelt';
import { askForReview, isUnreviewed } from './unreviewed';
import { OWN_WORKFLOWS } from '../protocol/workflow-types';

const SAMPLE_EVENTS = {
  file: '{"path": "inbox/a.md"}',
  push: '{"commit": "HEAD"}',
  webhook: '{"body": {"name": "Ada"}}',
  github: '{"number": 1}',
};

interface StartContext extends RunnerContext {
  /** Where the run will work. */
  cwd: string;
}

/** Everything that would fail a run part-way, and can be known before it starts. */
export function startProblems(flow: CompiledFlow, options: RunOptions, context: StartContext): string[] {
  const { cwd, variables } = context;
  const unconfined = context.settings.sandbox === 'required' && sandboxProblemFor(flow, context);
  return [
    ...(unconfined ? [`the setting \`sandbox\` is required, but ${unconfined}`] : []),
    ...nameProblems(flow),
    ...misspeltSettings(findProjectRoot(cwd), homePathFrom(variables, cwd), variables),
    ...paramProblems(flow, options.params),
    ...modelSlips(flow, options.params, context.settings).map(({ message }) => message),
    ...stepProblems(flow, options, context),
    ...mcpProblems(flow, context),
    ...checkLimits(flow, context).problems,
  ];
}

/** What a person should know before the run starts, though it can. */
export function startWarnings(flow: CompiledFlow, options: RunOptions, context: StartContext): string[] {
  const { endpoints, prices, runner: chosen } = context.settings;
  const usual = defaultRunner(context);
  const nodes = [...walk(flow.body)];
  const unpriced = nodes.flatMap((node) => {
    const runner = runnerOf(node, flow, options, usual) ?? '';
    const endpoint = endpoints[runner];
    const model = modelOf(node, runner, context);
    return (endpoint && model && priceWarning(model, prices, endpoint)) || [];
  });
  const standsIn =
    !chosen && isProgram(usual) && nodes.some((node) => runnerOf(node, flow, options, '') === '');
  const unconfined = sandboxProblemFor(flow, context);
  const without =
    context.settings.sandbox === 'off'
      ? "Agents' commands run with no sandbox"
      : 'The run will wait for you before its first sandboxed command';
  return [
    ...(standsIn
      ? [`${lackForClaude(context.variables)}, so \`${usual}\` runs the agents, under your own login.`]
      : []),
    ...(unconfined ? [`${without}: ${unconfined}`] : []),
    ...new Set(unpriced),
    ...checkLimits(flow, context).warnings,
    ...unreadDotenvs(context).map((path) => `${askForReview(path)}. Until then it is not read.`),
  ];
}

function unreadDotenvs({ cwd, variables }: StartContext): string[] {
  const paths = [...new Set([findProjectRoot(cwd), cwd])].map((folder) => join(folder, '.env'));
  return paths.filter((path) => isUnreviewed(homePathFrom(variables, cwd), path));
}

function sandboxProblemFor(flow: CompiledFlow, context: RunnerContext): string | undefined {
  const usual = defaultRunner(context);
  const willRun = ({ runner = usual }: Agent): boolean => !whyUnavailable(runner, context);
  const isSandboxed = (node: Node): boolean =>
    (node.kind === 'command' && node.sandbox === true) ||
    (node.kind === 'worktree' && node.setup !== undefined);
  const needsOne = Object.values(flow.agents).some(willRun) || [...walk(flow.body)].some(isSandboxed);
  return needsOne ? sandboxProblem(context) : undefined;
}

export function nameProblems({ name }: CompiledFlow): string[] {
  return OWN_WORKFLOWS.includes(name) ? [`Tenuto uses the name ${name} itself. Give the flow another`] : [];
}

export function paramProblems(flow: CompiledFlow, given: Record<string, string>): string[] {
  const known = flow.params.map(({ name }) => name);
  const unknown = Object.keys(given).filter((name) => !known.includes(name));
  const missing = missingParams(flow, given).map(
    ({ name, description }) => `  -p ${name}=…${description ? `  ${description}` : ''}`,
  );
  return [
    unknown.length > 0 &&
      `${flow.name} has no parameter ${unknown.join(', ')}. It takes ${known.join(', ') || 'none'}`,
    missing.length > 0 && `${flow.name} needs these parameters:\n${missing.join('\n')}`,
  ].filter((problem) => problem !== false);
}

/** Only a trigger brings an event, unless the starter gives one. */
export function eventProblems(flow: CompiledFlow, { event }: Pick<RunOptions, 'event'>): string[] {
  const { name, trigger } = flow;
  const reader = event === undefined && readerOfEvent(flow);
  if (!reader) return [];
  return [
    trigger
      ? `${name} reads {event}. Use \`tenuto trigger add\`, or give \`tenuto run\` a sample, as in --event '${SAMPLE_EVENTS[trigger.on.source]}'`
      : `${name} calls ${reader.name}, which reads {event}, but it has no \`@on\`. Move the steps that they share to a flow with parameters`,
  ];
}

function stepProblems(flow: CompiledFlow, options: RunOptions, context: RunnerContext): string[] {
  const nodes = [...walk(flow.body)];
  const usual = defaultRunner(context);
  // A flow that asks whether an agent is available has its own answer to its absence.
  const asked = nodes
    .flatMap(conditionsOf)
    .flatMap((one) => (one.kind === 'available' && one.known ? [one.runner ?? usual] : []));
  const reported = new Set(asked);
  return nodes.flatMap((node) => {
    const runner = runnerOf(node, flow, options, usual);
    if (!runner || reported.has(runner)) return [];
    const endpoint = context.settings.endpoints[runner];
    const lacksModel = endpoint && !modelOf(node, runner, context);
    const obstacle = whyUnavailable(runner, context) ?? (lacksModel && noModelFor(runner));
    // Only an endpoint can suit one step and not the next.
    if (obstacle || !endpoint) reported.add(runner);
    return obstacle ? `${where(node)} cannot run: ${obstacle}` : [];
  });
}

/** An agent does without a server that cannot start, so only the file itself can be in its way, if it names a tool. */
function mcpProblems(flow: CompiledFlow, context: StartContext): string[] {
  const nodes = [...walk(flow.body)];
  const steps = nodes.filter((node) => node.kind === 'mcp');
  const limited = [...Object.values(flow.agents), ...nodes.filter((node) => node.kind === 'agent')];
  const namesTool = limited.some(({ tools }) => tools?.some((tool) => tool.startsWith('mcp__')));
  if (steps.length === 0 && !namesTool) return [];
  const broken = usageErrorOf(() => readMcpEntries(context.cwd));
  if (broken) return [broken];
  const entries = readMcpEntries(context.cwd);
  return [...new Map(steps.toReversed().map((step) => [step.server, step])).values()].flatMap((step) => {
    const problem = usageErrorOf(() => addressOf(findMcpEntry(step.server, entries), context.variables));
    return problem ? `${where(step)} cannot run: ${problem}` : [];
  });
}

function usageErrorOf(attempt: () => unknown): string | undefined {
  try {
    return void attempt();
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}

function runnerOf(node: Node, flow: CompiledFlow, options: RunOptions, usual: string): string | undefined {
  // Who runs such a step is known only when it starts.
  if ('using' in node && node.using) return undefined;
  if ('agent' in node) return flow.agents[node.agent]?.runner ?? usual;
  return asksModel(node, options) ? usual : undefined;
}

function modelOf(node: Node, runner: string, { settings }: RunnerContext): string | undefined {
  return modelsFor('agent' in node ? { runner, model: node.model } : { runner, base: 'judge' }, settings)[0];
}

function where(node: Node): string {
  return `${'name' in node ? node.name : 'the condition'} on line ${node.at.line}`;
}

function conditionsOf(node: Node): ReturnType<typeof leavesOf> {
  return 'arms' in node
    ? (node.arms ?? []).flatMap(({ tests }) => tests.flatMap(({ condition }) => leavesOf(condition)))
    : [];
}

export function asksModel(node: Node, { fallback, unattended }: Omit<RunOptions, 'params'>): boolean {
  if (node.kind !== 'checkpoint') return conditionsOf(node).some(({ kind }) => kind === 'model');
  return (
    (node.fallback ?? fallback) === 'auto-approve' && (unattended === true || node.timeoutMs !== undefined)
  );
}
