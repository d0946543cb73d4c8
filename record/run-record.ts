import type { Value } from '../dsl/compiled-flow';
import type { Entry, JournalState } from '../interpreter/journal/entry';
import type { ReadyInput, ResumeState } from '../protocol/resume-state';
import { memoryOf } from './agent-state';
import type { Carried, EntryDetails } from './carried';
import { RunState } from './run-state';
import type { End } from './view';

/** A run as data. It is read and resumed with no worker and no replay. */
export interface RunRecord {
  id: string;
  flow: string;
  input: ReadyInput;
  carried: Carried;
  vars: Record<string, Value>;
  /** Absent while it is open. */
  end?: End & { at: string };
}

export function stateOf({ id, flow, input, carried, vars, end }: RunRecord): RunState {
  const identity = { id, flow, startedAt: '', now: Date.now, newSpool: () => '' };
  const state = new RunState(identity, () => undefined, carried);
  state.open(input);
  state.view.variables = { all: () => vars, version: () => -1 };
  for (const { step, answer } of carried.desk?.questions ?? [])
    if (!answer) state.view.update(step, { status: 'waiting' });
  if (end) state.view.end(end, end.at);
  return state;
}

/** Each entry gets what a resumed run will want back with it. */
export function resumeStateOf({ input, carried }: RunRecord): ResumeState<JournalState> {
  const { ledger, journal, view, agents, desk } = carried;
  const records = new Map(view?.steps.map(({ revision, ...record }) => [record.id, record]));
  const decisions = new Map(view?.decisions.map(({ revision, ...decision }) => [decision.id, decision]));
  const memories = new Map(agents?.memories);
  for (const [id, { state }] of agents?.paused ?? [])
    if (state?.conversation) memories.set(id, memoryOf(state, true));

  const entries = journal.entries.map((entry): Entry => {
    const { id, effect } = entry;
    const decision = effect === 'decide' ? decisions.get(id) : undefined;
    const details: EntryDetails = { record: records.get(id), decision, memory: memories.get(id) };
    return { ...entry, details };
  });
  const withdrawn = (desk?.questions ?? [])
    .filter(({ answer }) => !answer)
    .map(({ question }): [string, string] => [question.id, 'withdrawn']);
  return {
    input,
    ledger: { ...ledger, closed: [...ledger.closed, ...withdrawn] },
    journal: { ...journal, entries },
  };
}
