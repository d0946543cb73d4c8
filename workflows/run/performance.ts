import { condition, isCancellation } from '@temporalio/workflow';
import { type Execution, interpret } from '../../interpreter';
import type { Entry, JournalState } from '../../interpreter/journal/entry';
import { Journal } from '../../interpreter/journal/journal';
import type { Ledger, Remains } from '../../protocol/resumption';
import { Agents } from './agents';
import { Budget } from './budget';
import type { Carried, EntryDetails } from './carried';
import type { Desk } from './desk';
import { DurableEffects } from './effects';
import { Succession } from './succession';
import type { End, RunView } from './view';

export type ReadyInput = Remains<JournalState>['input'];

/** One Temporal run's share of a flow: from where the journal stands, until the flow ends or history is full. */
export class Performance {
  private readonly budget: Budget;
  private readonly agents: Agents;
  private readonly effects: DurableEffects;
  private readonly succession: Succession;
  private readonly journal: Journal;

  constructor(
    private readonly input: ReadyInput,
    private readonly view: RunView,
    private readonly desk: Desk,
    carried?: Carried,
  ) {
    this.budget = new Budget(view, desk, carried?.budgetRefused);
    this.agents = new Agents(view, desk, this.budget, carried?.agents);
    this.effects = new DurableEffects(input.setting, view, desk, this.agents);
    this.succession = new Succession(input.maxHistoryEvents, view.active.size);
    this.journal = new Journal(
      {
        beforeReplay: () => this.succession.beforeReplay(),
        beforeWork: () => this.succession.beforeWork(),
        tookOver: (execution, entry) => this.takeOver(execution, entry),
      },
      carried?.journal,
    );
  }

  async play(): Promise<End | 'continue'> {
    const interpretation = interpret(this.input.plan, this.journal.around(this.effects), this.input);
    this.view.variables = () => interpretation.variables();
    const ending = await Promise.race([interpretation.ending, this.handOver()]);
    if (ending === 'continue') return ending;
    return this.budget.refused && ending.status === 'failed' ? { ...ending, status: 'rejected' } : ending;
  }

  /** For the next Temporal run. Nothing may be awaited between this and continuing. */
  carried(): Carried {
    return {
      ledger: this.ledger(),
      journal: this.journal.state(),
      view: this.view.carried(),
      desk: this.desk.carried(),
      agents: this.agents.carried(),
      budgetRefused: this.budget.refused,
    };
  }

  remains(): Remains<JournalState> {
    const { view, agents } = this;
    const journal = this.journal.state();
    const decisions = new Map(view.decisions.map((decision) => [decision.id, decision]));
    const entries = journal.entries.map((entry): Entry => {
      const { id, effect } = entry;
      const decision = effect === 'decide' ? decisions.get(id) : undefined;
      const details: EntryDetails = {
        record: view.steps.get(id)?.record,
        decision,
        memory: agents.memories.get(id),
      };
      return { ...entry, details };
    });
    return { input: this.input, ledger: this.ledger(), journal: { ...journal, entries } };
  }

  private async handOver(): Promise<'continue'> {
    try {
      await this.succession.due();
      await this.effects.drain();
      // Results that came with the last of that are in the journal once nothing else can move.
      await condition(() => true);
      return 'continue';
    } catch (error) {
      if (!isCancellation(error)) throw error;
      // A cancelled run ends through its steps, which have processes to end.
      return new Promise<never>(() => undefined);
    }
  }

  private takeOver({ id }: Execution, { result, skipped, details }: Entry): void {
    const { record, decision, memory } = (details ?? {}) as EntryDetails;
    if (memory) this.agents.memories.set(id, memory);
    if (result === undefined) return;
    if (decision) this.view.decided({ ...decision, id });
    if (!record) return;
    const { startedAt, ms, costUsd, usage, model, spool, message } = record;
    this.view.update(id, {
      startedAt,
      ms,
      costUsd,
      usage,
      model,
      spool,
      message: skipped ? 'skipped' : message,
      kept: true,
    });
  }

  private ledger(): Ledger {
    const { usage, budgetUsd, secrets } = this.view;
    return { usage, budgetUsd, secrets, ...this.desk.ledger() };
  }
}
