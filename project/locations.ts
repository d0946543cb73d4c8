import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { namesIn } from '../storage/files';

const STICKY = 0o1000;

/** Of the empty folder that stands in for a missing `.tenuto` while a sandboxed command runs. It marks no project. */
export const PLACEHOLDER_MODE = STICKY | 0o755;

const PROJECT_MARKS = ['.tenuto', '.git'];

/** The folder where Tenuto keeps its own data. */
export function homePathFrom(variables: Record<string, string | undefined>, cwd: string): string {
  return resolve(cwd, variables.TENUTO_HOME || join(variables.HOME || homedir(), '.tenuto'));
}

/** The nearest folder at or above `cwd` that has `.tenuto` or `.git`, else `cwd` itself. */
export function findProjectRoot(cwd: string): string {
  const start = realpathSync(cwd);
  // The user's home has a .tenuto of its own, which must not make one project of everything below it.
  for (let folder = start; folder !== homedir() && folder !== dirname(folder); folder = dirname(folder)) {
    if (isProjectRoot(folder)) return folder;
  }
  return start;
}

export function isProjectRoot(folder: string): boolean {
  return PROJECT_MARKS.some((mark) => isMark(join(folder, mark)));
}

/** `.js.flow` files belong to the type checker of that name. */
export function isFlowFile(path: string): boolean {
  return /(?<!\.[cm]?jsx?)\.flow$/i.test(path);
}

/** Whether it is there, and is no placeholder. */
export function isMark(path: string): boolean {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode;
  return mode !== undefined && ((mode & STICKY) === 0 || namesIn(path).length > 0);
}
