import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import type { CarriedView } from '../record/carried';
import { rebuild, type Rebuilt, RECOVERY } from '../record/rebuild';
import { type Histories, historiesOf } from '../record/rebuild/history';
import type { WorkerContext } from './context';
import { endJobs } from './jobs/end-jobs';
import { withTemporal } from './temporal';

/** What a run that was reset goes on from. Null if it had not begun. */
export async function recoverRun(
  worker: WorkerContext,
  { workflowId, runId }: { workflowId: string; runId: string },
): Promise<Pick<Rebuilt, 'input' | 'carried' | 'holder'> | null> {
  const histories: Histories = (id, run) =>
    withTemporal(async (client) => {
      if (id !== workflowId) await stopAgent(client, id, runId);
      return historiesOf(client)(id, run);
    });
  const rebuilt = await rebuild(histories, worker.home, workflowId, runId);
  if (!rebuilt) return null;
  const { input, carried, holder, abandoned, isCancelRequested } = rebuilt;
  for (const spool of abandoned) await endJobs(worker, spool);
  if (isCancelRequested) await withTemporal(({ workflow }) => workflow.getHandle(workflowId).cancel());
  return { input, holder, carried: carried.view ? { ...carried, view: asNews(carried.view) } : carried };
}

/** Its request or its job goes on, and is picked up from the spool. One that the new run has started is left alone. */
async function stopAgent({ workflow }: Client, id: string, newRun: string): Promise<void> {
  try {
    const { runId, parentExecution } = await workflow.getHandle(id).describe();
    if (parentExecution?.runId !== newRun) await workflow.getHandle(id, runId).terminate(RECOVERY);
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  }
}

/** Watchers ask for what is past the revision that they saw, and the clock is past any. */
function asNews(view: CarriedView): CarriedView {
  const revision = Date.now();
  const revised = <T>(row: T): T => ({ ...row, revision });
  return { ...view, revision, steps: view.steps.map(revised), decisions: view.decisions.map(revised) };
}
