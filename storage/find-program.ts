import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import which from 'which';

/** On the PATH of these variables, and never on this process's own. */
export function findProgram(name: string, { PATH }: { PATH?: string }): string | undefined {
  // The library throws and catches an error for each folder that lacks the name, and that would slow every step.
  const path = PATH?.split(delimiter)
    .filter((folder) => existsSync(resolve(folder, name)))
    .join(delimiter);
  return (path && which.sync(name, { path, nothrow: true })) || undefined;
}
