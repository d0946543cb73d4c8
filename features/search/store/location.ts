import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ancestorsOf } from '../../../activities/sandbox/paths';
import { isMark } from '../../../project/locations';
import { digest } from '../../../storage/digest';
import { lastingHome } from '../../../storage/ephemeral';
import { FACTS_VERSION } from '../graph/facts';

/** Raise it when the tables, the terms or the chunks change. An index of another format is never opened. */
const FORMAT = 1;

export function searchFolder(
  homePath: string,
  part: 'indexes' | 'background' | 'models' | 'runtime',
): string {
  const isDownload = part === 'models' || part === 'runtime';
  return join(isDownload ? lastingHome(homePath) : homePath, 'search', part);
}

export function databaseIn(folder: string): string {
  return join(folder, `index-${FORMAT}.${FACTS_VERSION}.sqlite`);
}

/** All worktrees of a repository share one folder. */
export function indexFolderOf(homePath: string, root: string): string {
  const top = [root, ...ancestorsOf(root)].find((folder) => isMark(join(folder, '.git')));
  const main = top ? mainCheckoutOf(top) : root;
  const name = basename(main)
    .replace(/[^\w-]/g, '')
    .slice(0, 40);
  return join(searchFolder(homePath, 'indexes'), `${name}-${digest(main, 12)}`);
}

function mainCheckoutOf(top: string): string {
  const pointer = join(top, '.git');
  if (!statSync(pointer).isFile()) return top;
  const [, shared] = /^gitdir: (.+)\/worktrees\/[^/]+$/m.exec(readFileSync(pointer, 'utf8')) ?? [];
  if (!shared || !existsSync(resolve(top, shared))) return top;
  const real = realpathSync(resolve(top, shared));
  return basename(real) === '.git' ? dirname(real) : real;
}
