import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../project/errors';
import { readDailyBudget } from '../../project/settings/daily-budget';
import type {
  DailyBudgetAnswer,
  DailyBudgetStanding,
  DailyBudgetWait,
  DailyBudgetWatch,
} from '../../protocol/daily-budget';
import { ActivityContext, detachSignal, type WorkerContext } from '../context';
import { chooseAsker } from './asker';
import { DailyGate } from './gate';

const POLL_MS = 1000;

/** Returns when the run may go on, or when what it waits for has changed. */
export async function watchDailyBudget(
  worker: WorkerContext,
  { context, known }: DailyBudgetWatch,
): Promise<DailyBudgetStanding> {
  const { home, variables } = new ActivityContext(worker, context);
  const gate = DailyGate.of(home.path);
  const signal = detachSignal();
  for (; ; await sleep(POLL_MS, undefined, { signal })) {
    const settingUsd = unlessInvalid(() => readDailyBudget(context.project, home.path, variables));
    if (settingUsd === undefined) continue;
    const { spentUsd, capUsd, hasRoom, isDeclined } = gate.look(settingUsd);
    if (hasRoom) return {};
    const wait: DailyBudgetWait = {};
    if (spentUsd >= capUsd && isDeclined) wait.isDeclined = true;
    else if (spentUsd >= capUsd) {
      if (known.askedIn === context.run) continue;
      wait.askedIn = await chooseAsker(home.path, context.run, signal);
      if (wait.askedIn === known.askedIn) continue;
      // The last asker may have made way because it has had its answer.
      const latest = gate.spending.today(settingUsd);
      if (latest.isDeclined || latest.spentUsd < latest.capUsd) continue;
    }
    if (wait.askedIn !== known.askedIn || wait.isDeclined !== known.isDeclined)
      return { wait, spentUsd, capUsd };
  }
}

export function answerDailyBudget({ home }: WorkerContext, { raisedUsd }: DailyBudgetAnswer): Promise<void> {
  return DailyGate.of(home.path).spending.answer(raisedUsd);
}

/** A person who is editing the settings may save a mistake. That is no reason to fail the runs that wait. */
function unlessInvalid<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
