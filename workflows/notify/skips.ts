import { continueAsNew, sleep, workflowInfo } from '@temporalio/workflow';
import type { SkipWatch } from '../../activities/notify/skips';
import { activity } from '../activity';

/** The schedule needs a moment to count a skip. */
const MARGIN_MS = 1000;

/** Temporal skips a run in silence. This looks each time that one is due, until it has told or the run ends. */
export async function watchForSkips(watch: SkipWatch): Promise<void> {
  let { skipped } = watch;
  while (!workflowInfo().continueAsNewSuggested) {
    const look = await activity('lookForSkips', { ...watch, skipped }, watch.schedule);
    if (!look) return;
    skipped = look.skipped;
    await sleep(Math.max(0, look.nextAt - Date.now()) + MARGIN_MS);
  }
  await continueAsNew<typeof watchForSkips>({ ...watch, skipped });
}
