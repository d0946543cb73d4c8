import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { removeCandidates, type RemovedCandidates } from '../../storage/git/candidates';
import type { Engine } from '../engine';

/** Only `tenuto gc` does this. The worker's own clean-up never deletes a branch. */
export function removeLosingBranches(
  { home, workspace }: Engine,
  client: Client,
  dryRun: boolean,
): Promise<RemovedCandidates> {
  async function statusOf(run: string): Promise<'open' | 'completed' | 'ended'> {
    try {
      const { name } = (await client.workflow.getHandle(run).describe()).status;
      return name === 'RUNNING' ? 'open' : name === 'COMPLETED' ? 'completed' : 'ended';
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return 'ended';
      throw error;
    }
  }
  return removeCandidates(home, workspace.variables, statusOf, dryRun);
}
