import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { GitError } from '../../storage/git/git';
import { type IndexEntry, indexOf, type Module, submoduleAt } from '../../storage/git/modules';
import { fetchCommit, updateSubmodules } from '../../storage/git/submodules';
import type { Worktree } from '../../storage/git/worktree';

// A merge is tried the other way round, in the worktree, where a conflict or a broken tree harms nobody.
// Only a finished tree becomes a merge commit for the branch that it is meant for.

/** Brings `tip` into the worktree, which is at `commit`. Returns the files that conflict, in submodules too. */
export async function beginMerge(worktree: Worktree, commit: string, tip: string): Promise<string[]> {
  const { stores } = worktree;
  const conflicts: string[] = [];
  const submodules: { prefix: string; commit: string }[] = [];
  const merge = async (module: Module, theirs: string): Promise<void> => {
    const { git, prefix, gitFolder, parent } = module;
    await removeSetUpFiles(worktree, module, theirs);
    const options = ['--no-commit', '--no-autostash', '--no-verify-signatures'];
    await git
      .asAuthor(['merge', parent ? '--ff' : '--no-ff', ...options, theirs])
      .catch((error: GitError) => {
        if (!existsSync(join(gitFolder, 'MERGE_HEAD'))) throw error;
      });
    await updateSubmodules(module, stores);
    const unmerged = (await indexOf(git)).filter(({ stage }) => stage > 0);
    for (const path of new Set(unmerged.map((entry) => entry.path))) {
      const sides = unmerged.filter((entry) => entry.path === path);
      const submodule = submoduleAt(module, path);
      const other = submodule && (await mergeable(worktree, submodule, sides));
      if (submodule && other) {
        submodules.push({ prefix: submodule.prefix, commit: other });
        await merge(submodule, other);
      } else conflicts.push(prefix + path);
    }
  };
  await worktree.remember({ merging: { commit, tip } });
  await worktree.withLock((git) => merge({ ...worktree.root, git }, tip));
  await worktree.remember({ merging: { commit, tip, conflicts, submodules } });
  return conflicts;
}

/** Git does not merge inside a submodule. If both sides took it forward, this is their commit. */
async function mergeable(
  { stores }: Worktree,
  submodule: Module,
  sides: IndexEntry[],
): Promise<string | undefined> {
  const [base, ours, theirs] = sides.filter(({ isSubmodule }) => isSubmodule).map(({ object }) => object);
  if (!base || !ours || !theirs) return undefined;
  await fetchCommit(submodule, theirs, stores);
  const { git } = submodule;
  return (await git.contains(ours, base)) && (await git.contains(theirs, base)) ? theirs : undefined;
}

/** A set-up file here may be tracked on the other side. */
async function removeSetUpFiles(
  { setUpFiles }: Worktree,
  { git, prefix }: Module,
  theirs: string,
): Promise<void> {
  const listed = new Set(setUpFiles.paths());
  if (listed.size === 0) return;
  const tracked = async (commit: string): Promise<string[]> =>
    (await git.list('ls-tree', '-r', '-z', '--name-only', commit)).filter((path) =>
      listed.has(prefix + path),
    );
  const [coming, ours] = [await tracked(theirs), new Set(await tracked('HEAD'))];
  for (const path of coming) if (!ours.has(path)) rmSync(join(git.cwd, path), { force: true });
  await setUpFiles.forget(coming.map((path) => prefix + path));
}

/** A merge commit with the worktree's tree. No branch moves. */
export async function mergeCommit({ git, state: { merging } }: Worktree, message: string): Promise<string> {
  if (!merging) throw new GitError('no merge is under way');
  const { tip, commit } = merging;
  // Such a tree would take back all that the branch has gained.
  if (!(await git.contains('HEAD', tip))) throw new GitError('the merge was undone before it was finished');
  const parents = (await git.contains(tip, commit)) ? ['-p', tip] : ['-p', tip, '-p', commit];
  return git.asAuthor(['commit-tree', 'HEAD^{tree}', ...parents], { input: message });
}

/** Goes back to before the merge, if one is under way. What was there stays in the branch's reflog. */
export async function leaveMerge(worktree: Worktree): Promise<void> {
  const { merging } = worktree.state;
  if (!merging) return;
  await worktree.commit('An unfinished merge', { isAbandoned: true });
  await worktree.withLock(async (git) => {
    await git.run(['reset', '--hard', '--quiet', merging.commit]);
    await updateSubmodules({ ...worktree.root, git }, worktree.stores);
  });
  await worktree.remember({ merging: undefined });
}
