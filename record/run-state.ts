import type { Execution } from '../interpreter';
import type { Earlier } from '../interpreter/journal/earlier';
import type { Entry } from '../interpreter/journal/entry';
import { Journal, type JournalHooks } from '../interpreter/journal/journal';
import type { ReadyInput } from '../protocol/resume-state';
import type { Carried, CarriedAgents, EntryDetails, Memory } from './carried';
import { isPermissionKey } from './permissions';
import { Questions, type StartTimer } from './questions';
import { Steering } from './steering';
import { type RunIdentity, RunView } from './view';

/** What a run knows of itself. A workflow keeps one as it goes, and a rebuild makes one from a history. */
export class RunState {
  readonly view: RunView;
  readonly questions: Questions;
  readonly steering: Steering;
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
    this.memories = new Map(start?.agents?.memories);
  }

  open({ plan: flow, setting, budgetUsd }: ReadyInput): void {
    const { view } = this;
    view.project = setting.project;
    view.budgetUsd = this.start?.ledger.budgetUsd ?? budgetUsd ?? flow.budgetUsd ?? setting.budgetUsd;
    view.secrets.push(...setting.secrets.filter((secret) => !view.secrets.includes(secret)));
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
      ledger: { usage, budgetUsd, secrets, ...questions.ledger() },
      journal: journal.state(),
      view: view.carried(),
      desk: { ...open, questions: open.questions.filter(({ key }) => !isPermissionKey(key)) },
      agents: { memories: [...this.memories], paused },
      steering: this.steering.carried(),
      budgetRefused,
    };
  }
}
