import { basename, join } from 'node:path';
import type { AgentProgram } from '../../dsl/programs';
import type { Variables } from '../../project/variables';
import type { ActivityContext } from '../context';
import { realPath } from '../sandbox/paths';
import { userHome } from '../sandbox/policy';
import { NEEDS } from './needs';
import type { Folder } from './needs/needs';

/** Where a program has this folder when the user runs it. */
export function usualFolder({ path, variable, namesParent }: Folder, variables: Variables): string {
  const moved = variables[variable];
  if (!moved) return join(userHome(variables), path);
  return namesParent ? join(moved, basename(path)) : moved;
}

/** Holds a program's private folders. All steps of a run share it, also after a resume. */
export function privateHome({ home, context }: ActivityContext, name: AgentProgram): string {
  return join(realPath(home.scratch(context.scratch ?? context.spool).programs), name);
}

/**
 * What a program has in place of its usual folder, such as `~/.codex`. Agents can write there, so whoever reads it
 * must expect links and pipes.
 */
export function stateFolder(activity: ActivityContext, name: AgentProgram): string {
  const [folder] = NEEDS[name].folders;
  return activity.settings.sandbox === 'off'
    ? realPath(usualFolder(folder, activity.variables))
    : join(privateHome(activity, name), folder.path);
}
