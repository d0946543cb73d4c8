import type { Turn, TurnRequest } from '../../protocol/step';
import { NO_USAGE, subtractUsage, type Usage } from '../../protocol/usage';
import type { AgentInput, AgentResult, AgentState } from '../agent';
import { actOn } from '../agent-state';
import type { CarriedAgents, PausedAgent } from '../carried';
import type { AgentOutcome } from '../continuation';
import type { RunState } from '../run-state';
import { factsIn } from './facts';
import type { Decoder, HistoryEvent } from './history';

export interface Account extends PausedAgent {
  id: string;
  name: string;
  /** Set while its child workflow is open. */
  spool?: string;
}

/** The agents that have begun and not ended, and what they have spent. */
export class Accounts {
  readonly open: Map<string, Account>;
  refused: boolean;

  constructor(private readonly state: RunState) {
    const { agents, budgetRefused = false } = state.start ?? {};
    const nameOf = (id: string): string => state.view.steps.get(id)?.record.name ?? 'decide';
    this.open = new Map(agents?.paused.map(([id, paused]) => [id, { ...paused, id, name: nameOf(id) }]));
    this.refused = budgetRefused;
  }

  begin(id: string, name: string, capUsd: number | undefined): Account {
    const account = this.open.get(id) ?? { id, name, capUsd, charged: NO_USAGE, answers: {} };
    this.open.set(id, account);
    return account;
  }

  bySpool(spool: unknown): Account | undefined {
    return [...this.open.values()].find((account) => account.spool === spool);
  }

  /** `usage` is the agent's total so far. */
  charge(account: Account, usage: Usage): void {
    const { charged } = account;
    if (usage.inputTokens <= charged.inputTokens && usage.costUsd <= charged.costUsd) return;
    this.state.view.charge(account.id, subtractUsage(usage, charged));
    account.charged = usage;
  }

  /** Absent if the agent has only paused. */
  settle(account: Account, report: AgentResult): AgentOutcome | undefined {
    const { state, paused, interrupted, ...result } = report;
    Object.assign(account, { state, spool: undefined });
    this.charge(account, state.usage);
    this.state.agentReported(account.id, report);
    return paused ? undefined : { ...result, reached: state.conversation };
  }

  /** Takes the state of an agent that never reported back from its own history. */
  async catchUp(account: Account, events: HistoryEvent[], decoder: Decoder): Promise<void> {
    const [agent] = await decoder.all<[AgentInput?]>(
      events[0]?.workflowExecutionStartedEventAttributes?.input,
    );
    if (!agent) return;
    account.state = await lastState(agent, events, decoder);
    this.charge(account, account.state.usage);
  }

  carried(): CarriedAgents['paused'] {
    return [...this.open.values()].map(({ id, name, spool, ...paused }) => [id, paused]);
  }
}

/** Its last turn is taken again if that ended the step, and so are calls that were under way. Spools hold both. */
async function lastState(agent: AgentInput, events: HistoryEvent[], decoder: Decoder): Promise<AgentState> {
  let { state } = agent;
  let turn: string | undefined;
  for await (const fact of factsIn(events, decoder)) {
    if (fact.type === 'began' && fact.name === 'takeTurn') {
      const { conversation, message, spent, remainingUsd, context, told, isChat, terminal } =
        fact.input as TurnRequest;
      state = { ...state, conversation, message, usage: spent, parts: context.part, calls: undefined };
      // The run has the messages that were in no turn yet.
      Object.assign(state, { told, heard: told?.at(-1)?.number ?? state.heard, inbox: undefined });
      Object.assign(state, { chat: isChat ? 'answering' : undefined, turnTerminal: terminal });
      // Before grants had this field, a turn was told all that the run had left, and reserved none of it.
      if (Object.hasOwn(state.grant, 'renewAtUsd')) state.reservedUsd = remainingUsd;
      turn = fact.id;
    } else if (fact.type === 'ended' && fact.id === turn && 'value' in fact.end) {
      const next = { ...state };
      if (!actOn(fact.end.value as Turn, { ...agent, state: next })) state = next;
    }
  }
  return state;
}
