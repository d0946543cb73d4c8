import { CancellationScope, isCancellation, sleep, workflowInfo } from '@temporalio/workflow';
import {
  DAILY_BUDGET_QUESTION,
  type DailyBudgetStanding,
  type DailyBudgetWait,
} from '../../protocol/daily-budget';
import type { RunSetting } from '../../protocol/schemas';
import type { StepContext } from '../../protocol/step';
import { budgetIn, dailyBudgetQuestion } from '../../record/agent-questions';
import type { RunState } from '../../record/run-state';
import { activity } from '../activity';
import { until } from '../ordering';

/** After a watch has failed, its agents try for themselves this much later. A turn then fails with the cause. */
const AFTER_FAILURE_MS = 5000;

/**
 * Keeps the agents that the home's daily budget has turned away, until there is money again. One activity watches for
 * all of them. It also says whether this is the run that asks.
 */
export class DailyBudget {
  private readonly waiting = new Set<string>();

  constructor(
    private readonly state: RunState,
    private readonly setting: RunSetting,
  ) {
    // A cancelled run may still have agents in its clean-up.
    void CancellationScope.nonCancellable(() => this.serve());
  }

  async wait(step: string): Promise<void> {
    this.add(step);
    await this.state.view.whileWaiting(step, () => until(() => !this.waiting.has(step)));
  }

  /** Its timeout stands still from now on. */
  add(step: string): void {
    this.waiting.add(step);
    this.state.steering.holdForDailyBudget(step, true);
  }

  remove(step: string): void {
    if (this.waiting.delete(step)) this.state.steering.holdForDailyBudget(step, false);
  }

  private async serve(): Promise<never> {
    const { view } = this.state;
    for (;;) {
      // The last Temporal run may have left a wait, and its question.
      await until(() => this.waiting.size > 0 || view.waitsForDailyBudget !== undefined);
      await firstOf([() => this.watch(), () => until(() => this.waiting.size === 0)]);
      view.waitForDailyBudget(undefined);
      for (const step of this.waiting) this.remove(step);
    }
  }

  /** Until the agents may try again. */
  private async watch(): Promise<void> {
    const { view, questions } = this.state;
    const context = this.context();
    let known: DailyBudgetWait = questions.has(DAILY_BUDGET_QUESTION) ? { askedIn: context.run } : {};
    try {
      for (;;) {
        view.waitForDailyBudget(known);
        const input = { context, known };
        const change = (): Promise<DailyBudgetStanding | undefined> =>
          activity('watchDailyBudget', input, 'wait for the daily budget');
        const isAsking = known.askedIn === context.run;
        const standing = await (isAsking ? firstOf([change, () => this.passOnAnswer(context)]) : change());
        if (standing && !standing.wait) return;
        known = standing?.wait ?? {};
        if (standing && known.askedIn === context.run) questions.open(dailyBudgetQuestion(standing));
      }
    } catch (error) {
      if (isCancellation(error)) throw error;
      await sleep(AFTER_FAILURE_MS);
    }
  }

  /** The home keeps the answer, where every run finds it. */
  private async passOnAnswer(context: StepContext): Promise<undefined> {
    const { cancelRequested } = CancellationScope.current();
    const raisedUsd = budgetIn(await this.state.questions.answerTo(DAILY_BUDGET_QUESTION, cancelRequested));
    await CancellationScope.nonCancellable(() =>
      activity('answerDailyBudget', { context, raisedUsd }, 'pass the answer on'),
    );
  }

  private context(): StepContext {
    const { workflowId: run, firstExecutionRunId: spool } = workflowInfo();
    const { project, cwd, environment } = this.setting;
    return { run, project, cwd, environment, secrets: [], spool };
  }
}

/** Ends as the first of them does, once the others are cancelled. */
async function firstOf<T>(works: (() => Promise<T>)[]): Promise<T> {
  const scope = new CancellationScope();
  const running = works.map((work) => scope.run(work));
  try {
    return await Promise.race(running);
  } finally {
    scope.cancel();
    await Promise.allSettled(running);
  }
}
