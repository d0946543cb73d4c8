import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { TenutoError } from '../../project/errors';
import { type Edit, idleIn } from './edits';
import { ConflictError, listed } from './errors';
import { chainsOf, reversal } from './merge';
import { type Dated, onlyCopies } from './only-copies';
import { endOfRun } from './other-runs';
import { Restore } from './restore';
import type { RunFiles } from './run-files';
import type { Folder } from './store/folder';
import { shown } from './store/names';
import { type FileChange, isSame, type Version } from './store/objects';
import type { UndoRecord } from './undo-records';

export type Reversible = Dated & Pick<Edit, 'id' | 'before' | 'folders'> & Partial<Pick<Edit, 'isIdle'>>;

interface TakeBackOptions {
  /** The name of the undo whose changes they are. */
  reverses?: string;
  /** Their steps run again, so they count as taken back also where a person has done that already. */
  isFinal?: boolean;
  /** It only throws if it could not be done. */
  isTrial?: boolean;
}

export interface TakenBack {
  /** Absent if there was nothing to take back. */
  record?: UndoRecord;
  /** What was left alone, or set aside. */
  remarks: string[];
}

/** Takes edits back in a folder. On a conflict, it changes nothing. */
export function takeBack(
  files: RunFiles,
  folder: Folder,
  all: Reversible[],
  { reverses, isFinal, isTrial }: TakeBackOptions = {},
): Promise<TakenBack> {
  const { undos } = files;
  return folder.locked(async () => {
    const takenBack = undos.takenBack();
    const standing = all.filter(({ id }) => !takenBack.has(id));
    const edits = standing.filter(({ isIdle }) => !isIdle);
    const remarks = remarkOn(
      idleIn(standing),
      'These changed while the run stood still. They may be your edits, so they stay',
    );
    if (edits.length === 0) return { remarks };
    await refuseIfBusy(files, folder);

    const { site } = folder;
    const { root } = site;
    const ids = new Set(edits.map(({ id }) => id));
    const records = undos.all();
    const unfinished = records.filter((record) => !record.isFinished && record.root === root);
    for (const { changes } of unfinished) new Restore(root, changes).removeDrafts();
    const cutShort = unfinished.findLast(
      (record) => record === records.at(-1) && record.edits.every((id) => ids.has(id)),
    );

    const chains = chainsOf(edits);
    const snapshot = folder.snapshotAt(await folder.mark({ including: [...chains.keys()] }));
    const present = await snapshot.files(folder.objects);
    // The same undo, begun again, counts from the files as it first found them.
    const found = new Map<string, Version | undefined>(present);
    for (const { name, before, after } of cutShort?.changes ?? [])
      if (isSame(present.get(name), after)) found.set(name, before);

    const { changes: wanted, conflicts } = await reversal(folder.objects, found, chains);
    const toDo = wanted
      .map(({ name, after }) => ({ name, before: present.get(name), after }))
      .filter(({ before, after }) => !isSame(before, after));
    const { moved, doubtful } = onlyCopies(site, present, reverses ? [] : toDo, edits);
    const staying = new Set(moved);
    const goes = ({ name }: FileChange): boolean => !staying.has(name);
    const changes = wanted.filter(goes);
    const restore = new Restore(root, toDo.filter(goes));
    const unknown = [...chains.keys()].filter((name) => snapshot.skipped.has(name));
    const refused = [...new Set([...conflicts, ...unknown, ...restore.blocked()])];
    if (refused.length > 0)
      throw new ConflictError('later changes conflict in these files', refused.map(shown).sort());
    remarks.push(
      ...remarkOn(
        moved.map(shown).sort(),
        'These were moved here from where no snapshot reaches. Each may be the only copy, so they stay',
      ),
    );
    const isAll = isFinal === true || reverses !== undefined;
    if (isTrial || (changes.length === 0 && !isAll)) return { remarks };

    // A file that a person has put back may return, as from a stash, and must then be undone.
    const changed = new Set(changes.map(({ name }) => name));
    const isDone = ({ name }: Reversible): boolean =>
      isAll
        ? !staying.has(name)
        : changed.has(name) || (chains.get(name) ?? []).every(({ before, after }) => isSame(before, after));
    const record: UndoRecord = {
      name: cutShort?.name ?? `undo-${records.length + 1}`,
      ...{
        root,
        at: cutShort?.at ?? Date.now(),
        edits: edits.filter(isDone).map(({ id }) => id),
        reverses,
        changes,
      },
      folders: snapshot.folderPermissions(changes.filter(({ after }) => !after).map(({ name }) => name)),
      isFinished: false,
    };
    if (doubtful.length > 0) {
      const place = await setAside(
        files,
        folder,
        record,
        doubtful.map((name) => ({ name, after: present.get(name) })),
      );
      remarks.push(
        `What was taken back may have held data that no snapshot has, such as ignored files. A copy of each is in ${place}`,
      );
    }
    await undos.save(record);
    const permissions = new Map(edits.toReversed().flatMap(({ folders = [] }) => folders));
    await restore.apply(folder.objects, permissions, edits[0]?.since ?? 0).catch((error: Error) => {
      throw new TenutoError(
        `the undo stopped halfway: ${error.message}\nRun it again to finish it, or undo ${record.name} to take it back`,
      );
    });
    await undos.save({ ...record, isFinished: true });
    return { record, remarks };
  });
}

function remarkOn(names: string[], remark: string): string[] {
  return names.length > 0 ? [`${remark}:\n${listed(names)}`] : [];
}

/** Writes copies where no clean-up removes them, and returns that folder. */
async function setAside(
  { engine, spools }: RunFiles,
  { objects }: Folder,
  { name }: UndoRecord,
  copies: FileChange[],
): Promise<string> {
  const place = join(engine.home.path, 'rescued', `${spools[0]}-${name}`);
  mkdirSync(place, { recursive: true, mode: 0o700 });
  await new Restore(place, copies).apply(objects, new Map(), 0);
  return place;
}

/** Work that is going on would have its files changed under its hands, and be blamed for it. */
async function refuseIfBusy({ engine }: RunFiles, { log, site }: Folder): Promise<void> {
  for (const work of log.running.values()) {
    if ((await endOfRun(engine, work)) === Infinity)
      throw new TenutoError(
        `nothing was changed, because ${work.run} is at work in ${site.root}. Wait for it, or cancel it`,
      );
  }
}
