import { CancellationScope, getExternalWorkflowHandle } from '@temporalio/workflow';
import type { ToolCall } from '../../protocol/step';
import type { AgentEvent, AgentInput } from '../../record/agent';
import { heldUsd, holdsEnough } from '../../record/agent-state';
import { onSignal, until } from '../ordering';
import { agentEventSignal, grantSignal, handBackSignal, replySignal } from './signals';

/** An agent's line to its run, which holds the budget and alone takes answers. */
export class ParentLink {
  isHandingBack = false;
  /** Resolves when the run wants this agent's state back, and a turn that has just come in is dealt with. */
  readonly handBack = CancellationScope.nonCancellable(() => until(() => this.isHandingBack));
  /** Reports that the run has not yet received. Continuing as new could lose them. */
  unsent = 0;
  private readonly replies: string[] = [];

  constructor(private readonly agent: AgentInput) {
    const { state } = agent;
    onSignal(handBackSignal, () => void (this.isHandingBack = true));
    onSignal(replySignal, (text) => void this.replies.push(text));
    onSignal(grantSignal, (grant) => {
      if (grant.serial <= state.grant.serial) return;
      state.grant = grant;
      if (grant.limitUsd === 0 && state.reservedUsd === undefined) this.giveBack();
    });
  }

  /** Waits for the money for a turn. Returns what the turn may spend, or nothing if a person has said to stop. */
  async reserve(): Promise<number | undefined> {
    const { state } = this.agent;
    if (state.reservedUsd !== undefined) return state.reservedUsd;
    let isEnough = holdsEnough(state);
    while (!isEnough && !state.grant.refusal) {
      const { serial } = state.grant;
      await this.reportSpending(true);
      await until(() => state.grant.serial > serial);
      isEnough = heldUsd(state) > 0;
    }
    return state.grant.refusal ? undefined : (state.reservedUsd = heldUsd(state));
  }

  /** After a turn, since a slice cannot be given back while a request counts on it. */
  release(): void {
    const { grant } = this.agent.state;
    if (grant.once || grant.limitUsd === 0) this.giveBack();
  }

  async ask(part: number, question: NonNullable<ToolCall['question']>): Promise<string> {
    await this.send({ type: 'question', part, question });
    await until(() => this.replies.length > 0);
    return this.replies.shift() ?? '';
  }

  send(event: AgentEvent): Promise<void> {
    const { run, spool } = this.agent.context;
    return CancellationScope.nonCancellable(() =>
      getExternalWorkflowHandle(run).signal(agentEventSignal, spool, event),
    );
  }

  private giveBack(): void {
    this.unsent++;
    this.reportSpending(false)
      .finally(() => this.unsent--)
      .catch(() => undefined);
  }

  /** The agent holds nothing from then on. */
  private reportSpending(wantsMore: boolean): Promise<void> {
    const { state } = this.agent;
    state.grant.limitUsd = 0;
    return this.send({
      type: 'spent',
      usage: state.usage,
      serial: state.grant.serial,
      wantsMore,
      need: state.need,
    });
  }
}
