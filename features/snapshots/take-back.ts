import { describeRun } from '../../client/run-lookup';
import { hasClosed } from '../../client/summary';
import { TenutoError } from '../../project/errors';
import type { Edit } from './edits';
import { ConflictError } from './errors';
import { chainsOf, CONFLICT, reverted } from './merge';
import { Restore } from './restore';
import type { RunFiles } from './run-files';
import type { Folder } from './store/folder';
import { shown } from './store/names';
import { type FileChange, isSame, type Version } from './store/objects';
import type { UndoRecord } from './undo-records';

export type Reversible = Pick<Edit, 'id' | 'name' | 'before' | 'after' | 'since' | 'folders'>;

interface TakeBackOptions {
  /** The name of the undo whose changes they are. */
  reverses?: string;
  /** It only throws if it could not be done. */
  isTrial?: boolean;
}

/** Takes edits back in a folder, all or none. Returns nothing if they were taken back already. */
export function takeBack(
  files: RunFiles,
  folder: Folder,
  all: Reversible[],
  { reverses, isTrial }: TakeBackOptions = {},
): Promise<UndoRecord | undefined> {
  const { undos } = files;
  return folder.locked(async () => {
    const takenBack = undos.takenBack();
    const edits = all.filter(({ id }) => !takenBack.has(id));
    if (edits.length === 0) return undefined;
    await refuseIfBusy(files, folder);

    const { root } = folder.site;
    const ids = edits.map(({ id }) => id);
    const records = undos.all();
    const unfinished = records.filter((record) => !record.isFinished && record.root === root);
    for (const { changes } of unfinished) new Restore(root, changes).removeDrafts();
    const cutShort = unfinished.findLast(
      (record) => record === records.at(-1) && record.edits.join() === ids.join(),
    );

    const chains = chainsOf(edits);
    const snapshot = folder.snapshotAt(await folder.mark({ including: [...chains.keys()] }));
    const present = await snapshot.files(folder.objects);
    // The same undo, begun again, counts from the files as it first found them.
    const found = new Map<string, Version | undefined>(present);
    for (const { name, before, after } of cutShort?.changes ?? [])
      if (isSame(present.get(name), after)) found.set(name, before);

    const { changes, conflicts } = await reversal(folder, found, chains);
    const pending = changes
      .map(({ name, after }) => ({ name, before: present.get(name), after }))
      .filter(({ before, after }) => !isSame(before, after));
    const restore = new Restore(root, pending);
    const unknown = [...chains.keys()].filter((name) => snapshot.skipped.has(name));
    const refused = [...new Set([...conflicts, ...unknown, ...restore.blocked()])];
    if (refused.length > 0)
      throw new ConflictError('later changes conflict in these files', refused.map(shown).sort());
    if (isTrial) return undefined;

    const record: UndoRecord = {
      name: cutShort?.name ?? `undo-${records.length + 1}`,
      ...{ root, at: cutShort?.at ?? Date.now(), edits: ids, reverses, changes },
      folders: snapshot.folderPermissions(changes.filter(({ after }) => !after).map(({ name }) => name)),
      isFinished: false,
    };
    await undos.save(record);
    const permissions = new Map(edits.toReversed().flatMap(({ folders = [] }) => folders));
    await restore.apply(folder.objects, permissions, edits[0]?.since ?? 0).catch((error: Error) => {
      throw new TenutoError(
        `the undo stopped halfway: ${error.message}\nRun it again to finish it, or undo ${record.name} to take it back`,
      );
    });
    await undos.save({ ...record, isFinished: true });
    return record;
  });
}

/** The changes to `present` that take the chains back, and the files in which that cannot be done. */
export async function reversal(
  { objects }: Folder,
  present: Map<string, Version | undefined>,
  chains: Map<string, FileChange[]>,
): Promise<{ changes: FileChange[]; conflicts: string[] }> {
  const changes: FileChange[] = [];
  const conflicts: string[] = [];
  for (const [name, chain] of chains) {
    const before = present.get(name);
    const after = await reverted(objects, before, chain);
    if (after === CONFLICT) conflicts.push(name);
    else if (!isSame(before, after)) changes.push({ name, before, after });
  }
  return { changes, conflicts };
}

/** Work that is going on would have its files changed under its hands, and be blamed for it. */
async function refuseIfBusy({ engine }: RunFiles, { log, site }: Folder): Promise<void> {
  for (const run of new Set([...log.running.values()].map((work) => work.run))) {
    const info = await describeRun(engine, run);
    if (info && !hasClosed(info))
      throw new TenutoError(
        `nothing was changed, because ${run} is at work in ${site.root}. Wait for it, or cancel it`,
      );
  }
}
