import { readlinkSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { versionOf, watchesOf } from '../../project/unreviewed';
import { spaceWaiter } from '../../storage/disk-space';
import { namesIn, readJson, writeDurably } from '../../storage/files';
import type { Home } from '../../storage/home';
import { Lock } from '../../storage/lock';
import type { Spool } from '../../storage/spool';
import type { Watched } from './confinement';
import { gitConfigsOf } from './git-config';
import { addExclusion, type Exclusion, exclusionOf, removeExclusion } from './git-exclusion';
import { canBeMade, entryAt } from './paths';
import { makePlaceholder, readyForOpenCode, removePlaceholder, standsInAsFile } from './placeholders';
import type { Policy } from './policy';
import { accessTo, type Rule } from './rules';
import { type Before, undo } from './undo';

/** Git could not work with a placeholder for one of these, and no person makes one by hand. */
const GIT_POINTERS = ['commondir', 'gitdir'];
/** Other steps add these at any time. */
const GIT_FOLDERS = ['worktrees', 'modules'];

const REMADE = 'remade.json';

/** What to tidy up when a command has ended. The record is on disk, so that any worker can finish the job. */
interface Watch extends Before {
  spool: string;
  placeholders: string[];
  exclusion?: Exclusion;
}

/** Call it with the job's lock held: the watch lasts as long as that. */
export async function startWatch(home: Home, spool: Spool, policy: Policy, rules: Rule[]): Promise<Watched> {
  const { site, controls } = policy;
  const standIns = controls
    .filter((path) => ![...GIT_POINTERS, ...GIT_FOLDERS].includes(basename(path)))
    .map((path) => ({ path, isFile: standsInAsFile(path, site) }));
  const gitConfigs = gitConfigsOf(policy);
  await withWatches(home, async (watches) => {
    const shared = [...watches.values()].flatMap(({ placeholders }) => placeholders);
    const needed = standIns.filter(({ path }) => shared.includes(path) || canBeMade(path));
    const placeholders = needed.map(({ path }) => path);
    const watch: Watch = {
      ...stateBefore(policy, rules, placeholders),
      gitConfigs,
      spool: spool.name,
      jobLock: spool.file('job.lock'),
      placeholders,
      exclusion: exclusionOf(placeholders, site, spool.name),
    };
    await writeDurably(
      join(watchesOf(home.path), `${spool.name.replaceAll('/', '.')}.json`),
      JSON.stringify(watch),
    );
    if (watch.exclusion) addExclusion(watch.exclusion);
    needed.forEach(makePlaceholder);
    controls.forEach(readyForOpenCode);
  });
  // Git could not work with a folder in the place of these either.
  const placeholders = standIns.filter(({ path }) => !['.git', 'config'].includes(basename(path)));
  return { placeholders, remadeFile: spool.file(REMADE), gitConfigs };
}

function stateBefore(
  { site, roots, controls, flowFolders }: Policy,
  rules: Rule[],
  placeholders: string[],
): Before {
  const { cwd, repository, origin } = site;
  const git = join(cwd, '.git');
  const isWritable = (path: string): boolean => accessTo(path, rules) === 'write';
  return {
    absent: [
      ...controls.filter((path) => !GIT_FOLDERS.includes(basename(path))),
      ...(repository ? [] : [join(git, 'commondir')]),
    ].filter((path) => !entryAt(path) && !placeholders.includes(path)),
    dotenvs: roots
      .map((root) => join(root, '.env'))
      .filter((path) => isWritable(path) && !entryAt(path)?.isFile())
      .map((path) => [path, versionOf(path)]),
    isShared: origin === undefined,
    links: controls
      .filter((path) => entryAt(path)?.isSymbolicLink())
      .map((path) => [path, readlinkSync(path)]),
    flowFolders: flowFolders.filter((path) => isWritable(path) && !entryAt(path)?.isSymbolicLink()),
    newRepository: repository || entryAt(git) ? undefined : git,
  };
}

/** Tidies up after every command that has ended. */
export function settleWatches(home: Home): Promise<void> {
  return withWatches(home, () => Promise.resolve());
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
  const folder = watchesOf(home.path);
  return Lock.during(join(folder, 'lock'), async () => {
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
      const made = [...watch.placeholders, ...(readJson<string[]>(spool.file(REMADE)) ?? [])];
      made.filter((path) => !needed.includes(path)).forEach(removePlaceholder);
      if (watch.exclusion) removeExclusion(watch.exclusion);
      await undo(watch, spool);
      rmSync(file);
    }
    return work(watches);
  });
}
