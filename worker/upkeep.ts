import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import type { WorkerWithFeatures } from '../activities/features';
import { closeRun } from '../activities/run';
import { earlierSpoolsIn } from '../protocol/names';
import { quoted } from '../protocol/visibility';
import { KEEP_ALIVE } from '../storage/daemon';
import type { WorkerState } from '../storage/home';
import { log } from './logger';
import { startWatchdog } from './watchdog';

const TICK_MS = 1000;
const LOOK_MS = 10_000;
const SWEEP_MS = 10 * 60_000;
const IDLE_EXIT_MS = 15 * 60_000;
/** A run's environment is saved just before the run starts. */
const START_GRACE_MS = 60_000;
const RESTART_SERVER = join(__dirname, '..', 'client', 'local', 'restart-server.js');

/** What a worker does besides its tasks. Resolves, with the reason, when it should stop. */
export async function runUpkeep(
  worker: WorkerWithFeatures,
  state: WorkerState,
  client: Client,
): Promise<string> {
  const { home } = worker;
  const daemon = home.worker(worker.name);
  if (!state.foreground) {
    daemon.mark(KEEP_ALIVE);
    startWatchdog(home, worker.name, daemon);
  }
  // Whoever sends one of these means it to stay down.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => daemon.unmark(KEEP_ALIVE));
  let lastBusy = Date.now();
  let swept = { at: 0, terminated: 0 };
  // A sweep reads every open run, so it waits for a sign that one was cut short.
  void every(LOOK_MS, async () => {
    if ((await client.workflow.count(runsThatAre('Running', state))).count > 0) lastBusy = Date.now();
    const { count: terminated } = await client.workflow.count(runsThatAre('Terminated', state));
    if (terminated === swept.terminated && Date.now() - swept.at < SWEEP_MS) return;
    await sweep(worker, state, client);
    await home.removeExpiredStarts();
    swept = { at: Date.now(), terminated };
  });

  for (;;) {
    await sleep(TICK_MS);
    if (!existsSync(daemon.folder)) return 'its home folder is gone';
    const idleMs = Date.now() - Math.max(lastBusy, daemon.markedAt('wanted') ?? 0);
    if (
      idleMs > IDLE_EXIT_MS &&
      !daemon.markedAt('pinned') &&
      !daemon.markedAt('scheduled') &&
      !(await sweep(worker, state, client).catch(() => true))
    ) {
      daemon.unmark(KEEP_ALIVE);
      return 'it has had no open run for a while';
    }
    if (!state.local) continue;
    // With nobody at a terminal, runs would otherwise stand still until the next command.
    if (!home.server.isAlive())
      await promisify(execFile)(process.execPath, [RESTART_SERVER, home.path]).catch(warn);
    if (!state.address.endsWith(`:${home.server.state()?.port}`))
      return 'the server has moved to another port';
  }
}

/** Tidies up after runs that could not do so themselves, such as terminated ones. Returns whether any is open. */
async function sweep(worker: WorkerWithFeatures, state: WorkerState, client: Client): Promise<boolean> {
  const open = new Set<string>();
  const query = runsThatAre('Running', state);
  for await (const { workflowId } of client.workflow.list({ query })) open.add(workflowId);

  for (const environment of worker.home.environments.names()) {
    const owner = worker.home.environments.load(environment)?.owner;
    if (owner?.worker !== worker.name || open.has(owner.run)) continue;
    try {
      // The list lags behind a little, so the run itself has the last word.
      const { status, raw, startTime, memo } = await client.workflow.getHandle(owner.run).describe();
      const isEarlierRun = startTime.getTime() < owner.savedAt && Date.now() - owner.savedAt < START_GRACE_MS;
      if (status.name === 'RUNNING' || isEarlierRun) continue;
      const spool = raw.workflowExecutionInfo?.firstRunId ?? '';
      await closeRun(worker, {
        spool,
        earlierSpools: earlierSpoolsIn(memo),
        environment,
        cancelled: status.name !== 'COMPLETED',
      });
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
      if (Date.now() - owner.savedAt > START_GRACE_MS) await worker.home.environments.remove(environment);
    }
  }
  return open.size > 0;
}

function runsThatAre(status: 'Running' | 'Terminated', { taskQueue }: WorkerState): string {
  return `TaskQueue = ${quoted(taskQueue)} AND ExecutionStatus = '${status}'`;
}

async function every(ms: number, work: () => Promise<void>): Promise<never> {
  for (;;) {
    await work().catch(warn);
    await sleep(ms);
  }
}

function warn(error: unknown): void {
  log.warn({ err: error }, 'Upkeep failed');
}
