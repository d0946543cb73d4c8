import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import { ancestorsOf } from '../../../activities/sandbox/paths';
import { trustedVariables } from '../../../activities/sandbox/program';
import { Git } from '../../../storage/git/git';
import type { Site } from './hidden';
import { readPlainFile } from './source';

const MAX_BYTES = 2 ** 20;

/** ripgrep stops at a `.gitignore`'s first byte that is no UTF-8, and reads braces and `[[:digit:]]` unlike git. */
export function hasMisreadRules(root: string, paths: string[]): boolean {
  const inside = paths.filter((path) => path.endsWith('.gitignore')).map((path) => join(root, path));
  const above = [root, ...ancestorsOf(root)].map((folder) => join(folder, '.gitignore'));
  return [...above, ...inside].some((file) => {
    const bytes = readPlainFile(file, MAX_BYTES);
    return bytes && (!isUtf8(bytes) || /^[^#\n]*(\{|\[:)/m.test(bytes.toString()));
  });
}

/** With no git or no repository, it leaves all in. */
export async function withoutIgnored({ root, project, variables }: Site, paths: string[]): Promise<string[]> {
  const git = new Git(root, trustedVariables({ context: { cwd: root, project }, variables }));
  const ignored = new Set(
    await git
      .list('ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory')
      .catch(() => []),
  );
  const isIgnored = (path: string): boolean =>
    ignored.has(path) || [...path.matchAll(/\//g)].some(({ index }) => ignored.has(path.slice(0, index + 1)));
  return paths.filter((path) => !isIgnored(path));
}
