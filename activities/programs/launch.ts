import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { knownPrice } from '../../project/models';
import type { Usage } from '../../protocol/usage';
import { type ActivityContext, cancelSignal, detachSignal } from '../context';
import type { Hold } from '../daily-budget/holds';
import type { TurnTab } from '../daily-budget/tab';
import { sandboxProgram } from '../sandbox/program';
import { type Launch, maskFor } from './command';
import { ConfinedProgram } from './confined';
import { type End, endAtExit, endSoFar, unlessFinished } from './end';
import { Interruption } from './interruption';
import { countUsage, type Session } from './session';
import { Transcript } from './transcript';
import { usageWatch } from './usage-watch';
import { Watcher } from './watcher';

const POLL_MS = 100;
const STDERR_BYTES = 4000;

export type Outcome = End & { usage: Usage; session?: Session; model: string; hasBegun: boolean; at: number };

/** Starts the program, or attaches to it, and sees it to its end. Nothing that it started outlives it. */
export async function runProgram(
  activity: ActivityContext,
  launch: Launch,
  tab: TurnTab,
  hold: Hold,
): Promise<Outcome> {
  const { program, agent, job, log, logStart } = launch;
  const confined = await ConfinedProgram.open(activity, launch);
  const mask = maskFor(launch, activity, confined.home);
  const transcript = new Transcript(launch.model ?? agent.runner, activity.settings, mask);
  const watcher = new Watcher({
    program,
    job,
    transcript,
    log: { path: log.file('stdout'), start: logStart },
  });
  const stderr = (): string => stripVTControlCharacters(job.tail('stderr', STDERR_BYTES)).trim();
  const logUsage = (usage: Usage): void => {
    const { model, spending } = transcript;
    const isGuess = !spending.hasOwnPrices && !knownPrice(model, activity.settings.prices);
    tab.log(job, usage, model, isGuess ? usage.costUsd : 0);
  };

  async function watch(): Promise<End> {
    const running = confined.run();
    const report = reporter(activity, launch);
    const count = usageWatch(activity, launch, transcript);
    const interruption = new Interruption(launch, transcript, () => sandboxProgram(activity) !== undefined);
    let loggedUsd = tab.logged(job).costUsd;
    for (;;) {
      const exit = await Promise.race([running, sleep(POLL_MS)]);
      watcher.catchUp(exit !== undefined);
      count();
      report(transcript);
      const usage = transcript.spending.usage();
      // Each attempt counts from the start of the stream.
      if (usage.costUsd > loggedUsd) logUsage(usage);
      loggedUsd = Math.max(loggedUsd, usage.costUsd);
      await tab.stopIfUsedUp(hold);
      await confined.serve();
      if (confined.isWaiting()) watcher.excuse();
      if (!exit && interruption.isDue()) return { how: 'stopped' };
      const end = exit
        ? endAtExit(transcript, exit, stderr())
        : endSoFar(transcript, launch, watcher.isIdle(launch.stallMs));
      if (end) return unlessFinished(end, transcript, launch);
    }
  }

  const cancelled = cancelSignal();
  const end = await watch().catch(async (error: unknown): Promise<End> => {
    // A cancelled step still owns up to what it spent. A worker that shuts down leaves the program running.
    if (cancelled.aborted) return { how: 'stopped' };
    if (!detachSignal().aborted) await confined.end();
    throw error;
  });
  await confined.end();
  if (end.how !== 'stopped') await confined.explain(end);
  if ('reason' in end && stderr()) log.append('stderr', mask(`${stderr()}\n`));
  const { model, hasBegun } = transcript;
  const counted = countUsage(launch.session, transcript);
  logUsage(counted.usage);
  return { ...mask(end), ...counted, model, hasBegun, at: Date.now() };
}

/** Writes progress only when it has changed. */
function reporter({ step }: ActivityContext, { spentUsd }: Launch): (transcript: Transcript) => void {
  let last = '';
  return ({ action, spending }) => {
    const progress = { action, costUsd: spentUsd + spending.usage().costUsd };
    if (JSON.stringify(progress) !== last) step.report(progress);
    last = JSON.stringify(progress);
  };
}
