import type { Execution } from '../interpreter';
import type { Earlier } from '../interpreter/journal/earlier';
import type { Entry } from '../interpreter/journal/entry';
import { Journal, type JournalHooks } from '../interpreter/journal/journal';
import type { ReadyInput } from '../protocol/resume-state';
import type { AgentResult, AgentState } from './agent';
import { memoryOf } from './agent-state';
import { lastReceived } from './agent-steering';
import type { Carried, CarriedAgents, EntryDetails, Memory } from './carried';
import { Events } from './events';
import { isPermissionKey } from './permissions';
import { Questions, type StartTimer } from './questions';
import { Steering } from './steering';
import { type RunIdentity, RunView } from './view';

/** What a run knows of itself. A workflow keeps one as it goes, and a rebuild makes one from a history. */
export class RunState {
  readonly view: RunView;
  readonly questions: Questions;
  readonly steering: Steering;
  readonly events: Events;
  /** By execution. */
  readonly memories: Map<string, Memory>;

  constructor(
    identity: RunIdentity,
    startTimer: StartTimer,
    readonly start?: Carried,
  ) {
    this.view = new RunView(identity, start);
    this.questions = new Questions(this.view, startTimer, start);
    this.steering = new Steering(this.view, start?.steering);
    this.events = new Events(this.view, start?.ledger.events, start?.budgetRefused);
    this.memories = new Map(start?.agents?.memories);
  }

  open({ plan: flow, setting, budgetUsd }: ReadyInput): void {
    const { view } = this;
    view.project = setting.project;
    this.events.open(flow);
    view.budgetUsd = this.start?.ledger.budgetUsd ?? budgetUsd ?? flow.budgetUsd ?? setting.budgetUsd;
    view.secrets.push(...setting.secrets.filter((secret) => !view.secrets.includes(secret)));
  }

  /** An agent's child workflow has ended, or has handed its state back. */
  agentReported(id: string, { state, paused, interrupted, passed, error }: AgentResult): void {
    this.steering.took(id, lastReceived(state));
    if (paused) return this.steering.heard(id, state.heard);
    this.steering.close(id, passed);
    this.view.update(id, { model: state.model });
    if (!passed) this.remember(id, state, interrupted === true, error);
  }

  remember(id: string, state: AgentState, interrupted: boolean, error?: string): void {
    this.memories.set(id, memoryOf(state, interrupted, error));
    if (interrupted || state.conversation) this.steering.heard(id, state.heard);
  }

  /** What a next attempt starts from. One that never began passes on the memory of the attempt `before` it. */
  legacyOf(id: string, before?: Memory): Memory | undefined {
    const memory = this.memories.get(id) ?? before;
    const { inbox } = this.steering.ordersFor(id);
    return inbox ? { ...memory, unheard: [...(memory?.unheard ?? []), ...inbox] } : memory;
  }

  journal(hooks: Omit<JournalHooks, 'tookOver'>, earlier?: Earlier): Journal {
    const tookOver = ({ id }: Execution, entry: Entry): void => {
      const { memory } = (entry.details ?? {}) as EntryDetails;
      if (memory) this.memories.set(id, memory);
      this.view.tookOver(id, entry);
    };
    return new Journal({ ...hooks, tookOver }, this.start?.journal, earlier);
  }

  carried(journal: Journal, paused: CarriedAgents['paused'], budgetRefused: boolean): Carried {
    const { view, questions } = this;
    const { usage, budgetUsd, secrets } = view;
    const open = questions.carried();
    return {
      ledger: { usage, budgetUsd, secrets, ...questions.ledger(), events: this.events.carried() },
      journal: journal.state(),
      view: view.carried(),
      desk: { ...open, questions: open.questions.filter(({ key }) => !isPermissionKey(key)) },
      agents: { memories: [...this.memories], paused },
      steering: this.steering.carried(),
      budgetRefused,
    };
  }
}
