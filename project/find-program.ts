import which from 'which';
import type { Variables } from './variables';

/** On the PATH of these variables, and never on this process's own. */
export function findProgram(name: string, { PATH }: Variables): string | undefined {
  return (PATH && which.sync(name, { path: PATH, nothrow: true })) || undefined;
}
