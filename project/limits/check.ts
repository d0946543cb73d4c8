import type { Agent, CompiledFlow, Hook, Node } from '../../dsl/compiled-flow';
import { isProgram } from '../../dsl/programs';
import { walk } from '../../dsl/walk';
import { UsageError } from '../errors';
import { findProjectRoot } from '../locations';
import { ANTHROPIC } from '../models';
import { defaultRunner, type RunnerContext } from '../runners';
import { isCodexRule } from './codex-settings';
import { canRun, isAdvisory, isHookFor, showHook, TOOL_EVENTS } from './hooks';
import type { Workplace } from './places';
import { type LimitedAgent, type Limits, readLimits } from './read';
import { namesTool, parseRules, showRule, wholeRule } from './rules';
import { WEB_TOOL_NAMES, webLimit } from './web';

/** Those that Tenuto can take from any runner, by Claude Code's names. */
export const COMMON_TOOLS = ['Read', 'Glob', 'Grep', 'Edit', 'Write', 'Bash', ...WEB_TOOL_NAMES];
/** The other events at which a hook can stop something. */
const BLOCKING_EVENTS = ['UserPromptSubmit', 'PermissionRequest', 'PostToolBatch', 'Stop', 'SubagentStop'];
const MOST_SHOWN = 3;

/** The built-in agent and `claude` go by every rule and hook. The other programs know none of them. */
export function knowsRules(runner: string): boolean {
  return runner === 'claude' || !isProgram(runner);
}

/** Throws a `UsageError` if one of them cannot be read, or cannot be enforced under the agent's runner. */
export function enforceableLimits(agent: LimitedAgent, workplace: Workplace): Limits {
  const limits = readLimits(agent, workplace);
  const { runner, limits: own } = agent;
  if (own?.isolation && !workplace.isInWorktree && !agent.readOnly)
    throw new UsageError(`${own.file} has \`isolation: worktree\`, so put the step in a \`worktree\` block`);
  const unknown = [
    own?.hooks?.some(({ event }) => TOOL_EVENTS.includes(event)) && 'hooks',
    own?.maxTurns && 'maxTurns',
    own?.dontAsk && 'permissionMode: dontAsk',
  ].find(Boolean);
  if (unknown && !knowsRules(runner))
    throw new UsageError(
      `\`${runner}\` cannot enforce \`${unknown}\` in ${own?.file}. The built-in agent and \`claude\` can`,
    );
  const guard = limits.hooks.find(
    (hook) =>
      isUnrunnableGuard(hook) &&
      toolsOf(agent, limits).some((tool) => !tool.startsWith('Web') && isHookFor(hook, tool)),
  );
  if (guard && !isProgram(runner)) throw new UsageError(cannotRun(guard));
  return limits;
}

export function isUnrunnableGuard(hook: Hook): boolean {
  return hook.event === 'PreToolUse' && !canRun(hook) && !isAdvisory(hook);
}

export function cannotRun(hook: Hook): string {
  const { type, shell = type } = hook.handler;
  return `${showHook(hook)} is a \`${shell}\` hook, and the built-in agent runs only shell commands. The runner \`claude\` can run it`;
}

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
      for (const warning of warningsAbout(agent, limits)) warnings.add(warning);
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

function toolsOf({ tools }: LimitedAgent, { deny }: Limits): string[] {
  const names = tools?.flatMap((entry) => /^[\w*]+/.exec(entry) ?? []);
  const granted = parseRules(names ?? ['*'], { file: '', root: '' });
  return COMMON_TOOLS.filter((tool) => wholeRule(granted, tool) && !wholeRule(deny, tool));
}

function warningsAbout(agent: LimitedAgent, limits: Limits): string[] {
  const { runner } = agent;
  const skipped = runner === 'claude' ? [] : [...new Set(unapplied(agent, limits))];
  const more = skipped.length > MOST_SHOWN ? `, and ${skipped.length - MOST_SHOWN} more` : '';
  const web =
    runner === ANTHROPIC ? toolsOf(agent, limits).filter((tool) => WEB_TOOL_NAMES.includes(tool)) : [];
  return [
    limits.readOnly && !agent.readOnly && `Agents cannot change files, because of ${limits.readOnly}.`,
    skipped.length > 0 &&
      `${isProgram(runner) ? `\`${runner}\`` : 'The built-in agent'} does not apply ${skipped.slice(0, MOST_SHOWN).join(', ')}${more}.`,
    ...web.map((tool) => {
      const { obstacle } = webLimit(limits, tool);
      return (
        obstacle &&
        `Agents do without web tools that run at the model service, where ${obstacle} cannot be applied.`
      );
    }),
  ].filter((warning) => typeof warning === 'string');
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
