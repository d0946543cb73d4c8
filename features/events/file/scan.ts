import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import picomatch from 'picomatch';
import { glob } from 'tinyglobby';
import { isWithin, realPath } from '../../../activities/sandbox/paths';

/** What editors, browsers and copying tools write on the way to the real file. `*` leaves out hidden files anyway. */
const TEMPORARY =
  /~$|^#.*#$|^~\$|^\.#|^4913$|\.(sw[a-px]|te?mp|part|partial|crdownload|download)$|___jb_\w+___$/i;
const NEVER = ['.git', 'node_modules'];

export interface FileState {
  /** It changes whenever the file may have. */
  stamp: string;
  /** By the kernel's clock. Unlike the time of modification, no copy or archive can set it. */
  changedAt: number;
  size: number;
}

/** The regular files that match, by their path in the project. Links are not followed. */
export async function scan(
  project: string,
  pattern: string,
  home: string,
): Promise<{ found: Map<string, FileState>; unreadable: string[] }> {
  const paths = await glob(pattern, {
    cwd: project,
    expandDirectories: false,
    followSymbolicLinks: false,
    ignore: NEVER.filter((name) => !pattern.includes(name)).map((name) => `**/${name}/**`),
  });
  const wantsTemporary = TEMPORARY.test(basename(pattern));
  const realHome = realPath(home);
  const wanted = paths.filter(
    (path) => (wantsTemporary || !TEMPORARY.test(basename(path))) && !isWithin(join(project, path), realHome),
  );
  const unreadable: string[] = [];
  const look = async (path: string): Promise<[string, FileState][]> => {
    const state = await stateOf(join(project, path)).catch(() => null);
    // A name that is not UTF-8 is listed with this character, and then leads nowhere.
    if (state === null || (!state && path.includes('\ufffd'))) unreadable.push(path);
    return state ? [[path, state]] : [];
  };
  const found = new Map((await Promise.all(wanted.sort().map(look))).flat());
  return { found, unreadable: unreadable.sort() };
}

export function matches(pattern: string, path: string): boolean {
  return picomatch.isMatch(path, pattern);
}

/** Nothing if no regular file is there. It throws if that cannot be told. */
export async function stateOf(path: string): Promise<FileState | undefined> {
  try {
    const stats = await lstat(path);
    const { ino, size, mtimeMs, ctimeMs } = stats;
    return stats.isFile()
      ? { stamp: `${ino} ${size} ${mtimeMs} ${ctimeMs}`, changedAt: ctimeMs, size }
      : undefined;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** Nothing if the file is no longer as `state` has it. */
export async function hashOf(
  path: string,
  state: FileState,
  signal: AbortSignal,
): Promise<string | undefined> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash, { signal });
  return (await stateOf(path))?.stamp === state.stamp ? hash.digest('base64url') : undefined;
}
