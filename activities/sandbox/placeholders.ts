import { chmodSync, mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { PLACEHOLDER_MODE } from '../../project/locations';
import { entryAt } from './paths';

// A mount can guard only what exists. So while a command runs, something empty stands in for a missing control.

/** Git and shells stop at a folder in the place of one of these. Elsewhere a folder is better, since git does not see it. */
const FILES = /^(config\.worktree|\.gitconfig|\.(bash_)?profile|\.bashrc|\.zsh(env|rc))$/;

export function makePlaceholder(path: string, isFile = FILES.test(basename(path))): void {
  if (entryAt(path) || !entryAt(dirname(path))?.isDirectory()) return;
  if (isFile) writeFileSync(path, '', { flag: 'a' });
  else mkdirSync(path, { recursive: true, mode: PLACEHOLDER_MODE });
}

/** One that a person has put something in is theirs from then on. */
export function removePlaceholder(path: string): void {
  const entry = entryAt(path);
  if (entry?.isFile() && entry.size === 0) return rmSync(path, { force: true });
  if (!entry?.isDirectory()) return;
  try {
    rmdirSync(path);
  } catch {
    if (entryAt(path)?.isDirectory()) chmodSync(path, entry.mode & 0o777);
  }
}
