import {
  ApplicationFailure,
  CancellationScope,
  ChildWorkflowFailure,
  type ChildWorkflowHandle,
  isCancellation,
  startChild,
  workflowInfo,
} from '@temporalio/workflow';
import { AGENT_WORKFLOW, WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names';
import type { AgentInput, AgentResult, Orders } from '../../record/agent';
import { causeOf, withRoomFor } from '../activity';
import type { runAgent } from '../agent/run-agent';
import { ordersSignal } from '../agent/signals';

type Child = ChildWorkflowHandle<typeof runAgent>;

/** A run's line to one agent's child workflow. What is said before the child has started is sent once it has. */
export class AgentLink {
  /** With nothing, if it could not be started. */
  private connect: (child?: Child) => void = () => undefined;
  private readonly child = new Promise<Child | undefined>((resolve) => (this.connect = resolve));

  /** A signal to an agent that has just ended fails, and nothing is lost by that. */
  tell(send: (child: Child) => Promise<void>): void {
    this.child.then((child) => child && send(child)).catch(() => undefined);
  }

  /** Resolves once the agent's history has them. */
  async order(orders: Orders): Promise<void> {
    const child = await this.child;
    if (!child) throw new Error('the agent never started');
    await withRoomFor(orders, () => child.signal(ordersSignal, orders));
  }

  async run(input: AgentInput): Promise<AgentResult> {
    const child = await withRoomFor(input, () =>
      startChild<typeof runAgent>(AGENT_WORKFLOW, {
        args: [input],
        workflowId: `${workflowInfo().workflowId}/${input.context.spool}`,
        workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
        staticSummary: input.name,
      }),
    ).catch((error: unknown) => {
      this.connect();
      throw error;
    });
    this.connect(child);
    try {
      return await child.result();
    } catch (error) {
      if (isCancellation(error) && CancellationScope.current().consideredCancelled) throw error;
      // A failed agent's result travels in its failure. One that someone terminated has none.
      const cause = error instanceof ChildWorkflowFailure ? error.cause : undefined;
      const carried =
        cause instanceof ApplicationFailure ? (cause.details?.[0] as AgentResult | undefined) : undefined;
      return carried ?? { passed: false, output: '', state: input.state, ...causeOf(error) };
    }
  }
}
