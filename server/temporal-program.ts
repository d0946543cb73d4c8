import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import which from 'which';
import { TenutoError } from '../project/errors';
import { findProgram } from '../storage/find-program';
import type { Variables } from '../project/variables';
import { installTemporal } from './install-temporal';
import { databaseVersion, hasDatabase, isNewer, PINNED, serverVersion } from './versions';
import type { Home } from '../storage/home';
import { Lock } from '../storage/lock';

export interface TemporalProgram {
  path: string;
  /** Its server's. */
  version: string;
}

/**
 * `TENUTO_TEMPORAL_BIN`, else a program of the pinned version, wherever it is. A database that a newer server wrote
 * needs that version or a later one, since Temporal does not go back.
 */
export async function findTemporal(variables: Variables, home?: Home): Promise<TemporalProgram | undefined> {
  const named = variables.TENUTO_TEMPORAL_BIN;
  if (named) {
    const path = which.sync(named, { path: variables.PATH, nothrow: true });
    if (!path)
      throw new TenutoError(`TENUTO_TEMPORAL_BIN is ${named}, which is not a program that can be run`);
    return { path: resolve(path), version: await serverVersion(resolve(path), variables) };
  }
  const written = home && (await databaseVersion(home, variables));
  if (!written || !isNewer(written, PINNED.server))
    return firstOf(variables, home, (version) => version === PINNED.server);
  const program =
    (await firstOf(variables, home, (version) => version === written)) ??
    (await firstOf(variables, home, (version) => isNewer(version, written)));
  if (program) return program;
  throw new TenutoError(
    `the database in ${home.path} is from Temporal server ${written}, and no \`temporal\` here is that new. Install one, and put it on the PATH or in TENUTO_TEMPORAL_BIN`,
  );
}

/** Finds the `temporal` program, or installs it in the cache. */
export async function provideTemporal(
  variables: Variables,
  notice: (message: string) => void,
  home?: Home,
): Promise<string> {
  const find = async (): Promise<string | undefined> => (await findTemporal(variables, home))?.path;
  const path = cachedPath(variables);
  const install = async (): Promise<string> => (await find()) ?? installTemporal(path, variables, notice);
  return (
    (await find()) ??
    Lock.during(`${dirname(path)}.lock`, install).catch(async (error: unknown) => {
      // Offline, another version will do if it changes nothing for the database.
      const written = home && (await databaseVersion(home, variables));
      const other = home && (await firstOf(variables, home, (one) => one === written || !hasDatabase(home)));
      if (!other) throw error;
      notice(
        `Temporal ${PINNED.cli} could not be installed, so ${other.path} runs, with server ${other.version}.`,
      );
      return other.path;
    })
  );
}

/** For a server that has died: the program that it ran, unless that has been replaced by another version. */
export async function programToRestart(home: Home, variables: Variables, last: string): Promise<string> {
  const version = await serverVersion(last, variables).catch(() => undefined);
  const isSame = version && version === (await databaseVersion(home, variables));
  return isSame ? last : provideTemporal(variables, console.error, home);
}

/** Of the one in the cache, the one on the PATH, and the one that last ran. */
async function firstOf(
  variables: Variables,
  home: Home | undefined,
  fits: (version: string) => boolean,
): Promise<TemporalProgram | undefined> {
  for (const path of [
    cachedPath(variables),
    findProgram('temporal', variables),
    home?.server.state()?.program,
  ]) {
    if (!path || !existsSync(path)) continue;
    const version = await serverVersion(path, variables).catch(() => undefined);
    if (version && fits(version)) return { path: resolve(path), version };
  }
  return undefined;
}

function cachedPath({ XDG_CACHE_HOME, HOME }: Variables): string {
  const cache = XDG_CACHE_HOME || join(HOME || homedir(), '.cache');
  return join(cache, 'tenuto', `temporal-${PINNED.cli}`, 'temporal');
}
