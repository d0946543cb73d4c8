import { suspectPart } from '../../project/harmless-variables';
import type { Settings } from '../../project/settings/schema';
import type { Variables } from '../../project/variables';
import type { AgentSpec } from '../../protocol/step';
import type { ActivityContext } from '../context';

const SECRET_NAMES = [
  /KEY|TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|WEBHOOK|COOKIE|CONNECTION_?STRING/i,
  /(^|_)(PASS|PAT|AUTH|AUTHORIZATION|DSN|JWT)(_|$)|_PWD$/i,
];
/** Git's numbered settings make no sense without their keys, and may hold a header with a token. */
const SECRET_FAMILIES =
  /^(ANTHROPIC_|TEMPORAL_|TENUTO_NOTIFY_|OP_SESSION|BW_SESSION|GIT_CONFIG_(COUNT|KEY|VALUE|PARAMETERS))/i;
/** A URL with a password in it, a private key, or a GitHub token. */
const SECRET_VALUE = /:\/\/[^\s/@:]*:[^\s/@]+@|PRIVATE KEY-----|\b(gh[pousr]|github_pat)_\w{20}/;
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

export function isSecretVariable(name: string, value: string): boolean {
  return SECRET_NAMES.some((pattern) => pattern.test(suspectPart(name, value))) || SECRET_VALUE.test(value);
}

export function looksSecret(name: string, value: string, { endpoints }: Settings): boolean {
  return (
    isSecretVariable(name, value) ||
    SECRET_FAMILIES.test(name) ||
    Object.values(endpoints).some(({ keyVariable }) => keyVariable === name)
  );
}
