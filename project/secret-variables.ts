import { suspectPart } from './harmless-variables';
import type { Settings } from './settings/schema';

const SECRET_NAMES = [
  /KEY|TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|WEBHOOK|COOKIE|CONNECTION_?STRING/i,
  /(^|_)(PASS|PAT|AUTH|AUTHORIZATION|DSN|JWT)(_|$)|_PWD$/i,
];
/** Git's numbered settings make no sense without their keys, and may hold a header with a token. */
const SECRET_FAMILIES =
  /^(ANTHROPIC_|TEMPORAL_|TENUTO_NOTIFY_|OP_SESSION|BW_SESSION|GIT_CONFIG_(COUNT|KEY|VALUE|PARAMETERS))/i;
/** A URL with a password in it, a private key, or a GitHub token. */
const SECRET_VALUE = /:\/\/[^\s/@:]*:[^\s/@]+@|PRIVATE KEY-----|\b(gh[pousr]|github_pat)_\w{20}/;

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
