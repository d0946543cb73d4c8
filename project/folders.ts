import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import { globSync } from 'tinyglobby';
import { findProjectRoot } from './locations';

/** These folders in `cwd`, then in the root of its project. */
export function projectFolders(cwd: string, ...folders: string[]): string[] {
  const roots = new Set([realpathSync(cwd), findProjectRoot(cwd)]);
  return [...roots].flatMap((root) => folders.map((folder) => join(root, folder)));
}

/** Absolute paths, in a fixed order. A folder that is not there has no files. */
export function filesIn(folder: string, pattern: string | string[]): string[] {
  if (!existsSync(folder)) return [];
  const ignore = ['**/node_modules/**'];
  return globSync(pattern, { cwd: folder, absolute: true, expandDirectories: false, ignore }).sort();
}

/** A path as messages show it: relative if it is in or near `cwd`. */
export function displayPath(path: string, cwd: string): string {
  const near =
    [cwd, realpathSync(cwd)].map((from) => relative(from, path)).sort((a, b) => a.length - b.length)[0] ??
    path;
  return isAbsolute(near) || (near.startsWith(`..${sep}`) && near.length > path.length) ? path : near;
}
