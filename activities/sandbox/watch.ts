import { mkdirSync, readlinkSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { PLACEHOLDER_MODE } from '../../project/locations';
import { spaceWaiter } from '../../storage/disk-space';
import { namesIn, readJson, writeDurably } from '../../storage/files';
import type { Home } from '../../storage/home';
import { Lock } from '../../storage/lock';
import type { Spool } from '../../storage/spool';
import { entryAt } from './paths';
import { type Policy, PROJECT_CONTROLS } from './policy';
import { accessTo, type Rule } from './rules';
import { type Before, undo } from './undo';

/**
 * A mount can guard only what exists, and cannot guard a link. So while a command runs, an empty folder
 * stands in for a missing control, which git does not see. Where even that would be in the way, what the
 * command did is undone when it ends. The record is on disk, so that any worker can finish the job.
 */
interface Watch extends Before {
  spool: string;
  placeholders: string[];
}

/** Call it with the job's lock held: the watch lasts as long as that. */
export function startWatch(
  home: Home,
  spool: Spool,
  { site, controls, flowFolders }: Policy,
  rules: Rule[],
): Promise<void> {
  const { cwd, project, repository } = site;
  const standIns = [cwd, project]
    .flatMap((root) => PROJECT_CONTROLS.map((name) => join(root, name)))
    // In a subfolder, that one would mark the root of another project.
    .filter((path) => cwd === project || path !== join(cwd, '.tenuto'))
    .concat(repository?.hooks ?? [])
    .filter((path) => controls.includes(path) && entryAt(dirname(path)));
  const git = join(cwd, '.git');
  return withWatches(home, async (watches) => {
    const shared = [...watches.values()].flatMap(({ placeholders }) => placeholders);
    const placeholders = standIns.filter((path) => shared.includes(path) || !entryAt(path));
    const watch: Watch = {
      spool: spool.name,
      placeholders,
      absent: [...controls, repository ? git : join(git, 'commondir')].filter(
        // Other steps add worktrees and submodules at any time.
        (path) =>
          !entryAt(path) &&
          !placeholders.includes(path) &&
          !['worktrees', 'modules'].includes(basename(path)),
      ),
      links: controls
        .filter((path) => entryAt(path)?.isSymbolicLink())
        .map((path) => [path, readlinkSync(path)]),
      flowFolders: flowFolders.filter(
        (path) => accessTo(path, rules) === 'write' && !entryAt(path)?.isSymbolicLink(),
      ),
      newRepository: entryAt(git) ? undefined : git,
    };
    await writeDurably(
      join(folderOf(home), `${spool.name.replaceAll('/', '.')}.json`),
      JSON.stringify(watch),
    );
    for (const path of placeholders) mkdirSync(path, { recursive: true, mode: PLACEHOLDER_MODE });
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
      watch.placeholders.filter((path) => !needed.includes(path)).forEach(removeIfEmpty);
      undo(watch, spool);
      rmSync(file);
    }
    return work(watches);
  });
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // A person has put something in it, or removed it.
  }
}
