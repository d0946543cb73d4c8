import { existsSync } from 'node:fs';
import { TenutoError, UsageError } from '../../project/errors';
import type { StepRecord } from '../../protocol/run';
import { isCalled, labelOf, namingProblem } from '../../protocol/step-names';
import type { Findings } from './edits';
import { findingsAt, requireSnapshots } from './findings';
import { losingBranches } from './losers';
import type { RunFiles, Workplace } from './run-files';

/** The changes that a person means by a run, or by one of its steps. */
export interface Meant {
  /** Those in the one folder where it changed files. */
  findings?: Findings;
  /** The other worktrees that it changed. */
  elsewhere: Workplace[];
}

/** With no step, `branch` chooses one of the run's worktrees. */
export async function changesMeantBy(files: RunFiles, step?: string, branch?: string): Promise<Meant> {
  const losers = await losingBranches(files);
  const steps = step === undefined ? undefined : stepsCalled(files, step, losers);
  requireSnapshots(files);
  const inUse = ({ root, branch: its }: Workplace): boolean =>
    steps ? steps.some((one) => one.branch === its) : branch ? its === branch : !its || existsSync(root);
  const changed: (Workplace & { findings: Findings })[] = [];
  let unchanged: Findings | undefined;
  for (const place of files.workplaces().filter(inUse)) {
    const findings = await findingsAt(files, place, steps ? files.workOf(steps) : files.owns);
    if (findings.edits.length > 0) changed.push({ ...place, findings });
    else if (steps ?? place.branch === branch) unchanged ??= findings;
  }
  if (steps && changed.length > 1)
    throw new UsageError(
      `${step} ran in several worktrees. Give one of its ids: ${steps.map(({ id }) => id).join(', ')}`,
    );
  const meant = (steps ?? branch) ? changed : changed.filter((place) => !losers.has(place.branch ?? ''));
  const chosen = meant.length === 1 ? meant[0] : meant.find((place) => !place.branch);
  return { findings: chosen?.findings ?? unchanged, elsewhere: changed.filter((place) => place !== chosen) };
}

/** By an id, a name or a capture. A name means each pass and attempt of its step, and a loser only if it names no other. */
function stepsCalled({ run: { steps }, spools }: RunFiles, name: string, losers: Set<string>): StepRecord[] {
  const byId = steps.filter(({ id }) => id === name);
  const called = byId.length > 0 ? byId : steps.filter((step) => isCalled(step, name));
  const standing = called.filter(({ branch = '' }) => !losers.has(branch));
  const found = standing.length > 0 ? standing : called;
  const problem = namingProblem(name, found, steps);
  if (problem) throw new UsageError(problem);
  const [first] = found;
  if (first?.kept && !spools.some((spool) => first.spool.startsWith(spool)))
    throw new TenutoError(`step ${labelOf(first)} was taken over from another run. Ask that run`);
  return found;
}
