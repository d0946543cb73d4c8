import { readText, writeDurably } from '../../storage/files';
import type { Repository } from '../../storage/git/repository';
import { keyOf } from '../../storage/git/worktree-state';

// What the repository remembers of a `best` block's pick. It outlasts the winner's branch, which the merge removes.

export async function recordWinner(
  repository: Repository,
  { branch, commit, rivals }: { branch: string; commit: string; rivals: string[] },
): Promise<void> {
  await writeDurably(fileOf(repository, branch, 'won'), commit);
  for (const rival of rivals) await writeDurably(fileOf(repository, rival, 'lost'), branch);
}

/** The commit with which the branch was picked, if it ever was. */
export function winningCommitOf(repository: Repository, branch: string): string | undefined {
  return readText(fileOf(repository, branch, 'won'));
}

/** The branches that these have lost to. */
export function winnersOver(repository: Repository, branches: string[]): string[] {
  return branches.flatMap((branch) => readText(fileOf(repository, branch, 'lost')) ?? []);
}

function fileOf(repository: Repository, branch: string, kind: 'won' | 'lost'): string {
  return repository.own('picks', `${keyOf(repository, branch)}.${kind}`);
}
