import { CancellationScope, isCancellation } from '@temporalio/workflow';
import { hasDefer } from '../../dsl/walk';
import { interpret } from '../../interpreter';
import type { Journal } from '../../interpreter/journal/journal';
import { journaled } from '../../interpreter/journal/journaled';
import type { ReadyInput } from '../../protocol/resume-state';
import type { Carried } from '../../record/carried';
import type { RunState } from '../../record/run-state';
import type { End } from '../../record/view';
import { until } from '../ordering';
import { Agents } from './agents';
import { Budget } from './budget';
import { DailyBudget } from './daily-budget';
import { DurableEffects } from './effects';
import { Permissions } from './permissions';
import type { QuestionHandlers } from './question-handlers';
import { Rollover } from './rollover';
import type { SteeringHandlers } from './steering-handlers';

/** One Temporal run's share of a flow: from where the journal stands, until the flow ends or history is full. */
export class RunSegment {
  private readonly budget: Budget;
  private readonly agents: Agents;
  private readonly effects: DurableEffects;
  private readonly rollover: Rollover;
  private readonly journal: Journal;
  private readonly mayCleanUp: boolean;

  constructor(
    private readonly input: ReadyInput,
    private readonly state: RunState,
    questions: QuestionHandlers,
    private readonly orders: SteeringHandlers,
  ) {
    const { view, start } = state;
    this.budget = new Budget(view, questions, until, start?.budgetRefused, () => state.events.stopAtBudget());
    this.agents = new Agents(state, questions, this.budget, new DailyBudget(state, input.setting), orders);
    this.effects = new DurableEffects(
      input.setting,
      view,
      questions,
      this.agents,
      new Permissions(view, questions),
      state.steering,
      state.events,
    );
    this.mayCleanUp = hasDefer(input.plan.body);
    this.rollover = new Rollover(input.maxHistoryEvents, view.active.size);
    this.journal = state.journal({
      beforeReplay: () => this.rollover.beforeReplay(),
      beforeWork: ({ id }) => this.beforeWork(id),
      fingerprint: (execution, cwd) => this.effects.fingerprint(execution, cwd),
    });
  }

  async run(): Promise<End | 'continue'> {
    const interpretation = interpret(this.input.plan, journaled(this.effects, this.journal), this.input);
    this.state.view.variables = {
      all: () => interpretation.variables(),
      version: () => interpretation.variablesVersion(),
    };
    const ending = await Promise.race([interpretation.ending, this.handOver()]);
    if (ending === 'continue') return ending;
    return this.budget.refused && ending.status === 'failed' ? { ...ending, status: 'rejected' } : ending;
  }

  /** For the next Temporal run. Nothing may be awaited between this and continuing. */
  carried(): Carried {
    return this.state.carried(this.journal, this.agents.carried(), this.budget.refused);
  }

  private beforeWork(id: string): Promise<void> {
    const turn = this.rollover.beforeWork(() => this.agents.mayStart(id));
    if (!this.mayCleanUp) return turn;
    // A cancelled step keeps `each` from starting further items, and some that the journal holds may have a clean-up due.
    return turn.catch((error: Error) => this.rollover.replayed().then(() => Promise.reject(error)));
  }

  /** A cancelled run stays in this Temporal run, where nothing may hold its clean-up back. */
  private makeWayForCleanUp(): void {
    const { view } = this.state;
    this.rollover.callOff();
    this.agents.callOffHandingBack();
    if (view.paused)
      void CancellationScope.nonCancellable(() => Promise.resolve(this.orders.receive('unpause', {})));
    view.isCancelling = true;
    view.revision++;
  }

  private async handOver(): Promise<'continue'> {
    try {
      await this.rollover.due();
      await this.effects.drain();
      return 'continue';
    } catch (error) {
      if (!isCancellation(error)) throw error;
      if (this.mayCleanUp) this.makeWayForCleanUp();
      // A cancelled run ends through its steps, which have processes to end.
      return new Promise<never>(() => undefined);
    }
  }
}
