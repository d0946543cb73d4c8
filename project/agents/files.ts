import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { TenutoError, UsageError } from '../errors';
import { displayPath, filesIn } from '../folders';
import { claudeFolder } from '../limits/places';
import { readTextFile } from '../text-files';
import type { Workspace } from '../workspace';

const FRONT_MATTER = /^\s*---[ \t]*\r?\n(.*?\n)---[ \t]*\r?(\n|$)/s;

export interface SaveOptions {
  /** In `~/.claude/agents/`, not in the project. */
  user?: boolean;
  /** Replaces an agent of the same name. */
  force?: boolean;
}

export interface SavedAgent {
  name: string;
  file: string;
  /** `skipped`: a different agent has this name or this file, and was left as it is. */
  status: 'added' | 'replaced' | 'unchanged' | 'skipped';
}

export function hasFrontMatter(text: string): boolean {
  return FRONT_MATTER.test(text);
}

export function nameOf(text: string, path: string): string {
  const declared = /^name:[ \t]*["']?([^"'\s]+)/m.exec(FRONT_MATTER.exec(text)?.[1] ?? '')?.[1];
  return declared ?? basename(path, '.md');
}

/** Absent for a file that no flow could use either. */
function readIfText(path: string): string | undefined {
  try {
    return readTextFile(path, path);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** Writes an agent file, at `relative` unless an agent of its name has a file already. */
export function saveAgent(
  { cwd, project, variables }: Workspace,
  relative: string,
  text: string,
  { user, force }: SaveOptions,
): SavedAgent {
  const folder = join(user ? claudeFolder(variables) : join(project, '.claude'), 'agents');
  const name = nameOf(text, relative);
  const namesake = filesIn(folder, '**/*.md').find((path) => nameOf(readIfText(path) ?? '', path) === name);
  const path = namesake ?? join(folder, relative);
  const file = displayPath(path, cwd);
  const isThere = existsSync(path);
  if (isThere && readIfText(path) === text) return { name, file, status: 'unchanged' };
  if (isThere && !force) return { name, file, status: 'skipped' };
  writeText(path, file, text);
  return { name, file, status: isThere ? 'replaced' : 'added' };
}

export function writeText(path: string, shown: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } catch (error) {
    throw new TenutoError(`${shown} cannot be written: ${(error as Error).message}`);
  }
}
