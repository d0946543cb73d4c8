import { join, resolve } from 'node:path';
import { ancestorsOf, entryAt, realPath } from '../../../activities/sandbox/paths';
import { userHome } from '../../../activities/sandbox/policy';
import type { Site } from './hidden';
import { readPlainFile, stampOf } from './source';

/** In any folder, these bear on which files below it are listed. */
export const RULE_NAMES = ['.gitignore', '.ignore', '.rgignore', '.git'];

/** It changes with whatever decides on a folder's list of files, and lies where no watch of that folder sees it. */
export function versionOfOutsideRules({ root, variables }: Site, excludesFile: string[]): string {
  const config = variables.XDG_CONFIG_HOME || join(userHome(variables), '.config');
  const folders = [root, ...ancestorsOf(root)];
  const paths = [
    root,
    ...excludesFile,
    join(userHome(variables), '.gitconfig'),
    ...['config', 'ignore'].map((name) => join(config, 'git', name)),
    ...folders.flatMap((folder) => RULE_NAMES.map((name) => join(folder, name))),
    ...folders.flatMap((folder) => excludeFileIn(folder) ?? []),
  ];
  return paths.map(versionOf).join();
}

function excludeFileIn(folder: string): string | undefined {
  const textAt = (path: string): string => readPlainFile(path, 4096)?.toString().trim() ?? '';
  const entry = entryAt(join(folder, '.git'));
  if (!entry) return undefined;
  const own = resolve(folder, entry.isFile() ? textAt(join(folder, '.git')).replace('gitdir: ', '') : '.git');
  return resolve(own, textAt(join(own, 'commondir')), 'info', 'exclude');
}

/** A folder counts only as being there. A file that is too new to have a stamp counts as changed. */
function versionOf(path: string): string | number | undefined {
  const stats = entryAt(realPath(path));
  return stats?.isFile() ? stampOf(stats) || performance.now() : stats?.ino;
}
