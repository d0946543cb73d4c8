import { delimiter, isAbsolute, join, relative, sep } from 'node:path';
import { entryAt, isWithin, realPathFinder } from './paths';

/** Where programs write that ignore `$TMPDIR`. */
const SHARED = ['/tmp', '/var/tmp'];

/**
 * The options that give a command empty folders of its own there. What holds one of the `needed` paths, or lists of
 * paths, still shows, since a project or a toolchain may lie in /tmp.
 */
export function privateTempOptions(needed: string[]): string[] {
  const real = realPathFinder();
  const named = new Set(needed.flatMap((list) => list.split(delimiter)).filter((path) => isAbsolute(path)));
  const paths = [...new Set([...named].flatMap((path) => [path, real(path)]))];
  return SHARED.filter((folder) => entryAt(folder)?.isDirectory()).flatMap((folder) => {
    const tops = paths
      .filter((path) => isWithin(path, folder))
      .map((path) => join(folder, relative(folder, path).split(sep)[0] ?? ''))
      .filter((top) => top !== folder);
    return ['--tmpfs', folder, ...[...new Set(tops)].flatMap((top) => ['--ro-bind-try', top, top])];
  });
}
