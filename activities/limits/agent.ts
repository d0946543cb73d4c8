import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Hook } from '../../dsl/compiled-flow';
import { UsageError } from '../../project/errors';
import { COMMON_TOOLS, enforceableLimits, knowsRules } from '../../project/limits/check';
import type { Limits } from '../../project/limits/read';
import { wholeRule } from '../../project/limits/rules';
import type { AgentSpec } from '../../protocol/step';
import { digest } from '../../storage/digest';
import { Git } from '../../storage/git/git';
import { type ActivityContext, fatal } from '../context';
import { isWithin } from '../sandbox/paths';
import type { FileLimits } from '../sandbox/policy';
import { trustedVariables } from '../sandbox/program';
import { type Rule, rulesFor } from '../sandbox/rules';
import { Sandbox } from '../sandbox/sandbox';
import { guardsFor, openingsFor } from './guards';
import { neededBy } from './hook-files';
import { tellUser } from './notice';
import { PathRules } from './paths';

/** Each is a mount, and the time that bubblewrap needs to start a command grows with the square of their number. */
const MAX_GUARDS = 200;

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
  const needed =
    agent.runner === 'claude' ? limits.hooks.flatMap((hook) => neededBy(hook, limits.places, true)) : [];
  return Sandbox.open(activity, readOnly, await fileLimits(activity, limits, needed));
}

/** The same, with the hook's own files in sight. */
export async function sandboxForHook(
  activity: ActivityContext,
  agent: AgentSpec,
  hook: Hook,
): Promise<Sandbox> {
  const limits = limitsOf(activity, agent);
  return Sandbox.open(
    activity,
    agent.readOnly,
    await fileLimits(activity, limits, neededBy(hook, limits.places, false)),
  );
}

async function fileLimits(
  activity: ActivityContext,
  { deny, ask, places }: Limits,
  needed: string[],
): Promise<FileLimits | undefined> {
  const [denied, asked] = [new PathRules(deny, places), new PathRules(ask, places)];
  if (denied.all.length + asked.all.length === 0) return undefined;
  // The files are searched once for each step, and again if the rules change.
  const record = activity.step.part(`guards-${digest(JSON.stringify(deny), 12)}`);
  const guards = await record.once(async () => {
    if (denied.all.length === 0) return [];
    const git = new Git(places.top, trustedVariables(activity));
    const tracked = existsSync(join(places.top, '.git')) ? await git.list('ls-files', '-z') : [];
    const all = await guardsFor(denied, places, tracked, activity.variables.PATH ?? '');
    if (all.length > MAX_GUARDS) {
      const message = `Permission rules name ${all.length} paths, and the sandbox guards only ${MAX_GUARDS} of them. Name their folders instead.`;
      await tellUser(activity, message);
    }
    return all
      .toSorted((one, other) => Number(other.access === 'none') - Number(one.access === 'none'))
      .slice(0, MAX_GUARDS);
  });
  const isNeeded = ({ path }: Rule): boolean => needed.some((one) => isWithin(path, one));
  const kept = guards.map((guard): Rule => (isNeeded(guard) ? { ...guard, access: 'read' } : guard));
  const isHidden = (path: string): boolean =>
    kept.some((one) => one.access === 'none' && isWithin(path, one.path));
  return {
    guards: kept,
    openings: [
      ...rulesFor('write', openingsFor(denied, places, kept, activity.variables.PATH ?? '')),
      ...rulesFor('read', needed.filter(isHidden)),
    ],
    accessTo: (path) => (denied.at(path, 'read') ? 'none' : denied.at(path, 'write') ? 'read' : 'write'),
    isSkipped: (path, root) => asked.at(path, 'read') !== undefined && !asked.at(root, 'read'),
  };
}
