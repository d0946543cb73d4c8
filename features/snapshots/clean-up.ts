import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { runSpoolOf } from '../../protocol/step';
import { namesIn, writeDurably } from '../../storage/files';
import type { Home } from '../../storage/home';
import { Folder, foldersPath } from './store/folder';
import { lineOf, type LogEvent, type Work } from './store/log';
import { Objects, storePath } from './store/objects';
import { UndoRecords } from './undo-records';

const TEMP_MS = 24 * 60 * 60_000;

/** Removes the snapshots that only runs without a spool had, and the objects that only those snapshots held. */
export async function removeUnusedSnapshots(home: Home): Promise<void> {
  const path = storePath(home.path);
  if (!existsSync(path)) return;
  // Git renews the time of each object that it stores again, so none that a snapshot takes from now on is older.
  const began = new Date(Date.now() - 1000).toISOString().replace(/\.\d+/, '');
  const trees = new Set<string>();
  let { PATH = '' } = process.env;
  for (const key of namesIn(foldersPath(home.path))) {
    const folder = new Folder(home.path, key);
    await folder.locked(async () => {
      if (folder.log.events.length > 0) ({ PATH } = folder.site);
      for (const tree of await shrink(folder, home)) trees.add(tree);
    });
  }
  const undone = namesIn(join(home.path, 'spools'))
    .filter((spool) => /^[\w-]+$/.test(spool))
    .flatMap((spool) => new UndoRecords(home, spool).all())
    .flatMap(({ changes }) =>
      changes.flatMap(({ before, after }) => [before?.object ?? [], after?.object ?? []].flat()),
    );

  const objects = new Objects(home.path, PATH);
  const entries = [
    ...[...trees].map((tree) => `040000 tree ${tree}\t${tree}\n`),
    ...[...new Set(undone)].map((blob) => `100644 blob ${blob}\t${blob}\n`),
  ];
  const needed = (await objects.run(['mktree'], { input: entries.join('') })).trim();
  await objects.run(['prune', `--expire=${began}`, needed]);
  for (const temp of namesIn(path).filter((name) => name.startsWith('temp-'))) {
    const madeAt = statSync(join(path, temp), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - madeAt > TEMP_MS) await rm(join(path, temp), { recursive: true, force: true });
  }
}

/** Keeps the periods in which a run that still has its spool worked. Returns their trees. */
async function shrink(folder: Folder, home: Home): Promise<string[]> {
  const { log } = folder;
  const spools = new Set(namesIn(join(home.path, 'spools')));
  const isKept = ({ spool }: Work): boolean => spools.has(runSpoolOf(spool));
  const periods = [...log.periods, log.current].filter(({ works }) => works.some(isKept));
  if (periods.length === 0) {
    // First, so that no log is left without its files.
    await rm(log.path, { force: true });
    await rm(folder.path, { recursive: true, force: true });
    return [];
  }
  const marks = new Set(periods.flatMap(({ from, to }) => [from ?? [], to ?? []].flat()));
  const works = new Set(periods.flatMap((period) => period.works.map(({ id }) => id)));
  const isNeeded = (event: LogEvent): boolean =>
    event.type === 'mark' ? marks.has(event) : works.has(event.id);
  const events = log.events.filter(isNeeded);
  if (events.length < log.events.length) await writeDurably(log.path, events.map(lineOf).join(''));

  const snapshots = [...marks].flatMap(({ snapshot }) => snapshot ?? []);
  const details = new Set(snapshots.map((snapshot) => snapshot.details));
  for (const name of namesIn(folder.detailsFile('')))
    if (!details.has(name)) await rm(folder.detailsFile(name));
  return snapshots.map(({ tree }) => tree);
}
