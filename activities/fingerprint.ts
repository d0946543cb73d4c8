import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import { basename, join, relative, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { StepContext } from '../protocol/step';
import { digest } from '../storage/digest';
import { Git } from '../storage/git/git';
import { ActivityContext, detachSignal, type WorkerContext } from './context';
import { trustedVariables } from './sandbox/program';

/** Past this many, the files count as changed. */
const MAX_FILES = 500_000;
/** A larger file, like one among the dependencies, is known by its size and time alone. */
const MAX_READ_BYTES = 8 * 1024 * 1024;
const DEPENDENCIES = new Set(['node_modules', '.venv']);
/** A file this new may be written again within one tick of the file system's clock. */
const SETTLED_MS = 2000;

const digests = new LRUCache<string, string>({ max: MAX_FILES });

/**
 * A digest of the files that a step could change: its repository with the commit that is checked out, or else its
 * folder. Ignored files count, since a build's output is what the next step tests. Null if there are too many.
 */
export async function fingerprintFiles(
  worker: WorkerContext,
  { context, cwd = '.' }: { context: StepContext; cwd?: string },
): Promise<string | null> {
  const activity = new ActivityContext(worker, context);
  const git = new Git(context.cwd, trustedVariables(activity));
  const ask = (...args: string[]): Promise<string> =>
    git.attempt(['rev-parse', ...args]).then(
      ({ code, stdout }) => (code === 0 ? stdout.trim() : ''),
      () => '',
    );
  const root = (await ask('--show-toplevel')) || context.cwd;
  const own = resolve(context.cwd, activity.unseal(cwd));
  const pending = [root, ...(relative(root, own).startsWith('..') ? [own] : [])].map((path) => ({
    path,
    isRead: true,
  }));

  const hash = createHash('sha256').update(await ask('HEAD'));
  let count = 0;
  for (const { path: folder, isRead } of pending) {
    detachSignal().throwIfAborted();
    const paths = (await readdir(folder).catch(() => []))
      .sort()
      .filter((name) => name !== '.git')
      .map((name) => join(folder, name))
      .filter((path) => path !== worker.home.path);
    count += paths.length;
    if (count > MAX_FILES) return null;
    const all = await Promise.all(paths.map((path) => lstat(path).catch(() => undefined)));
    for (const [index, path] of paths.entries()) {
      const stats = all[index];
      if (stats?.isDirectory()) pending.push({ path, isRead: isRead && !DEPENDENCIES.has(basename(path)) });
      if (stats) hash.update(`${path}\0${stats.mode}\0${await contentOf(path, stats, isRead)}\0`);
    }
  }
  return hash.digest('hex').slice(0, 32);
}

async function contentOf(path: string, stats: Stats, isRead: boolean): Promise<string> {
  const stamp = `${stats.size} ${stats.mtimeMs}`;
  if (stats.isSymbolicLink()) return readlink(path).catch(() => stamp);
  if (!stats.isFile()) return '';
  if (!isRead || stats.size > MAX_READ_BYTES) return stamp;
  const key = `${path}\0${stamp} ${stats.ctimeMs}`;
  const found =
    digests.get(key) ??
    (await readFile(path).then(
      (content) => digest(content, 24),
      () => stamp,
    ));
  if (Date.now() - stats.ctimeMs > SETTLED_MS) digests.set(key, found);
  return found;
}
