import type { Settings } from './settings';
import type { Variables } from './variables';

/** The runner that is Tenuto's own agent, on the Messages API. */
export const ANTHROPIC = 'anthropic';

export interface RunnerSetting {
  variables: Variables;
  settings: Settings;
}

/** What runs the agents that name no runner. */
export function defaultRunner(_setting: RunnerSetting): string {
  return ANTHROPIC;
}

/** Why this runner cannot work here, and what to do about it. */
export function obstacleTo(runner: string, { variables }: RunnerSetting): string | undefined {
  if (runner !== ANTHROPIC) return `this version of Tenuto cannot run \`${runner}\` steps`;
  return variables.ANTHROPIC_API_KEY
    ? undefined
    : "ANTHROPIC_API_KEY is not set. Export it, or put it in the project's .env file";
}
