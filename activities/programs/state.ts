import { basename, join } from 'node:path';
import type { AgentProgram } from '../../dsl/programs';
import type { Variables } from '../../project/variables';
import type { ActivityContext } from '../context';
import { realPath } from '../sandbox/paths';
import { userHome } from '../sandbox/policy';
import { type Limits, mayWriteByShell } from './abilities';
import { NEEDS } from './needs';
import type { Folder } from './needs/needs';

/** Where a program has this folder when the user runs it. */
export function usualFolder({ path, variable, namesParent }: Folder, variables: Variables): string {
  const moved = variables[variable];
  if (!moved) return join(userHome(variables), path);
  return namesParent ? join(moved, basename(path)) : moved;
}

/** A program, and the agent that it runs. */
export interface Tenant {
  name: AgentProgram;
  agent: Limits;
}

/**
 * Holds a program's private folders. The steps of a run share it, also after a resume. Agents that may not write have
 * another, or they could leave a hook for one that may.
 */
export function privateHome({ home, context }: ActivityContext, { name, agent }: Tenant): string {
  const { programs } = home.scratch(context.scratch ?? context.spool);
  return join(realPath(programs), mayWriteByShell(agent) ? name : `${name}-limited`);
}

/**
 * What a program has in place of its usual folder, such as `~/.codex`. Agents can write there, so whoever reads it
 * must expect links and pipes.
 */
export function stateFolder(activity: ActivityContext, tenant: Tenant): string {
  const [folder] = NEEDS[tenant.name].folders;
  return activity.settings.sandbox === 'off'
    ? realPath(usualFolder(folder, activity.variables))
    : join(privateHome(activity, tenant), folder.path);
}
