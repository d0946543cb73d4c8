import { setTimeout as sleep } from 'node:timers/promises';
import { TenutoError } from '../../project/errors';
import type { Variables } from '../../project/variables';
import type { Daemon } from '../../storage/daemon';

export const START_TIMEOUT_MS = 60_000;

/** What describes the machine and its network, not the project. */
const INHERITED =
  /^(PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|(HTTPS?|NO)_PROXY|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|NODE_USE_ENV_PROXY|TENUTO_LOG_LEVEL)$/i;

/** A background process may be started from any project's shell, and must not carry its variables to another. */
export function machineVariables(variables: Variables): Variables {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => INHERITED.test(name)));
}

export function isReady(daemon: Daemon<unknown>): boolean {
  return daemon.markedAt('ready') !== undefined && daemon.isAlive();
}

/** False if the process died first. */
export async function untilUp(daemon: Daemon<unknown>, isUp: () => boolean): Promise<boolean> {
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (daemon.isAlive()) {
    if (isUp()) return true;
    if (Date.now() > deadline)
      throw new TenutoError(`it has not come up after a minute. See ${daemon.file('log')}`);
    await sleep(20);
  }
  return false;
}

export function failedToStart(what: string, daemon: Daemon<unknown>): TenutoError {
  const lastLines = daemon.log().trim().split('\n').slice(-5).join('\n');
  return new TenutoError(`${what} did not start. From ${daemon.file('log')}:\n${lastLines}`);
}
