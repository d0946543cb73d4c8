import { existsSync } from 'node:fs';
import type { Engine } from '../../client/engine';
import type { Restart, ResumeOptions } from '../../client/resume';
import type { RunHandle } from '../../client/run-handle';
import { counted } from '../../display/words';
import { tenutoCommand } from '../../protocol/shell';
import { type Edit, type Findings, refuseIfDoubtful } from './edits';
import { ConflictError, NoSnapshots } from './errors';
import { findingsAt, requireSnapshots } from './findings';
import { inheritedBy } from './inherited';
import { commitsOf, remarksOn } from './remarks';
import { RunFiles, type WorkTest } from './run-files';
import { takeBack } from './take-back';

const ADVICE = 'To go on with the files as they are, add --keep-files';

/** Lets the agents that `from` runs again start from what they first saw. */
export async function takeBackForResume(
  engine: Engine,
  handle: RunHandle,
  restart: Restart,
  { keepFiles }: ResumeOptions,
): Promise<void> {
  const { again, moved, resumed } = restart;
  const files = await RunFiles.open(engine, handle);
  // Another command has resumed it, which the start will say.
  if (files.info.runId !== resumed.runId) return;
  await files.endWork();
  if (!keepFiles && again.some(({ effect }) => effect === 'agent')) {
    try {
      await takeBackAgents(files, restart);
    } catch (error) {
      if (error instanceof ConflictError) throw new ConflictError(error.why, error.files, ADVICE);
      if (!(error instanceof NoSnapshots)) throw error;
      engine.notice(`The files stay as they are, because ${error.message}`);
    }
  }
  if (files.notes().all()) files.notes().add({ type: 'resumed', moved: [...moved] });
}

async function takeBackAgents(files: RunFiles, restart: Restart): Promise<void> {
  const { engine, run } = files;
  const all = await findingsToTakeBack(files, restart);
  refuseIfDoubtful(all.flatMap(({ edits }) => edits));

  // A conflict in one folder must leave the others as they are too.
  for (const { folder, edits } of all.slice(1)) await takeBack(files, folder, edits, { isTrial: true });
  for (const findings of all) {
    const { record: undo, remarks } = await takeBack(files, findings.folder, findings.edits, {
      isFinal: true,
    });
    for (const remark of remarks) engine.notice(remark);
    if (!undo?.changes.length) continue;
    engine.notice(
      `Took back the changes to ${counted(undo.changes.length, 'file')}. To see them: ${tenutoCommand('diff', run.id, undo.name)}`,
    );
    const commits = (await commitsOf(findings)).map(({ id }) => id.slice(0, 8));
    if (commits.length > 0) engine.notice(`These commits stay: ${commits.join(', ')}`);
    for (const remark of remarksOn(files, findings)) engine.notice(remark);
  }
}

/** For each folder that is still there. */
async function findingsToTakeBack(files: RunFiles, { again, workspace }: Restart): Promise<Findings[]> {
  const inherited = await inheritedBy(files, again);
  requireSnapshots(files);
  const inheritedWork = new Set(inherited.edits.flatMap(({ by }) => by));
  const isOwnAgain = files.workOf(again);
  const takenBack = files.undos.takenBack();
  const toTakeBack = (edits: Edit[]): Edit[] =>
    fromAgentsOn(
      edits.filter(({ id }) => !takenBack.has(id)),
      (work) => isOwnAgain(work) || inheritedWork.has(work),
    );
  const tellOfMerge = (from: string): void =>
    files.engine.notice(`What was merged from ${from} stays, since commits are not rewritten.`);

  for (const branch of inherited.branches) tellOfMerge(branch);
  const all: Findings[] = [];
  const places = files.workplaces();
  // A fork that has changed nothing itself has no snapshots of its own folder.
  if (inherited.edits.length > 0 && places.every(({ branch }) => branch)) {
    const folder = await files.settledFolder(workspace);
    all.push({ folder, edits: toTakeBack(inherited.edits), missed: [], moves: [] });
  }
  for (const place of places) {
    const isThere = existsSync(place.root);
    const findings = await findingsAt(
      files,
      place,
      (work) => isOwnAgain(work) && (isThere || work.by === 'agent'),
    );
    const edits = toTakeBack([...(place.branch ? [] : inherited.edits), ...findings.edits]);
    if (edits.length === 0) continue;
    if (isThere) all.push({ ...findings, edits });
    else tellOfMerge(place.branch ?? place.root);
  }
  return all;
}

/** The agents' edits, and those that later commands made to the same files, as a formatter does. */
function fromAgentsOn(edits: Edit[], runsAgain: WorkTest): Edit[] {
  const touched = new Set<string>();
  return edits.filter(({ name, by }) => {
    if (by.some((work) => work.by === 'agent' && runsAgain(work))) touched.add(name);
    return touched.has(name);
  });
}
