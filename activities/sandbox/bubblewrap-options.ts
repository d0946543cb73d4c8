import { dirname } from 'node:path';
import { BUBBLEWRAP_BASE } from '../../project/sandbox';
import type { Confinement } from './confinement';
import { entryAt } from './paths';
import { accessTo } from './rules';

export function bubblewrapOptions(
  {
    rules,
    mounts: substitutes = [],
    cwd,
    emptyFile,
  }: Pick<Confinement, 'rules' | 'mounts' | 'cwd' | 'emptyFile'>,
  firstMounts: string[] = [],
): string[] {
  const hiddenFolders: string[] = [];
  const mounts = rules.flatMap(({ path, access }) => {
    const entry = entryAt(path);
    if (!entry || entry.isSymbolicLink()) return [];
    // Another command's placeholder may go at any moment.
    if (access === 'read') return ['--ro-bind-try', path, path];
    if (access === 'write') return ['--bind', path, path];
    if (accessTo(dirname(path), rules) === 'none') return [];
    if (!entry.isDirectory()) return ['--ro-bind', emptyFile, path];
    hiddenFolders.push(path);
    return ['--tmpfs', path];
  });
  return [
    ...BUBBLEWRAP_BASE,
    ...firstMounts,
    ...mounts,
    ...substitutes.flatMap(({ from, to, access }) => [access === 'write' ? '--bind' : '--ro-bind', from, to]),
    ...hiddenFolders.flatMap((path) => ['--remount-ro', path]),
    '--chdir',
    cwd,
  ];
}
