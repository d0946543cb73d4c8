import type { Variables } from '../../../project/variables';

export type Ecosystem = 'npm' | 'python' | 'cargo' | 'go' | 'maven';

export interface Registry {
  ecosystem: Ecosystem;
  /** It holds no login. */
  url: string;
}

/** The `Authorization` header for what lies below a URL. It never enters a sandbox, nor a spool. */
export interface Login {
  url: string;
  authorization: string;
}

/** What a command's proxy knows about packages. */
export interface PackageRules {
  /** Those that the user's settings name. */
  registries: Registry[];
  /** The package managers that have a default which the settings leave in force. */
  toAsk: string[];
  /** What they are asked with. */
  variables: Variables;
  /** Where agents can write. No program from there is run. */
  untrusted: string[];
  /** The run's folder for their answers. */
  answers: string;
  /** The command's caches. A package manager makes its own there when it is first used. */
  cache: string;
  /** Files of certificates that the user trusts. */
  authorities: string[];
  /** The file of the `Identity` with which the proxy answers for private registries. */
  identity?: string;
}

/** The launcher's variable that holds the logins. */
export const LOGINS = 'TENUTO_REGISTRY_LOGINS';

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

export function asFolder(url: string): string {
  return url.replace(/\/*$/, '/');
}

export function basic(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}
