import type { Hook } from '../../dsl/compiled-flow';
import { isProgram } from '../../dsl/programs';
import { UsageError } from '../errors';
import { canRun, isAdvisory, isHookFor, showHook, TOOL_EVENTS } from './hooks';
import type { Workplace } from './places';
import { type LimitedAgent, type Limits, readLimits } from './read';
import { parseRules, wholeRule } from './rules';
import { WEB_TOOL_NAMES } from './web';

/** Those that Tenuto can take from any runner, by Claude Code's names. */
export const COMMON_TOOLS = ['Read', 'Glob', 'Grep', 'Edit', 'Write', 'Bash', ...WEB_TOOL_NAMES];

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
  // Nobody is there to leave that mode, so the run would pass with none of its work done.
  if (
    limits.isStartingMode &&
    !agent.readOnly &&
    toolsOf(agent, limits).some((tool) => /^(Edit|Write)$/.test(tool))
  )
    throw new UsageError(
      `${limits.readOnly} leaves agents unable to change files. To let them, put {"permissions": {"defaultMode": "default"}} in the project's .claude/settings.local.json. To keep them read-only, put "plan" there`,
    );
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

/** Those of the common tools that it has, in whole or in part. */
export function toolsOf({ tools }: LimitedAgent, { deny }: Limits): string[] {
  const names = tools?.flatMap((entry) => /^[\w*]+/.exec(entry) ?? []);
  const granted = parseRules(names ?? ['*'], { file: '', root: '' });
  return COMMON_TOOLS.filter((tool) => wholeRule(granted, tool) && !wholeRule(deny, tool));
}
