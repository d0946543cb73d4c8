import type { Hook } from '../../dsl/compiled-flow';
import { UsageError } from '../../project/errors';
import { COMMON_TOOLS, enforceableLimits, knowsRules } from '../../project/limits/enforceable';
import type { Limits } from '../../project/limits/read';
import { wholeRule } from '../../project/limits/rules';
import type { AgentSpec } from '../../protocol/step';
import { type ActivityContext, fatal } from '../context';
import { Sandbox } from '../sandbox/sandbox';
import { fileLimits } from './file-limits';
import { neededBy, userScripts } from './hook-files';

/** They are read anew each time, so a change counts from the next call. One that cannot be kept ends the run. */
export function limitsOf({ context, variables }: ActivityContext, agent: AgentSpec): Limits {
  const { cwd, project, checkout } = context;
  try {
    return enforceableLimits(agent, { cwd, project, variables, isInWorktree: checkout !== undefined });
  } catch (error) {
    throw error instanceof UsageError ? fatal(`a limit cannot be kept: ${error.message}`) : error;
  }
}

/** The agent without the tools that its limits take away whole. */
export function restricted(agent: AgentSpec, { deny, ask, readOnly }: Limits): AgentSpec {
  const { runner, disallowedTools: own = [] } = agent;
  const taken = knowsRules(runner)
    ? [...own, ...deny.filter(({ specifier }) => specifier === undefined).map(({ text }) => text)]
    : [
        // Such a program cannot keep part of a tool, and cannot ask.
        ...own.map((entry) => entry.replace(/\(.*/s, '')),
        ...COMMON_TOOLS.filter((tool) => wholeRule([...deny, ...ask], tool)),
      ];
  return {
    ...agent,
    readOnly: agent.readOnly || readOnly !== undefined,
    disallowedTools: taken.length > 0 ? [...new Set(taken)] : undefined,
  };
}

/** The agent's sandbox, with the files that its limits close. */
export async function sandboxFor(
  activity: ActivityContext,
  agent: AgentSpec,
  readOnly = agent.readOnly,
): Promise<Sandbox> {
  const limits = limitsOf(activity, agent);
  // `claude` runs the hooks itself.
  const hooks = agent.runner === 'claude' ? limits.hooks : [];
  const needed = hooks.flatMap((hook) => neededBy(hook, limits.places, true));
  const scripts = hooks.flatMap((hook) => userScripts(hook, limits.places));
  return Sandbox.open(activity, readOnly, await fileLimits(activity, limits, needed), scripts);
}

/** The same, with the hook's own files in sight. */
export async function sandboxForHook(
  activity: ActivityContext,
  agent: AgentSpec,
  hook: Hook,
): Promise<Sandbox> {
  const limits = limitsOf(activity, agent);
  const files = await fileLimits(activity, limits, neededBy(hook, limits.places, false));
  return Sandbox.open(activity, agent.readOnly, files, userScripts(hook, limits.places));
}
