import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UsageError } from './errors';

// A flow that appeared while an agent's command could write to its folder. It might take the place of a bundled one.

export function markUnreviewed(home: string, path: string): void {
  const mark = markOf(home, path);
  mkdirSync(dirname(mark), { recursive: true });
  writeFileSync(mark, versionOf(path));
}

/** Any later change to the file is a person's, since the sandbox guards every flow that exists. */
export function refuseUnreviewed(home: string, path: string, shown: string): void {
  const mark = markOf(home, path);
  if (!existsSync(mark) || readFileSync(mark, 'utf8') !== versionOf(path)) return;
  throw new UsageError(
    `${shown} appeared while an agent's command was running, so the agent may have written it. Read it. If it is yours, save it again or \`touch\` it`,
  );
}

function markOf(home: string, path: string): string {
  return join(home, 'unreviewed', realpathSync(dirname(path)), basename(path));
}

function versionOf(path: string): string {
  return String(lstatSync(path, { bigint: true }).ctimeNs);
}
