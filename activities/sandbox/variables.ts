import { looksSecret } from '../../project/secret-variables';
import type { Variables } from '../../project/variables';
import type { AgentSpec } from '../../protocol/step';
import type { ActivityContext } from '../context';

/** Nothing works without these. In a sandbox, the proxy is replaced by Tenuto's own. */
const ESSENTIAL = /^(PATH|HOME|(HTTPS?|ALL)_PROXY)$/i;
const SHORTEST_SECRET = 8;

/** The starter's variables without `.env` and without secrets, plus those that the step names in `env=`, or `allow.env` does. */
export function agentVariables(
  { environment, variables, settings }: ActivityContext,
  { env }: Pick<AgentSpec, 'env'>,
): Variables {
  const isSecret = (name: string, value: string): boolean =>
    looksSecret(name, value, settings) ||
    // Tools such as direnv copy `.env` into the shell.
    environment.dotenv[name] === value;
  const ordinary = Object.entries(environment.shell).filter(
    ([name, value]) => ESSENTIAL.test(name) || !isSecret(name, value),
  );
  const granted = Object.entries(variables).filter(
    ([name]) => env.includes(name) || settings.allow.env.includes(name),
  );
  return Object.fromEntries([...ordinary, ...granted]);
}

/** The values to keep out of what is published. A short one would be found in ordinary words. */
export function secretValues({ variables, settings }: ActivityContext): string[] {
  return Object.entries(variables)
    .filter(([name, value]) => value.length >= SHORTEST_SECRET && looksSecret(name, value, settings))
    .map(([, value]) => value);
}
