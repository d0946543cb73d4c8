import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import { homePathFrom } from './locations';
import { isUnreviewed } from './unreviewed';

export type Variables = Record<string, string>;

export interface Environment {
  shell: Variables;
  dotenv: Variables;
  /** Absent from what a run saved when every command was given all of `.env`. */
  givenByName?: true;
}

/** Tells a process of Tenuto's, such as a pool's worker, which of its variables came from `.env` and not from a shell. */
const FROM_DOTENV = 'TENUTO_FROM_DOTENV';

/** The shell's variables, and those in `.env`. One in the working folder wins over the project's. */
export function readEnvironment(project: string, cwd: string, shell: NodeJS.ProcessEnv): Environment {
  const defined = Object.entries(shell).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const merged = new Set(shell[FROM_DOTENV]?.split(','));
  const inherited = Object.fromEntries(defined.filter(([name]) => merged.has(name)));
  const dotenv: Variables = {};
  for (const folder of new Set([project, cwd])) {
    // A file cannot vouch for itself by naming another home.
    const home = homePathFrom({ ...dotenv, ...shell }, cwd);
    Object.assign(dotenv, readDotenv(join(folder, '.env'), home));
  }
  return {
    shell: Object.fromEntries(defined.filter(([name]) => name !== FROM_DOTENV && !merged.has(name))),
    dotenv: { ...dotenv, ...inherited },
    givenByName: true,
  };
}

export function variablesOf(environment: Environment): Variables {
  const added = dotenvOnly(environment);
  const names = Object.keys(added).join();
  return { ...environment.shell, ...added, ...(names && { [FROM_DOTENV]: names }) };
}

/** The names among what `variablesOf` gave that came from `.env`. */
export function namesFromDotenv(variables: Variables): string[] {
  return variables[FROM_DOTENV]?.split(',') ?? [];
}

/** What `.env` adds. The shell wins over it, unless it has nothing to say. */
export function dotenvOnly({ shell, dotenv }: Environment): Variables {
  return Object.fromEntries(Object.entries(dotenv).filter(([name]) => !shell[name]));
}

function readDotenv(path: string, home: string): Variables {
  // A Python virtual environment is often a folder of this name.
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  return isFile && !isUnreviewed(home, path) ? parse(readFileSync(path)) : {};
}
