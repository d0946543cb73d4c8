import { randomUUID } from 'node:crypto';
import type { Value } from '../../dsl/compiled-flow';
import { hasDefer } from '../../dsl/walk';
import { type Ending, interpret } from '../../interpreter';
import type { Earlier } from '../../interpreter/journal/earlier';
import { journaled } from '../../interpreter/journal/journaled';
import { EVENT_SIGNAL } from '../../protocol/events';
import { ANSWER_SIGNAL } from '../../protocol/names';
import type { ReadyInput } from '../../protocol/resume-state';
import { isSteeringSignal } from '../../protocol/steering';
import { AGENT_EVENT_SIGNAL, type AgentEvent } from '../agent';
import type { Carried } from '../carried';
import { RunState } from '../run-state';
import type { ValueStore } from '../value-store';
import { type Account, Accounts } from './accounts';
import { cancellable } from './cancellation';
import { RecordedEffects } from './effects';
import type { Fact } from './facts';
import { RecordedQuestions } from './questions';
import { Timeline } from './timeline';

export interface Setup {
  id: string;
  flow: string;
  /** The first Temporal run's id. */
  chain: string;
  startedAt: number;
  input: ReadyInput;
  start?: Carried;
  values: ValueStore;
  /** Set for format 1. */
  earlier?: Earlier;
  /** Brings an agent that never reported back up to date. */
  catchUp: (accounts: Accounts, account: Account) => Promise<void>;
}

export interface Replayed {
  carried: Carried;
  vars: Record<string, Value>;
  /** Set if the flow got to its end. */
  ending?: Ending;
  abandoned: string[];
}

/** Runs the interpreter against what happened. Unlike Temporal's replay, it minds no order of commands. */
export async function replay(setup: Setup, facts: AsyncIterable<Fact> | Fact[]): Promise<Replayed> {
  const { id, flow, chain, input, start, values, earlier } = setup;
  let now = setup.startedAt;
  const timeOuts = new Map<string | undefined, () => void>();
  const identity = {
    id,
    flow,
    startedAt: new Date(now).toISOString(),
    now: () => now,
    newSpool: () => `${chain}/${randomUUID().slice(-12)}`,
  };
  const state = new RunState(identity, (question, timeOut) => void timeOuts.set(question.id, timeOut), start);
  state.open(input);
  const timeline = new Timeline(state.view, values, earlier !== undefined);
  const accounts = new Accounts(state);
  const questions = new RecordedQuestions(state, accounts);
  const effects = new RecordedEffects(state, timeline, accounts, questions, input.setting.runner);
  const hooks = {
    beforeReplay: () => undefined,
    beforeWork: timeline.beforeWork.bind(timeline),
    fingerprint: timeline.fingerprint.bind(timeline),
  };
  const journal = state.journal(hooks, earlier);

  let ending: Ending | undefined;
  let variables = (): Record<string, Value> => ({});
  const run = cancellable(async () => {
    const interpretation = interpret(input.plan, journaled(effects, journal), input);
    variables = () => interpretation.variables();
    ending = await interpretation.ending;
  });
  run.result.catch(() => undefined);

  function cancel(): void {
    run.cancel();
    if (hasDefer(input.plan.body) && state.view.paused) state.steering.receive('unpause', {});
  }

  for await (const fact of facts) {
    if (fact.type === 'time') now = fact.at;
    else if (fact.type === 'began') timeline.recordedWork.began(fact.id, fact.name, fact.input);
    else if (fact.type === 'ended') timeline.recordedWork.ended(fact.id, fact.end);
    else if (fact.type === 'cancel') cancel();
    else if (fact.type === 'memo') questions.see(fact.memo.questions ?? []);
    else if (fact.type === 'timer' && fact.summary === '@wait') timeline.wake(fact.due);
    else if (fact.type === 'timer') (timeOuts.get(fact.summary) ?? timeline.timeOuts.get(fact.summary))?.();
    else if (fact.name === ANSWER_SIGNAL) state.questions.receive(fact.args[0]);
    else if (fact.name === EVENT_SIGNAL) state.events.receive(fact.args[0]);
    else if (isSteeringSignal(fact.name)) state.steering.receive(fact.name, fact.args[0]);
    else if (fact.name === AGENT_EVENT_SIGNAL)
      questions.onAgentEvent(fact.args[0], fact.args[1] as AgentEvent);
    for (await timeline.settled(); state.events.canHandOver(); await timeline.settled())
      state.events.handOver();
  }
  for (const account of accounts.open.values()) if (account.spool) await setup.catchUp(accounts, account);
  await timeline.finish();

  const carried = state.carried(journal, accounts.carried(), accounts.refused);
  carried.ledger.asked = questions.asked;
  return { carried, vars: variables(), ending, abandoned: timeline.abandoned };
}
