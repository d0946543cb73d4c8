import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GitError } from '../../storage/git/git';
import type { Worktree } from '../../storage/git/worktree';

// A merge is tried the other way round, in the worktree, where a conflict or a broken tree harms nobody.
// Only a finished tree becomes a merge commit for the branch that it is meant for.

/** Brings `tip` into the worktree, which is at `commit`. Returns the files that conflict. */
export async function beginMerge(worktree: Worktree, commit: string, tip: string): Promise<string[]> {
  await worktree.remember({ merging: { commit, tip } });
  const conflicts = await worktree.inTurn(async (git) => {
    const merging = ['merge', '--no-ff', '--no-commit', '--no-autostash', '--no-verify-signatures', tip];
    const error = await git.asAuthor(merging).then(
      () => undefined,
      (failure: GitError) => failure,
    );
    if (error && !existsSync(join(worktree.state.gitFolder, 'MERGE_HEAD'))) throw error;
    return error ? git.list('diff', '--name-only', '-z', '--diff-filter=U') : [];
  });
  await worktree.remember({ merging: { commit, tip, conflicts } });
  return conflicts;
}

/** A merge commit with the worktree's tree. No branch moves. */
export async function mergeCommit({ git, state: { merging } }: Worktree, message: string): Promise<string> {
  if (!merging) throw new GitError('no merge is under way');
  const { tip, commit } = merging;
  const parents = (await git.contains(tip, commit)) ? ['-p', tip] : ['-p', tip, '-p', commit];
  return git.asAuthor(['commit-tree', 'HEAD^{tree}', ...parents], { input: message });
}

/** Goes back to before the merge, if one is under way. What was there stays in the branch's reflog. */
export async function leaveMerge(worktree: Worktree): Promise<void> {
  const { merging } = worktree.state;
  if (!merging) return;
  const isUnfinished =
    existsSync(join(worktree.state.gitFolder, 'MERGE_HEAD')) || (await worktree.changes()).length > 0;
  if (isUnfinished) await worktree.commit('An unfinished merge');
  await worktree.inTurn((git) => git.run(['reset', '--hard', '--quiet', merging.commit]));
  await worktree.remember({ merging: undefined });
}
