/** Starts the name of a branch that Tenuto made only so that a commit is not lost. */
export const KEPT = 'tenuto/kept-';

/** A branch for a commit that would otherwise be on none. */
export function keptBranch(commit: string): string {
  return KEPT + commit.slice(0, 12);
}
