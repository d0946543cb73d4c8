import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** Where Tenuto itself is installed. */
export const PACKAGE_ROOT = dirname(require.resolve('tenuto/package.json'));

const PROJECT_MARKS = ['.tenuto', '.git'];

/** The nearest folder at or above `cwd` that has `.tenuto` or `.git`, else `cwd` itself. */
export function findProjectRoot(cwd: string): string {
  const start = realpathSync(cwd);
  // The user's home has a .tenuto of its own, which must not make one project of everything below it.
  for (let folder = start; folder !== homedir() && folder !== dirname(folder); folder = dirname(folder)) {
    if (PROJECT_MARKS.some((mark) => existsSync(join(folder, mark)))) return folder;
  }
  return start;
}
