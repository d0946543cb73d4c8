import { existsSync, lstatSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

/** Where the system's own programs are, which no agent can write. */
export const SYSTEM_PATH = '/usr/bin:/bin:/run/current-system/sw/bin';

const MAX_LINKS = 40;
const NOT_NORMAL = /(^|\/)\.\.?(\/|$)|\/\/|\/$/;

/** Of the entry itself, not of what it links to. Nothing if it is absent or out of reach. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Where a path leads once every link is followed, also if nothing is there yet. */
export function realPath(path: string, links = 0): string {
  try {
    // Most of a policy's paths are absent, and throwing for each would be most of a tool call's time.
    if (existsSync(path)) return realpathSync.native(path);
  } catch {
    // It has just vanished.
  }
  const last = join(realPath(dirname(path), links), basename(path));
  return entryAt(last)?.isSymbolicLink() && links < MAX_LINKS
    ? realPath(resolve(dirname(last), readlinkSync(last)), links + 1)
    : last;
}

/** A `realPath` for many paths at one moment. It looks at each folder once. */
export function realPathFinder(): (path: string) => string {
  const known = new Map<string, { real: string; isAbsent: boolean }>();
  const find = (path: string): { real: string; isAbsent: boolean } => {
    let found = known.get(path);
    if (found) return found;
    const above = dirname(path) === path ? undefined : find(dirname(path));
    const name = above ? join(above.real, basename(path)) : path;
    const entry = above?.isAbsent ? undefined : entryAt(name);
    // On macOS, a name's real form may also differ in case.
    const mayDiffer = entry && (entry.isSymbolicLink() || process.platform === 'darwin');
    known.set(path, (found = { real: mayDiffer ? realPath(name) : name, isAbsent: !entry }));
    return found;
  };
  return (path) => (NOT_NORMAL.test(path) ? realPath(path) : find(path).real);
}

export function isWithin(path: string, folder: string): boolean {
  return asPrefix(path).startsWith(asPrefix(folder));
}

/** Most paths need no normalizing, and a sandbox compares thousands. */
function asPrefix(path: string): string {
  return folded(NOT_NORMAL.test(path) ? join(path, sep) : path + sep);
}

/** The folders above a path, nearest first. */
export function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}

/** In the form in which two names of one file are equal. */
export function folded(path: string): string {
  return process.platform === 'darwin' ? path.normalize().toLowerCase() : path;
}

/** Whether nothing is there, in a folder that exists. */
export function canBeMade(path: string): boolean {
  return !entryAt(path) && entryAt(dirname(path))?.isDirectory() === true;
}

/** A path as someone wrote it, which may be relative or start with `~`. */
export function absolute(path: string, from: string, home: string): string {
  return resolve(
    from,
    path.replace(/^~(?=\/|$)/, () => home),
  );
}
