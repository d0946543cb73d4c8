import { chmodSync, mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findProgram } from '../../storage/find-program';
import { PLACEHOLDER_MODE } from '../../project/locations';
import { namesIn } from '../../storage/files';
import { canBeMade, entryAt } from './paths';
import type { Site } from './policy';

// A mount can guard only what exists. So while a command runs, something empty stands in for a missing control.

/** Git, npm and shells stop at a folder in the place of one of these. Elsewhere a folder is better, since git does not see it. */
const FILES = /^(config\.worktree|\.(gitconfig|npmrc|netrc)|\.(bash_)?profile|\.bashrc|\.zsh(env|rc))$/;

/** So does OpenCode, for those who have it. */
const OPENCODE_FILES = /^opencode\.jsonc?$/;
/** OpenCode stops if it can neither find nor write a `.gitignore` in this folder. */
const OPENCODE = '.opencode';
const OPENCODE_IGNORES = 'node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore';

export interface Placeholder {
  path: string;
  isFile: boolean;
}

export function makePlaceholder({ path, isFile }: Placeholder): void {
  if (!canBeMade(path)) return;
  if (isFile) writeFileSync(path, '', { flag: 'a' });
  else mkdirSync(path, { recursive: true, mode: PLACEHOLDER_MODE });
  readyForOpenCode(path);
}

export function standsInAsFile(path: string, { repository, variables }: Site): boolean {
  const name = basename(path);
  if (FILES.test(name) || repository?.includes?.includes(path)) return true;
  return OPENCODE_FILES.test(name) && findProgram('opencode', variables) !== undefined;
}

/** Writes the file that OpenCode itself would write there. */
export function readyForOpenCode(control: string): void {
  const file = join(control, '.gitignore');
  if (basename(control) === OPENCODE && entryAt(control)?.isDirectory() && !entryAt(file))
    writeFileSync(file, OPENCODE_IGNORES, { flag: 'wx' });
}

/** Whether a placeholder stands there, or is about to. */
export function isMissingOrEmpty(path: string): boolean {
  const entry = entryAt(path);
  return !entry || (entry.isDirectory() ? namesIn(path).length === 0 : entry.size === 0);
}

/** One that a person has put something in is theirs from then on. */
export function removePlaceholder(path: string): void {
  const entry = entryAt(path);
  if (entry?.isFile() && entry.size === 0) return rmSync(path, { force: true });
  if (!entry?.isDirectory()) return;
  if (basename(path) === OPENCODE && namesIn(path).join() === '.gitignore') rmSync(join(path, '.gitignore'));
  try {
    rmdirSync(path);
  } catch {
    if (entryAt(path)?.isDirectory()) chmodSync(path, entry.mode & 0o777);
  }
}
