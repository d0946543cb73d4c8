import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../storage/package';
import { UsageError } from './errors';
import { displayPath } from './folders';

const STARTER = join(PACKAGE_ROOT, 'library', 'starter');

/** Writes a first flow and its test into `workflows/`, and returns their paths. */
export function writeStarter(cwd: string): string[] {
  const folder = join(cwd, 'workflows');
  const names = readdirSync(STARTER).sort();
  const shown = (name: string): string => displayPath(join(folder, name), cwd);
  const taken = names.find((name) => existsSync(join(folder, name)));
  if (taken) throw new UsageError(`${shown(taken)} exists already, so nothing was written`);
  try {
    mkdirSync(folder, { recursive: true });
    for (const name of names)
      writeFileSync(join(folder, name), readFileSync(join(STARTER, name)), { flag: 'wx' });
  } catch (error) {
    throw new UsageError(`cannot write to ${displayPath(folder, cwd)}: ${(error as Error).message}`);
  }
  return names.map(shown);
}
