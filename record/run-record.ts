import type { Value } from '../dsl/compiled-flow';
import type { Entry, JournalState } from '../interpreter/journal/entry';
import type { ReadyInput, ResumeState } from '../protocol/resume-state';
import type { Carried, EntryDetails, Memory } from './carried';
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
export function resumeStateOf(run: RunRecord): ResumeState<JournalState> {
  const { input, carried } = run;
  const { ledger, journal, view, desk } = carried;
  const records = new Map(view?.steps.map(({ revision, ...record }) => [record.id, record]));
  const decisions = new Map(view?.decisions.map(({ revision, ...decision }) => [decision.id, decision]));
  const memories = memoriesOf(run);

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

/** By execution. */
function memoriesOf(run: RunRecord): Map<string, Memory | undefined> {
  const { journal, agents } = run.carried;
  const state = stateOf(run);
  for (const [id, { state: last }] of agents?.paused ?? [])
    if (last?.conversation) state.remember(id, last, true);

  const memories = new Map<string, Memory | undefined>();
  /** The memory of each failed attempt, by the place that its retry would have. */
  const forRetries = new Map<string, Memory | undefined>();
  for (const { id, node, order, hash, failed, result } of journal.entries) {
    const place = (later: number): string =>
      [node, hash, order.slice(0, -1), (order.at(-1) ?? 0) + later].join();
    memories.set(id, state.legacyOf(id, result === undefined ? forRetries.get(place(0)) : undefined));
    if (failed) forRetries.set(place(1), memories.get(id));
  }
  return memories;
}
