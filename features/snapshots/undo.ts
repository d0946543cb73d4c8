import { existsSync, mkdirSync } from 'node:fs';
import { endProcesses } from '../../client/terminate';
import { TenutoError, UsageError } from '../../project/errors';
import { isOpen } from '../../protocol/run';
import { type ChangedFile, statusOf } from './diff';
import { refuseIfDoubtful, transferred } from './edits';
import { changesMeantBy } from './meant';
import { type Commit, commitsOf, remarksOn } from './remarks';
import type { RunFiles } from './run-files';
import type { Folder } from './store/folder';
import { shown } from './store/names';
import { takeBack, type TakenBack } from './take-back';
import type { UndoRecord } from './undo-records';

export interface Undo {
  /** Given in the place of a step, it takes this undo back. Null if no file had to change. */
  name: string | null;
  folder: string | null;
  /** What the undo did to each. */
  files: Pick<ChangedFile, 'path' | 'status'>[];
  /** They stay as they are. Only the files are changed. */
  commits: Commit[];
  notes: string[];
}

export async function undoChanges(files: RunFiles, step: string | undefined): Promise<Undo> {
  const { id, status, steps, paused } = files.run;
  // While it only waits for a person, nothing is written. A paused run's last commands are looked for in the log.
  if (!paused && (status === 'running' || steps.some((one) => one.status === 'running')))
    throw new UsageError(
      `${id} is still running, so nothing was changed. Wait for it, or pause or cancel it first`,
    );
  if (files.info.status.name === 'TERMINATED') await endProcesses(files.engine, files.info);
  if (!isOpen(status)) await files.endWork();

  const earlier = step === undefined ? undefined : files.undos.named(step);
  if (earlier) return { ...resultOf((await undoUndo(files, earlier)).record), commits: [], notes: [] };

  const { findings, elsewhere } = await changesMeantBy(files, step);
  const rest = { commits: await commitsOf(findings), notes: remarksOn(files, findings, elsewhere) };
  if (!findings) return { ...resultOf(undefined), ...rest };
  const takenBack = files.undos.takenBack();
  refuseIfDoubtful(findings.edits.filter((edit) => !takenBack.has(edit.id)));
  const isErased = findings.edits.some(({ leftNothing }) => leftNothing);
  if (isErased && !files.branchAt(findings.folder)) mkdirSync(findings.folder.site.root, { recursive: true });
  const folder = await placeOfEdits(files, findings.folder);
  const edits = folder === findings.folder ? findings.edits : transferred(findings.edits);
  const { record, remarks } = await takeBack(files, folder, edits);
  return { ...resultOf(record), commits: rest.commits, notes: [...rest.notes, ...remarks] };
}

function undoUndo(files: RunFiles, undo: UndoRecord): Promise<TakenBack> {
  const edits = undo.changes.map((change, index) => ({
    ...change,
    id: `${undo.name} ${change.name}`,
    since: undo.at,
    folders: index === 0 ? undo.folders : [],
  }));
  return takeBack(files, files.folderAt(undo.root), edits, { reverses: undo.name });
}

/** The work in a worktree that was merged and removed now lies where it was merged to. */
async function placeOfEdits(files: RunFiles, folder: Folder): Promise<Folder> {
  const { root } = folder.site;
  if (existsSync(root)) return folder;
  const target = (await files.merges()).get(files.branchAt(folder) ?? '');
  if (target && target !== root) return placeOfEdits(files, files.folderAt(target));
  throw new TenutoError(`nothing was changed, because ${root} is gone`);
}

function resultOf(record: UndoRecord | undefined): Pick<Undo, 'name' | 'folder' | 'files'> {
  const files = (record?.changes ?? []).map((change) => ({
    path: shown(change.name),
    status: statusOf(change),
  }));
  return {
    name: record && files.length > 0 ? record.name : null,
    folder: record?.root ?? null,
    files: files.sort((left, right) => (left.path < right.path ? -1 : 1)),
  };
}
