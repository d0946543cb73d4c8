/** Starts the name of a branch that Tenuto made only so that a commit is not lost. */
export const KEPT_BRANCH_PREFIX = 'tenuto/kept-';

/** A branch for a commit that would otherwise be on none. */
export function keptBranch(commit: string): string {
  return KEPT_BRANCH_PREFIX + commit.slice(0, 12);
}
