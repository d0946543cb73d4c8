import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { lastingHome } from '../storage/ephemeral';
import { namesIn, readJson } from '../storage/files';
import { Lock } from '../storage/lock';

// Files that appeared while an agent's command could write to their folder. Such a flow might take the place of a
// bundled one, and such a `.env` might turn the sandbox off.

/** Where a command can make such a file. */
export interface OpenPlaces {
  /** Those that hold no flow, and so stay writable. */
  flowFolders: string[];
  /** Each `.env` that Tenuto would read and that is missing or a link, with its version. */
  dotenvs?: [path: string, version: string][];
  /** It is held for as long as the command runs. */
  jobLock?: string;
}

export function markUnreviewed(home: string, path: string): void {
  const mark = markOf(home, path);
  mkdirSync(dirname(mark), { recursive: true });
  writeFileSync(mark, versionOf(path));
}

/** Any later change to the file is a person's, since the sandbox guards such a file once it exists. */
export function isUnreviewed(home: string, path: string): boolean {
  if (!existsSync(path)) return false;
  const mark = markOf(home, path);
  if (existsSync(mark) && readFileSync(mark, 'utf8') === versionOf(path)) return true;
  return [...new Set([home, lastingHome(home)])].some((one) => isOpenToCommand(one, path));
}

/** The sandbox keeps a record there for each command that may write, until it has tidied up after the command. */
export function watchesOf(home: string): string {
  return join(home, 'watches');
}

/** Whether the file has appeared where a command that is still running can write. */
function isOpenToCommand(home: string, path: string): boolean {
  if (!existsSync(watchesOf(home))) return false;
  const real = join(realpathSync(dirname(path)), basename(path));
  return namesIn(watchesOf(home))
    .filter((name) => name.endsWith('.json'))
    .some((name) => {
      const {
        dotenvs = [],
        flowFolders = [],
        jobLock,
      } = readJson<OpenPlaces>(join(watchesOf(home), name)) ?? {};
      const isNew =
        dotenvs.some(([dotenv, version]) => dotenv === real && version !== versionOf(real)) ||
        flowFolders.some((folder) => real.startsWith(join(folder, sep)));
      return isNew && jobLock !== undefined && Lock.isHeld(jobLock);
    });
}

export function askForReview(shown: string): string {
  return `${shown} appeared while an agent's command was running, so the agent may have written it. Read it. If it is yours, save it again or \`touch\` it once that command has ended`;
}

function markOf(home: string, path: string): string {
  return join(lastingHome(home), 'unreviewed', realpathSync(dirname(path)), basename(path));
}

export function versionOf(path: string): string {
  return String(lstatSync(path, { bigint: true, throwIfNoEntry: false })?.ctimeNs);
}
