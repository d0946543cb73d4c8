import { PROGRAM_NAMES } from '../dsl/programs';
import { UsageError } from './errors';
import { defaultRunner, type RunnerContext, whyUnavailable } from './runners';

/** Whatever can run an agent here, the usual one first. */
export function availableRunners({ variables, settings }: RunnerContext): string[] {
  const setting = { variables, settings };
  const all = [defaultRunner(setting), ...PROGRAM_NAMES, ...Object.keys(settings.endpoints)];
  return [...new Set(all)].filter((runner) => !whyUnavailable(runner, setting));
}

/** Reads `all`, `gemini, codex` or `gemini: design; codex: implement`. Throws if one of them cannot run. */
export function teamOf(agents: string, setting: RunnerContext): { agent: string; job: string }[] {
  const available = availableRunners(setting);
  const named = agents
    .split(agents.includes(':') ? /[;\n]|,(?=\s*[\w-]+:\s)/ : /[;,\s]/)
    .filter((one) => one.trim());
  const everyone = available.length > 0 ? available : [defaultRunner(setting)];
  return (/^\s*(all)?\s*$/i.test(agents) ? everyone : named).map((entry) => {
    const [written = '', ...rest] = entry.split(':').map((part, index) => (index === 0 ? part.trim() : part));
    const name = available.includes(written) ? written : written.toLowerCase();
    // Someone with a key and no `claude` program still has Claude.
    const agent =
      name === 'claude' && !available.includes(name) && available.includes('anthropic') ? 'anthropic' : name;
    const obstacle = whyUnavailable(agent, setting);
    if (obstacle) throw new UsageError(`${written} cannot take part: ${obstacle}`);
    const job = rest.join(':').trim();
    return { agent, job: job && `Your part: ${job}` };
  });
}
