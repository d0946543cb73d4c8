import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

// Files that appeared while an agent's command could write to their folder. Such a flow might take the place of a
// bundled one, and such a `.env` might turn the sandbox off.

export function markUnreviewed(home: string, path: string): void {
  const mark = markOf(home, path);
  mkdirSync(dirname(mark), { recursive: true });
  writeFileSync(mark, versionOf(path));
}

/** Any later change to the file is a person's, since the sandbox guards such a file once it exists. */
export function isUnreviewed(home: string, path: string): boolean {
  if (!existsSync(path)) return false;
  const mark = markOf(home, path);
  return existsSync(mark) && readFileSync(mark, 'utf8') === versionOf(path);
}

export function askForReview(shown: string): string {
  return `${shown} appeared while an agent's command was running, so the agent may have written it. Read it. If it is yours, save it again or \`touch\` it`;
}

function markOf(home: string, path: string): string {
  return join(home, 'unreviewed', realpathSync(dirname(path)), basename(path));
}

export function versionOf(path: string): string {
  return String(lstatSync(path, { bigint: true, throwIfNoEntry: false })?.ctimeNs);
}
