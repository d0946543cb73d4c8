import { isWithin } from '../../activities/sandbox/paths';
import type { Restart } from '../../client/resume';
import type { Entry } from '../../interpreter/journal/entry';
import { type Edit, refuseIfDoubtful } from './edits';
import { ConflictError } from './errors';
import { findingsAt, requireSnapshots } from './findings';
import { inheritedBy } from './inherited';
import { chainsOf, reversal } from './merge';
import type { RunFiles, Workplace } from './run-files';
import type { Folder } from './store/folder';
import type { Site } from './store/listing';
import type { Mark } from './store/log';
import { shown } from './store/names';
import type { Version } from './store/objects';
import type { Snapshot } from './store/snapshot';

/** The files that a fork begins with. */
export interface Origin {
  site: Site;
  snapshot: Snapshot;
  files: Map<string, Version>;
  head?: string;
}

/** The run's own folder, as it was last. */
interface LastState {
  folder: Folder;
  mark?: Mark;
  /** Those of the run's own steps that run again. */
  edits: Edit[];
  /** The commit from before those steps. */
  head?: string;
}

/** As the run left them, without all that the steps which run again did. */
export async function originOf(files: RunFiles, { again, workspace }: Restart): Promise<Origin> {
  requireSnapshots(files);
  const place = files.workplaces().find(({ root, branch }) => !branch && isWithin(workspace.cwd, root));
  const last = await (place
    ? stateAfterRun(files, place, again)
    : presentState(await files.settledFolder(workspace)));
  const { folder, mark, head } = last;
  const inherited = await inheritedBy(files, again);
  const takenBack = files.undos.takenBack(place && files.lastWorkIn(folder));
  const edits = [...inherited.edits, ...last.edits].filter(({ id }) => !takenBack.has(id));
  refuseIfDoubtful(edits);

  const snapshot = folder.snapshotAt(mark);
  const found = await snapshot.files(folder.objects);
  const { changes, conflicts } = await reversal(folder.objects, found, chainsOf(edits));
  if (conflicts.length > 0)
    throw new ConflictError('later changes conflict in these files', conflicts.map(shown));
  for (const { name, after } of changes) {
    if (after) found.set(name, after);
    else found.delete(name);
  }
  return { site: folder.site, snapshot, files: found, head };
}

async function stateAfterRun(files: RunFiles, place: Workplace, again: Entry[]): Promise<LastState> {
  const { folder, edits, moves } = await findingsAt(files, place, files.workOf(again));
  const mark = folder.log.periods.findLast(({ works }) => works.some(files.owns))?.to;
  return { folder, mark, edits, head: moves[0] ? moves[0].from : mark?.snapshot?.head };
}

/** For a run that has changed nothing in its own folder, and so has no snapshot of it. */
async function presentState(folder: Folder): Promise<LastState> {
  const mark = await folder.locked(() => folder.mark());
  return { folder, mark, edits: [], head: mark.snapshot?.head };
}
