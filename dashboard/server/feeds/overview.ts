import { setTimeout as sleep } from 'node:timers/promises';
import { isOpen, type Tenuto } from '../../../index';
import type { Overview } from '../../shapes';

const POLL_MS = 300;
/** With many open runs, a listing keeps the server busy. It may do so for this share of the time. */
const BUSY_SHARE = 0.2;
const LONGEST_PAUSE_MS = 2000;
const ENDED_RUNS = 20;

export async function* overviewUpdates(tenuto: Tenuto): AsyncGenerator<Overview | undefined> {
  let sent = '';
  for (let open = 0; ;) {
    const start = performance.now();
    let listed = await tenuto.list({ limit: open + ENDED_RUNS });
    if (listed.length === open + ENDED_RUNS && listed.every(({ status }) => isOpen(status)))
      listed = await tenuto.list({ open: true });
    open = listed.filter(({ status }) => isOpen(status)).length;
    const places = open > 0 ? await tenuto.queues.positions() : undefined;
    const runs = listed.map((run) => ({ ...run, queue: places?.get(run.id) }));
    const now = JSON.stringify(runs);
    const pause = Math.min(LONGEST_PAUSE_MS, Math.max(POLL_MS, (performance.now() - start) / BUSY_SHARE));
    yield now === sent ? undefined : { project: tenuto.workspace.project, runs };
    sent = now;
    await sleep(pause);
  }
}
