import { execFile } from 'node:child_process';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TenutoError } from '../project/errors';
import type { Variables } from '../project/variables';
import { oneLine } from '../protocol/text';
import { ifPresent, readText } from '../storage/files';
import type { Home } from '../storage/home';
import { DATABASE } from './temporal-command';

/** The release of the `temporal` program that Tenuto is tested with, and the server in it. */
export const PINNED = { cli: '1.7.0', server: '1.31.0' };

/** Beside the database. It has the version of the server that last opened it. */
export const VERSION_FILE = 'temporal.version';

const TIMEOUT_MS = 60_000;

/** By the program's file and the time of its last change. Asking takes a tenth of a second. */
const known = new Map<string, string>();

/** The server's version is what counts for the database. conda-forge's builds do not know their own. */
export async function serverVersion(program: string, { PATH, HOME }: Variables): Promise<string> {
  try {
    const key = `${realpathSync(program)} ${statSync(program).ctimeMs}`;
    const ask = (): Promise<{ stdout: string }> =>
      promisify(execFile)(program, ['--version'], { env: { PATH, HOME }, timeout: TIMEOUT_MS });
    const version = known.get(key) ?? /\bServer (\d[\w.-]*)/.exec((await ask()).stdout)?.[1];
    if (!version) throw new Error('it names no server');
    known.set(key, version);
    return version;
  } catch (error) {
    throw new TenutoError(`${program} did not tell its version: ${oneLine((error as Error).message, 300)}`);
  }
}

/** A version with a suffix, such as 1.31.0-150.0, comes before the one without. */
export function isNewer(version: string, than: string): boolean {
  const sortable = (text: string): string => (text.includes('-') ? text.replace('-', '.0.') : `${text}.1`);
  return sortable(version).localeCompare(sortable(than), 'en', { numeric: true }) > 0;
}

export function hasDatabase(home: Home): boolean {
  return existsSync(join(home.path, DATABASE));
}

export function recordedVersion(home: Home): string | undefined {
  return (hasDatabase(home) && readText(join(home.path, VERSION_FILE))?.trim()) || undefined;
}

/**
 * The version that wrote the home's database, if that can be known. An earlier Tenuto recorded only the program's
 * path, which tells the version as long as the program has not been replaced since.
 */
export async function databaseVersion(home: Home, variables: Variables): Promise<string | undefined> {
  const recorded = recordedVersion(home);
  const program = home.server.state()?.program;
  if (recorded || !program || !hasDatabase(home)) return recorded;
  const changedAt = ifPresent(() => statSync(program).ctimeMs) ?? Infinity;
  const isSame = changedAt < (home.server.markedAt('state.json') ?? 0);
  return isSame ? serverVersion(program, variables).catch(() => undefined) : undefined;
}
