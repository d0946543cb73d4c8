import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { isPool } from '../../protocol/pool';
import type { Spool } from '../../storage/spool';
import { type ActivityContext, detachSignal, type WorkerContext } from '../context';
import { endJobs } from '../jobs/end-jobs';
import { endProcesses } from '../jobs/processes';
import { settleWatches } from '../sandbox/watch';
import { tellUser } from './notice';

/** By the step's spool. */
const steps = new Map<string, { running: Set<Promise<void>>; notes: string[] }>();

/** The hooks with `async` of one step. No call waits for them, but the agent's last turn does. */
export class AsyncHooks {
  readonly spool: Spool;

  constructor(private readonly activity: ActivityContext) {
    this.spool = activity.step.part('async-hooks');
  }

  async start(run: () => Promise<string | undefined>): Promise<void> {
    const { activity, spool } = this;
    const step = steps.get(spool.name) ?? { running: new Set(), notes: [] };
    steps.set(spool.name, step);
    const running: Promise<void> = run()
      .then(
        (note) => void (note && step.notes.push(note)),
        (error: Error) => tellUser(activity, error.message),
      )
      .catch(() => undefined)
      .finally(() => step.running.delete(running));
    step.running.add(running);
    // In a pool, the last turn may be another worker's, which could not wait for it.
    if (isPool(activity.home.worker(activity.worker.name).state()?.taskQueue ?? '')) await running;
  }

  /** What they have had to tell the model since the last time. */
  takeNotes(): string[] {
    return steps.get(this.spool.name)?.notes.splice(0) ?? [];
  }

  /** So that none still changes files when the next step starts. */
  async finish(): Promise<void> {
    const { activity, spool } = this;
    const signal = detachSignal();
    const running = [...(steps.get(spool.name)?.running ?? [])];
    if (running.length > 0 && !signal.aborted) {
      activity.step.report({ action: 'waiting for hooks' });
      await Promise.race([Promise.all(running), once(signal, 'abort')]);
    }
    // The turn is paid for, so it is still handed in.
    if (signal.aborted) return;
    steps.delete(spool.name);
    if (!existsSync(spool.path)) return;
    // Those that an earlier worker started.
    await endProcesses(spool.name);
    await settleWatches(activity.home);
  }
}

/** A step that ends with no last turn, as at its budget, has waited for none of them. */
export async function endAsyncHooks(worker: WorkerContext, run: string): Promise<void> {
  for (const [spool, { running }] of steps) {
    if (!spool.startsWith(`${run}/`)) continue;
    steps.delete(spool);
    if (running.size > 0) await endJobs(worker, spool);
  }
}
