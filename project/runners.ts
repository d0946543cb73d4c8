import { isProgram, PROGRAM_NAMES, PROGRAMS } from '../dsl/programs';
import { whyNoClaude } from './claude-service';
import { findProgram } from '../storage/find-program';
import { ANTHROPIC } from './models';
import type { Settings } from './settings/schema';
import type { Variables } from './variables';

export interface RunnerContext {
  variables: Variables;
  settings: Settings;
}

/** What runs the agents that name no runner. With no key and no cloud, a Claude subscription will do. */
export function defaultRunner({ variables, settings }: RunnerContext): string {
  return (
    settings.runner ?? (whyNoClaude(variables) && findProgram('claude', variables) ? 'claude' : ANTHROPIC)
  );
}

/** Why this runner cannot work here, and what to do about it. */
export function whyUnavailable(runner: string, { variables, settings }: RunnerContext): string | undefined {
  if (isProgram(runner)) {
    if (findProgram(runner, variables)) return undefined;
    return `\`${runner}\` is not on the PATH. Install it with: npm install -g ${PROGRAMS[runner].npmPackage}`;
  }
  if (runner === ANTHROPIC) return whyNoClaude(variables);
  if (!Object.hasOwn(settings.endpoints, runner)) {
    const known = [ANTHROPIC, ...PROGRAM_NAMES, ...Object.keys(settings.endpoints)];
    return `there is no runner called \`${runner}\`. There are: ${known.join(', ')}`;
  }
  const key = settings.endpoints[runner]?.keyVariable;
  return key && !variables[key]
    ? `${key} is not set. Export it, or put it in the project's .env file`
    : undefined;
}
