import type { Agent, CompiledFlow, Node } from '../../dsl/compiled-flow';
import { isProgram } from '../../dsl/programs';
import { walk } from '../../dsl/walk';
import { UsageError } from '../errors';
import { findProjectRoot } from '../locations';
import { ANTHROPIC } from '../models';
import { defaultRunner, type RunnerContext } from '../runners';
import { isCodexRule } from './codex-settings';
import { COMMON_TOOLS, enforceableLimits, toolsOf } from './enforceable';
import { canRun, showHook, TOOL_EVENTS } from './hooks';
import type { LimitedAgent, Limits } from './read';
import { namesTool, showRule } from './rules';
import { WEB_TOOL_NAMES, webLimit } from './web';

/** The other events at which a hook can stop something. */
const BLOCKING_EVENTS = ['UserPromptSubmit', 'PermissionRequest', 'PostToolBatch', 'Stop', 'SubagentStop'];
const MOST_SHOWN = 3;

/** What would stop a flow's agents, and what a person should know of their limits, before the run starts. */
export function checkLimits(
  flow: CompiledFlow,
  context: RunnerContext & { cwd: string },
): { problems: string[]; warnings: string[] } {
  const { cwd, variables } = context;
  const [project, usual] = [findProjectRoot(cwd), defaultRunner(context)];
  const [problems, warnings] = [new Set<string>(), new Set<string>()];
  for (const { agent: defined, tools, isInWorktree, isChosenLater } of usesOf(flow)) {
    // `claude` can enforce the most, so what stops it stops any runner.
    const agent = { ...defined, tools, runner: isChosenLater ? 'claude' : (defined.runner ?? usual) };
    try {
      const limits = enforceableLimits(agent, { cwd, project, variables, isInWorktree });
      const found = isChosenLater ? warningsAboutChoices(agent, limits) : warningsAbout(agent, limits);
      for (const warning of found) warnings.add(warning);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      problems.add(`a limit cannot be kept: ${error.message}`);
    }
  }
  return { problems: [...problems], warnings: [...warnings] };
}

interface Use {
  agent: Agent;
  tools?: string[];
  isInWorktree: boolean;
  isChosenLater: boolean;
}

/** Each different way in which the flow uses an agent. */
function usesOf(flow: CompiledFlow): Use[] {
  const nodes = [...walk(flow.body)];
  const inWorktrees = new Set<Node>(
    nodes.flatMap((node) => (node.kind === 'worktree' ? [...walk(node)] : [])),
  );
  const uses = new Map<string, Use>();
  for (const node of nodes) {
    const agent = 'agent' in node && flow.agents[node.agent];
    if (!agent) continue;
    const how = {
      tools: ('tools' in node && node.tools) || agent.tools,
      isInWorktree: inWorktrees.has(node),
      isChosenLater: 'using' in node && node.using !== undefined,
    };
    uses.set(JSON.stringify([node.agent, how]), { agent, ...how });
  }
  return [...uses.values()];
}

function warningsAbout(agent: LimitedAgent, limits: Limits): string[] {
  const { runner } = agent;
  const web =
    runner === ANTHROPIC ? toolsOf(agent, limits).filter((tool) => WEB_TOOL_NAMES.includes(tool)) : [];
  return [
    ...(limits.readOnly && !agent.readOnly
      ? [`Agents cannot change files, because of ${limits.readOnly}.`]
      : []),
    ...(runner === 'claude'
      ? []
      : doesNotApply(isProgram(runner) ? `\`${runner}\`` : 'The built-in agent', unapplied(agent, limits))),
    ...web
      .flatMap((tool) => webLimit(limits, tool).obstacle ?? [])
      .map(
        (obstacle) =>
          `Agents do without web tools that run at the model service, where ${obstacle} cannot be applied.`,
      ),
  ];
}

/** For a step whose runner is known only when it starts. The programs other than `claude` all leave out the same. */
function warningsAboutChoices(agent: LimitedAgent, limits: Limits): string[] {
  return [
    ...warningsAbout({ ...agent, runner: ANTHROPIC }, limits),
    ...doesNotApply(
      'If `using` chooses a program other than `claude`, it',
      unapplied({ ...agent, runner: 'codex' }, limits),
    ),
  ];
}

function doesNotApply(who: string, limits: string[]): string[] {
  const all = [...new Set(limits)];
  const more = all.length > MOST_SHOWN ? `, and ${all.length - MOST_SHOWN} more` : '';
  return all.length > 0 ? [`${who} does not apply ${all.slice(0, MOST_SHOWN).join(', ')}${more}.`] : [];
}

function unapplied(
  { runner, disallowedTools = [] }: LimitedAgent,
  { deny, ask, only, hooks, others }: Limits,
): string[] {
  const mattering = hooks.filter(({ event }) => [...TOOL_EVENTS, ...BLOCKING_EVENTS].includes(event));
  if (!isProgram(runner))
    return [
      ...mattering.filter((hook) => !TOOL_EVENTS.includes(hook.event) || !canRun(hook)).map(showHook),
      ...others,
    ];
  const rules = [...deny, ...ask].filter(
    (rule) =>
      !disallowedTools.includes(rule.text) &&
      !isCodexRule(rule) &&
      (rule.tool.startsWith('mcp__') ||
        (rule.specifier && COMMON_TOOLS.some((tool) => namesTool(rule, tool)))),
  );
  return [
    ...rules.map(showRule),
    ...mattering.map(showHook),
    ...(only ? [`\`dontAsk\` in ${only.file}`] : []),
    ...others,
  ];
}
