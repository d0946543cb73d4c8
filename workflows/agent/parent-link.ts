import { CancellationScope, getExternalWorkflowHandle } from '@temporalio/workflow';
import type { ToolCall } from '../../protocol/step';
import type { AgentEvent, AgentInput } from '../../record/agent';
import { onSignal, until } from '../ordering';
import { agentEventSignal, grantSignal, pauseSignal, replySignal } from './signals';

/** An agent's line to its run, which holds the budget and alone takes answers. */
export class ParentLink {
  pausing = false;
  /** Resolves when the run wants this agent's state back, and a turn that has just come in is dealt with. */
  readonly pause = CancellationScope.nonCancellable(() => until(() => this.pausing));
  private readonly replies: string[] = [];

  constructor(private readonly agent: AgentInput) {
    const { state } = agent;
    onSignal(pauseSignal, () => void (this.pausing = true));
    onSignal(replySignal, (text) => void this.replies.push(text));
    onSignal(grantSignal, (grant) => {
      if (grant.serial <= state.grant.serial) return;
      state.grant = grant;
      if (grant.limitUsd === 0) this.reportSpending(false).catch(() => undefined);
    });
  }

  /** Waits until another request may start, or a person has said that none may. */
  async funding(): Promise<void> {
    const { state } = this.agent;
    while (!state.grant.refusal && state.usage.costUsd >= state.grant.limitUsd) {
      const { serial } = state.grant;
      await this.reportSpending(true);
      await until(() => state.grant.serial > serial);
    }
  }

  async ask(part: number, question: NonNullable<ToolCall['question']>): Promise<string> {
    await this.send({ type: 'question', part, question });
    await until(() => this.replies.length > 0);
    return this.replies.shift() ?? '';
  }

  reportSpending(wantsMore: boolean): Promise<void> {
    const { usage, grant } = this.agent.state;
    return this.send({ type: 'spent', usage, serial: grant.serial, wantsMore });
  }

  send(event: AgentEvent): Promise<void> {
    const { run, spool } = this.agent.context;
    return CancellationScope.nonCancellable(() =>
      getExternalWorkflowHandle(run).signal(agentEventSignal, spool, event),
    );
  }
}
