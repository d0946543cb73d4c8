import { WorkflowNotFoundError } from '@temporalio/client';
import type { ActivityContext } from '../../../activities/context';
import { withTemporal } from '../../../activities/temporal';
import { digest } from '../../../storage/digest';
import { readText, writeDurably } from '../../../storage/files';
import type { Repository } from '../../../storage/git/repository';

/** A branch has one worktree, so only one open run may work on it. Returns the run that is in the way, if any. */
export function claimBranch(
  { context: { run } }: ActivityContext,
  repository: Repository,
  branch: string,
): Promise<string | undefined> {
  const file = repository.own('branch-runs', digest(branch, 16));
  return repository.withLock('branch-runs', [], async () => {
    const holder = readText(file);
    if (holder === run) return undefined;
    if (holder && (await isOpen(holder))) return holder;
    await writeDurably(file, run);
    return undefined;
  });
}

function isOpen(run: string): Promise<boolean> {
  return withTemporal(async ({ workflow }) => {
    try {
      return (await workflow.getHandle(run).describe()).status.name === 'RUNNING';
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return false;
      throw error;
    }
  });
}
