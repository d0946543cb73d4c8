import { realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { Git } from './git';
import { KEPT_BRANCH_PREFIX } from './kept-branch';
import { gitFolderOf, isGitFolder, movedSubmodules } from './modules';

/**
 * Takes a checkout's submodules to where the commit `to` has them, and then calls `move`. Git alone would leave
 * them behind, and the person's next `git commit -a` would undo the work. If anything fails, they go back.
 */
export async function movingSubmodules(
  checkout: Git,
  shared: string,
  to: string,
  move: () => Promise<unknown>,
): Promise<void> {
  const moved: { git: Git; from: string }[] = [];
  const follow = async (parent: Git, start: string, end: string): Promise<void> => {
    for (const { path, before, after } of await movedSubmodules(parent, start, end)) {
      const git = parent.at(join(parent.cwd, path));
      const gitFolder = gitFolderOf(git.cwd);
      const head = gitFolder && (await git.resolve('HEAD'));
      if (!before || !gitFolder || !head) continue;
      const branch = await git.branch();
      // One that the person has at another commit stays there. An attempt that was cut short leaves it on Tenuto's.
      const isFree =
        head === before ||
        (!branch &&
          (await git.contains(head, before)) &&
          (await git.run(['for-each-ref', `--contains=${head}`, `refs/heads/${KEPT_BRANCH_PREFIX}*`])) !==
            '');
      if (!isFree) continue;
      // A linked worktree has a clone of its own.
      const [kind, , ...place] = relative(realpathSync(shared), gitFolder).split(sep);
      const store = join(shared, ...place);
      const hasIt =
        kind === 'worktrees' && isGitFolder(store) && (await git.inGitFolder(store).resolve(after));
      if (hasIt) await git.fetchLocal(store, after);
      if (!(await git.resolve(after))) continue;
      await follow(git, before, after);
      await git.run(['checkout', '--quiet', '--detach', after, '--']);
      moved.unshift({ git, from: branch ?? head });
    }
  };
  try {
    await follow(checkout, 'HEAD', to);
    await move();
  } catch (error) {
    for (const { git, from } of moved) await git.attempt(['checkout', '--quiet', from, '--']);
    throw error;
  }
}
