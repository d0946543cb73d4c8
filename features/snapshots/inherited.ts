import type { Entry } from '../../interpreter/journal/entry';
import { runSpoolOf } from '../../protocol/step';
import type { EntryDetails } from '../../record/carried';
import { type Edit, groupedBy, transferred } from './edits';
import { NoSnapshots } from './errors';
import { findingsAt, requireSnapshots } from './findings';
import type { RunFiles } from './run-files';
import type { Work } from './store/log';

/** What the steps that a fork took over had changed, in the runs that did their work. */
export interface Inheritance {
  /** In order. */
  edits: Edit[];
  /** The branches of the worktrees that some of them worked in. */
  branches: string[];
}

/** Of those among `entries` that another run made. Throws `NoSnapshots` if that run's snapshots are gone. */
export async function inheritedBy(files: RunFiles, entries: Entry[]): Promise<Inheritance> {
  const spools = entries.flatMap(({ details }) => (details as EntryDetails | undefined)?.record?.spool ?? []);
  const inheritance: Inheritance = { edits: [], branches: [] };
  const byRun = new Map<string, Work[]>();
  for (const [spool, steps] of groupedBy(spools, runSpoolOf)) {
    if (files.spools.includes(spool)) continue;
    for (const work of await workIn(files, spool, new Set(steps)))
      byRun.set(work.run, (byRun.get(work.run) ?? []).concat(work));
  }
  for (const [id, works] of byRun) {
    const source = await files.other(id);
    if (!source || !works.every(source.owns)) throw gone();
    requireSnapshots(source);
    const isOfSteps = source.workOf(works.map((work) => ({ id: source.stepOf(work) ?? work.step })));
    const exact = new Set(works.map(({ spool }) => spool));
    // Its earlier attempts count. What the first run did when it was resumed later never reached the fork.
    const last = works.reduce((latest, { at }) => Math.max(latest, at), 0);
    const has = (work: Work): boolean => exact.has(work.spool) || (work.at < last && isOfSteps(work));
    const takenBack = source.undos.takenBack(last);
    for (const place of source.workplaces()) {
      const { edits } = await findingsAt(source, place, has);
      if (place.branch && edits.length > 0) inheritance.branches.push(place.branch);
      else
        inheritance.edits = inheritance.edits.concat(
          transferred(edits.filter((edit) => !takenBack.has(edit.id))),
        );
    }
  }
  inheritance.edits.sort((left, right) => left.since - right.since);
  return inheritance;
}

async function workIn(files: RunFiles, spool: string, steps: Set<string>): Promise<Work[]> {
  const notes = files.notes(spool);
  if (!notes.all()) throw gone();
  const works = await Promise.all(notes.of('folder').map(({ root }) => files.folderAt(root).allWork()));
  return works.flat().filter((work) => steps.has(work.spool));
}

function gone(): NoSnapshots {
  return new NoSnapshots('the snapshots of the run that it was forked from are gone');
}
