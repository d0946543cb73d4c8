import { isOpen } from '../../protocol/run';
import { labelOf } from '../../protocol/step-names';
import { findEdits, type Findings } from './edits';
import { NoSnapshots } from './errors';
import { LATE_MS, withoutEndedWork } from './other-runs';
import type { RunFiles, Workplace, WorkTest } from './run-files';
import type { Period, Work } from './store/log';

/** Throws unless all that the run did is in the logs on this machine. */
export function requireSnapshots(files: RunFiles): void {
  const { id, status, worker, steps } = files.run;
  for (const spool of files.spools) {
    const notes = files.notes(spool);
    const [lost] = notes.of('lost');
    if (lost) throw new NoSnapshots(`the snapshots of ${id} are not complete: ${lost.reason}`);
    const hasBegun = steps.some((step) => step.spool.startsWith(spool) && step.status !== 'waiting');
    const mayComeYet = isOpen(status) && spool === files.spools.at(-1) && (!worker || !hasBegun);
    if (notes.all() || mayComeYet) continue;
    throw new NoSnapshots(
      worker
        ? `the snapshots of ${id} are on the machine of its worker, ${worker}`
        : `${id} has no snapshots on this machine`,
    );
  }
}

/** What the chosen work of a run did there. Work that is still going on counts up to now. */
export async function findingsAt(files: RunFiles, { root }: Workplace, has: WorkTest): Promise<Findings> {
  const folder = files.folderAt(root);
  const periods = await folder.locked(async () => {
    const { log } = folder;
    if (log.current.works.some(files.owns)) {
      const off = files.notes().whyOffIn(root);
      if (off) folder.markProblem(off);
      else await folder.mark();
    }
    if (files.lastWorkIn(folder) === 0 && !isOpen(files.run.status))
      throw new NoSnapshots(`the snapshots of ${root} have gone missing`);
    return log.periods.filter(({ works }) => works.some(has));
  });
  return findEdits(folder, await withoutEndedWork(files.engine, periods, files.owns), {
    has,
    doubtAbout: (period) => doubtAbout(files, period),
    describe: (work) => describe(files, work),
  });
}

function doubtAbout({ info }: RunFiles, { to }: Period): string | undefined {
  const closedAt = info.closeTime?.getTime() ?? Infinity;
  return (to?.at ?? 0) > closedAt + LATE_MS
    ? 'the last snapshot was taken long after the run ended'
    : undefined;
}

function describe(files: RunFiles, work: Work): string {
  if (!files.owns(work)) return `the run ${work.run}`;
  if (work.by === 'merge') return 'the merge of a worktree';
  const stepId = files.stepOf(work);
  const step = files.run.steps.find(({ id }) => id === stepId);
  return `step ${step ? labelOf(step) : work.step}`;
}
