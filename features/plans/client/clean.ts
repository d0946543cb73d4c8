import { dirname } from 'node:path';
import { hasFiles } from '../../../storage/git/modules';
import { ensureWorktree } from '../../../storage/git/open-worktree';
import { Worktree } from '../../../storage/git/worktree';
import { planBranch, taskBranch } from '../branches';
import type { PlanRepository } from './repository';

export interface CleanResult {
  worktrees: string[];
  /** With the commit that would bring each back. */
  branches: { branch: string; commit: string }[];
  kept: { branch: string; why: string }[];
}

export interface CleanOptions {
  /** Also remove the tasks' work that is not merged, or not committed. */
  force?: boolean;
  dryRun?: boolean;
}

export async function cleanPlan(
  name: string,
  repo: PlanRepository,
  { force, dryRun }: CleanOptions,
): Promise<CleanResult> {
  const { repository } = repo;
  const { git } = repository;
  const result: CleanResult = { worktrees: [], branches: [], kept: [] };
  const keep = (branch: string, why: string): void => void result.kept.push({ branch, why });
  const remove = async (branch: string, commit: string, ownWorktree?: string): Promise<void> => {
    const folder = await git.checkoutOf(branch);
    if (folder && folder !== ownWorktree) return keep(branch, `it is checked out in ${folder}`);
    if (!dryRun) await repository.deleteBranch(branch, commit);
    result.branches.push({ branch, commit });
  };
  const base = repo.folder(name).read()?.plan.base.branch;
  const [planTip, baseTip] = [await git.tipOf(planBranch(name)), base && (await git.tipOf(base))];
  const isIn = async (tip: string | undefined, commit: string): Promise<boolean> =>
    Boolean(tip && (await git.contains(tip, commit)));

  for (const [branch, commit] of await git.branchesUnder(taskBranch(name, ''))) {
    let worktree = Worktree.recorded(repository, branch);
    const path = worktree?.state.path;
    // The git folder of one that went missing may still hold work, which shows once it is made again.
    if (path && worktree?.isRestorable && !hasFiles(path) && !force && !dryRun)
      worktree = await ensureWorktree(repository, branch, commit, dirname(path));
    const unsaved = worktree && !force && (await unsavedIn(worktree, commit));
    if (unsaved) {
      keep(branch, unsaved);
      continue;
    }
    if (path) result.worktrees.push(path);
    if (!dryRun) await worktree?.remove();
    const isMerged = (await isIn(planTip, commit)) || (await isIn(baseTip, commit));
    if (isMerged || force) await remove(branch, commit, path);
    else keep(branch, 'it is not merged');
  }
  if (planTip && (await isIn(baseTip, planTip))) await remove(planBranch(name), planTip);
  else if (planTip) keep(planBranch(name), `it is not merged into ${base ?? 'a base branch'}`);
  return result;
}

/** What would be lost with a worktree whose branch is at `commit`. */
async function unsavedIn(worktree: Worktree, commit: string): Promise<string | undefined> {
  const { path, isBeingMade, removal } = worktree.state;
  if (removal || isBeingMade) return undefined;
  if (!worktree.isWhole)
    return hasFiles(path)
      ? `git no longer knows ${path} as its worktree, so its files cannot be checked`
      : undefined;
  if (!(await worktree.holdsOnly(commit))) return `${path} has work that is not committed to it`;
  const [obstacle] = await worktree.commitBlockers();
  if (obstacle) return `in ${path}, ${obstacle}`;
  const [unreachable] = await worktree.unreachableCommits();
  return unreachable && `in ${path}, no branch holds ${unreachable.what}`;
}
