import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';

export type Variables = Record<string, string>;

export interface Environment {
  shell: Variables;
  dotenv: Variables;
}

/** The shell's variables, and those in `.env`. One in the working folder wins over the project's. */
export function readEnvironment(project: string, cwd: string, shell: NodeJS.ProcessEnv): Environment {
  const defined = Object.entries(shell).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return { shell: Object.fromEntries(defined), dotenv: { ...readDotenv(project), ...readDotenv(cwd) } };
}

/** The shell wins over `.env`, unless it has nothing to say. */
export function variablesOf({ shell, dotenv }: Environment): Variables {
  return { ...shell, ...Object.fromEntries(Object.entries(dotenv).filter(([name]) => !shell[name])) };
}

function readDotenv(folder: string): Variables {
  const path = join(folder, '.env');
  // A Python virtual environment is often a folder of this name.
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? parse(readFileSync(path)) : {};
}
