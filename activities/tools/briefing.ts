import type { AgentSpec } from '../../protocol/step';
import type { ActivityContext } from '../context';
import { scratchOf } from '../sandbox/sandbox';
import { commandLimit } from './bash';
import { Grants } from './grants';

const BOUNDS =
  '`.env` files and credentials are closed to you. You may not push, and not change git hooks, git config, ' +
  'flows, `.tenuto`, `.mcp.json` or the settings of agent programs, such as `.claude`. These limits are deliberate: if the task needs more, say so in your reply, and do not look for a way round.';
const SANDBOX =
  'Commands run in a sandbox. Other folders are read-only, and /tmp is emptied after each command. Other machines are reached over HTTP and HTTPS, ' +
  'through the proxy in $HTTPS_PROXY. The package registries are open. Any other host needs leave from a person, so use one only if the task needs it. ' +
  'localhost has only the servers that the same command started, and those that the settings allow.';

/** Tells an agent its bounds, so that it does not spend turns on finding them. */
export function briefing(activity: ActivityContext, agent: AgentSpec, hasSandboxedShell: boolean): string {
  const scratch = scratchOf(activity).path;
  const grants = new Grants(agent);
  const writes = agent.readOnly
    ? 'You can write only in the scratch folder.'
    : 'You can write only in those two folders. Commit only if you are asked to.';
  return [
    `The working folder is ${activity.context.cwd}. The platform is ${process.platform}, and the date is ${new Date().toISOString().slice(0, 10)}.`,
    `The scratch folder is ${scratch} ($TENUTO_SCRATCH in a shell). Put scripts and files that only this run needs there, not in the project. The run's other agents share it.`,
    ['edit', 'write', 'bash'].some((tool) => grants.has(tool))
      ? writes
      : 'You have no tool that writes files.',
    BOUNDS,
    hasSandboxedShell && SANDBOX,
    commandLimit(grants),
    'Reads and searches that you ask for in one turn run side by side.',
  ]
    .filter(Boolean)
    .join('\n');
}
