import { defaultRunner, obstacleTo, PROGRAMS } from '../../project/runners';
import { UsageError } from '../errors';
import type { Workspace } from '../workspace';
import type { ClientOperation } from './operation';

/** Whatever can run an agent here, the usual one first. */
export function availableRunners({ variables, settings }: Workspace): string[] {
  const setting = { variables, settings };
  const all = [defaultRunner(setting), ...Object.keys(PROGRAMS), ...Object.keys(settings.endpoints)];
  return [...new Set(all)].filter((runner) => !obstacleTo(runner, setting));
}

/** Reads `all`, `gemini, codex` or `gemini: design; codex: implement`. Throws if one of them cannot run. */
export function teamOf(agents: string, workspace: Workspace): { agent: string; job: string }[] {
  const available = availableRunners(workspace);
  const named = agents
    .split(agents.includes(':') ? /[;\n]|,(?=\s*[\w-]+:\s)/ : /[;,\s]/)
    .filter((one) => one.trim());
  const everyone = available.length > 0 ? available : [defaultRunner(workspace)];
  return (/^\s*(all)?\s*$/i.test(agents) ? everyone : named).map((entry) => {
    const [written = '', ...rest] = entry.split(':').map((part, index) => (index === 0 ? part.trim() : part));
    const name = available.includes(written) ? written : written.toLowerCase();
    // Someone with a key and no `claude` program still has Claude.
    const agent =
      name === 'claude' && !available.includes(name) && available.includes('anthropic') ? 'anthropic' : name;
    const obstacle = obstacleTo(agent, workspace);
    if (obstacle) throw new UsageError(`${written} cannot take part: ${obstacle}`);
    const job = rest.join(':').trim();
    return { agent, job: job && `Your part: ${job}` };
  });
}

export const team: ClientOperation = ({ workspace }, { agents }) => teamOf(agents as string, workspace);
