import { closeSync, constants, fstatSync, mkdirSync, openSync, readFileSync, readlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { absolute, entryAt, isWithin, realPath } from './paths';
import { type Policy, userHome } from './policy';
import { isEnvFile } from './secrets';

const MAX_FILE_MB = 64;

/** The real path of a file that a tool names, if the agent may use it so. */
export function permitted(policy: Policy, given: string, use: 'read' | 'write'): string {
  const { cwd, scratch, variables, readOnly } = policy.site;
  const named = absolute(given, cwd, userHome(variables));
  const path = realPath(named);
  const access = policy.accessTo(path);
  if (access === 'none' || (isEnvFile(named) && !entryAt(path)?.isDirectory() && !policy.isOpened(path)))
    throw new Error(`${given} may hold secrets, so it is closed to agents.`);
  if (use === 'read' || access === 'write') return path;
  if (readOnly) throw new Error(`You only look, so you can write only in ${scratch.path}`);
  throw new Error(
    isWithin(path, cwd)
      ? `${given} controls git, Tenuto or its agents, so agents may not change it.`
      : `${given} leads outside the folders that you can write in: ${cwd} and ${scratch.path}`,
  );
}

/**
 * Calls `use` with a name for the real path `path` that keeps to the folder which was checked, even if a
 * command that runs at the same time puts a link in that folder's place.
 */
export function pinned<T>(path: string, use: (name: string) => T): T {
  if (process.platform !== 'linux') return use(path);
  const fd = openSync(dirname(path), constants.O_RDONLY | constants.O_DIRECTORY);
  const folder = `/proc/self/fd/${fd}`;
  try {
    if (readlinkSync(folder) !== dirname(path)) throw new Error(`${dirname(path)} has just been moved.`);
    return use(join(folder, basename(path)));
  } catch (error) {
    (error as Error).message = (error as Error).message.replaceAll(folder, dirname(path));
    throw error;
  } finally {
    closeSync(fd);
  }
}

export function makeFolder(path: string): void {
  if (entryAt(path)) return;
  makeFolder(dirname(path));
  pinned(path, (name) => mkdirSync(name, { recursive: true }));
}

export function readBytes(path: string): Buffer {
  if (!entryAt(path)) throw new Error(`${path} does not exist.`);
  // Opening a named pipe would otherwise wait for a writer.
  const fd = pinned(path, (name) =>
    openSync(name, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK),
  );
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile())
      throw new Error(`${path} is ${stats.isDirectory() ? 'a folder' : 'not a regular file'}.`);
    if (stats.size > MAX_FILE_MB * 2 ** 20)
      throw new Error(`${path} is over ${MAX_FILE_MB} MB. Search it with grep.`);
    return readFileSync(fd);
  } finally {
    closeSync(fd);
  }
}
