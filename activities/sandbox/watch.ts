import { readlinkSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { versionOf } from '../../project/unreviewed';
import { spaceWaiter } from '../../storage/disk-space';
import { namesIn, readJson, writeDurably } from '../../storage/files';
import type { Home } from '../../storage/home';
import { Lock } from '../../storage/lock';
import type { Spool } from '../../storage/spool';
import { addExclusion, type Exclusion, exclusionOf, removeExclusion } from './git-exclusion';
import { entryAt } from './paths';
import { makePlaceholder, readyForOpenCode, removePlaceholder } from './placeholders';
import type { Policy } from './policy';
import { accessTo, type Rule } from './rules';
import { type Before, undo } from './undo';

/** Git could not work with a placeholder for one of these, and no person makes one by hand. */
const GIT_POINTERS = ['commondir', 'gitdir'];
/** Other steps add these at any time. */
const GIT_FOLDERS = ['worktrees', 'modules'];

/** What to tidy up when a command has ended. The record is on disk, so that any worker can finish the job. */
interface Watch extends Before {
  spool: string;
  placeholders: string[];
  exclusion?: Exclusion;
}

/** Call it with the job's lock held: the watch lasts as long as that. */
export function startWatch(
  home: Home,
  spool: Spool,
  { site, roots, controls, flowFolders }: Policy,
  rules: Rule[],
): Promise<void> {
  const { cwd, repository, origin } = site;
  const git = join(cwd, '.git');
  const isPointer = (path: string): boolean => GIT_POINTERS.includes(basename(path));
  const standIns = controls.filter((path) => !isPointer(path) && !GIT_FOLDERS.includes(basename(path)));
  return withWatches(home, async (watches) => {
    const shared = [...watches.values()].flatMap(({ placeholders }) => placeholders);
    const placeholders = standIns.filter(
      (path) => shared.includes(path) || (!entryAt(path) && entryAt(dirname(path))?.isDirectory()),
    );
    const watch: Watch = {
      spool: spool.name,
      placeholders,
      exclusion: exclusionOf(placeholders, site, spool.name),
      absent: [
        ...standIns,
        ...controls.filter(isPointer),
        ...(repository ? [] : [join(git, 'commondir')]),
      ].filter((path) => !entryAt(path) && !placeholders.includes(path)),
      dotenvs: roots
        .map((root) => join(root, '.env'))
        .filter((path) => accessTo(path, rules) === 'write' && !entryAt(path)?.isFile())
        .map((path) => [path, versionOf(path)]),
      isShared: origin === undefined,
      links: controls
        .filter((path) => entryAt(path)?.isSymbolicLink())
        .map((path) => [path, readlinkSync(path)]),
      flowFolders: flowFolders.filter(
        (path) => accessTo(path, rules) === 'write' && !entryAt(path)?.isSymbolicLink(),
      ),
      newRepository: repository || entryAt(git) ? undefined : git,
    };
    await writeDurably(
      join(folderOf(home), `${spool.name.replaceAll('/', '.')}.json`),
      JSON.stringify(watch),
    );
    if (watch.exclusion) addExclusion(watch.exclusion);
    for (const path of placeholders) makePlaceholder(path, site);
    controls.forEach(readyForOpenCode);
  });
}

/** Tidies up after every command that has ended. */
export function settleWatches(home: Home): Promise<void> {
  return withWatches(home, () => Promise.resolve());
}

function folderOf(home: Home): string {
  return join(home.path, 'watches');
}

type Work = (running: Map<string, Watch>) => Promise<void>;

/** This worker's commands queue here, so that only one of them polls for the lock. */
let queue: Promise<unknown> = Promise.resolve();

function withWatches(home: Home, work: Work): Promise<void> {
  // Nobody waits for room in here, since a cancel would queue behind them.
  const done = queue.then(() => spaceWaiter.exit(() => underLock(home, work)));
  queue = done.catch(() => undefined);
  return done;
}

function underLock(home: Home, work: Work): Promise<void> {
  const folder = folderOf(home);
  return Lock.during(join(folder, 'lock'), () => {
    const watches = new Map<string, Watch>();
    for (const name of namesIn(folder).filter((one) => one.endsWith('.json'))) {
      const watch = readJson<Watch>(join(folder, name));
      if (watch) watches.set(join(folder, name), watch);
    }
    for (const [file, watch] of watches) {
      const spool = home.spool(watch.spool);
      if (Lock.isHeld(spool.file('job.lock'))) continue;
      watches.delete(file);
      const needed = [...watches.values()].flatMap(({ placeholders }) => placeholders);
      watch.placeholders.filter((path) => !needed.includes(path)).forEach(removePlaceholder);
      if (watch.exclusion) removeExclusion(watch.exclusion);
      undo(watch, spool);
      rmSync(file);
    }
    return work(watches);
  });
}
