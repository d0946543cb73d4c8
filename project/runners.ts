import type { AgentProgram } from '../dsl/compiled-flow';
import { findProgram } from './path';
import type { Settings } from './settings';
import type { Variables } from './variables';

/** The runner that is Tenuto's own agent, on the Messages API. */
export const ANTHROPIC = 'anthropic';

/** Each agent program, and the npm package that installs it. */
export const PROGRAMS: Record<AgentProgram, string> = {
  claude: '@anthropic-ai/claude-code',
  codex: '@openai/codex',
  gemini: '@google/gemini-cli',
  qwen: '@qwen-code/qwen-code',
  opencode: 'opencode-ai',
};

export interface RunnerSetting {
  variables: Variables;
  settings: Settings;
}

export function isProgram(runner: string): runner is AgentProgram {
  return Object.hasOwn(PROGRAMS, runner);
}

/** What runs the agents that name no runner. With no key, a Claude subscription will do. */
export function defaultRunner({ variables, settings }: RunnerSetting): string {
  return (
    settings.runner ??
    (!variables.ANTHROPIC_API_KEY && findProgram('claude', variables) ? 'claude' : ANTHROPIC)
  );
}

/** Why this runner cannot work here, and what to do about it. */
export function whyUnavailable(runner: string, { variables, settings }: RunnerSetting): string | undefined {
  if (isProgram(runner)) {
    if (findProgram(runner, variables)) return undefined;
    return `\`${runner}\` is not on the PATH. Install it with: npm install -g ${PROGRAMS[runner]}`;
  }
  if (runner !== ANTHROPIC && !Object.hasOwn(settings.endpoints, runner)) {
    const known = [ANTHROPIC, ...Object.keys(PROGRAMS), ...Object.keys(settings.endpoints)];
    return `there is no runner called \`${runner}\`. There are: ${known.join(', ')}`;
  }
  const key = runner === ANTHROPIC ? 'ANTHROPIC_API_KEY' : settings.endpoints[runner]?.keyVariable;
  return key && !variables[key]
    ? `${key} is not set. Export it, or put it in the project's .env file`
    : undefined;
}
