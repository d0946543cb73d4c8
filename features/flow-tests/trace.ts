import type { Arm, Step } from '../../dsl';
import type { Worktree } from '../../dsl/compiled-flow';
import type { Execution, FlowEvent, StepStatus } from '../../interpreter';
import { compareOrders } from '../../interpreter/journal/entry';

export interface TracedStep extends Execution<Step> {
  status: StepStatus;
  /** What it was given: a prompt with its context, a command, a question or a message. */
  prompt?: string;
  /** The step whose conversation it went on with. */
  continued?: TracedStep;
  /** The number of the branch that it picked, for the last step of a `best` block. */
  winner?: number;
}

/** What happened in a flow test. */
export class Trace {
  /** With the branches that a `best` block picked. */
  readonly armsTaken = new Set<Arm | Worktree>();
  /** The order of each block that has cleaned up. */
  readonly cleanedUp = new Set<string>();
  private readonly picks = new Set<string>();
  private readonly stepsById = new Map<string, TracedStep>();

  observe(event: FlowEvent): void {
    if (event.type === 'arm-taken') this.armsTaken.add(event.arm);
    else if (event.type === 'branch-picked') {
      this.armsTaken.add(event.branch);
      this.picks.add(event.execution.id);
    } else if (event.type === 'step-ended')
      this.update(event.execution, {
        status: event.status,
        winner: this.picks.has(event.execution.id) ? Number(event.output) : undefined,
      });
    else if (event.type === 'step-started')
      this.stepsById.set(event.execution.id, { ...event.execution, status: 'cancelled' });
  }

  prompted(execution: Execution, ...parts: (string | undefined)[]): void {
    this.update(execution, { prompt: parts.filter(Boolean).join('\n\n') });
  }

  continued(execution: Execution, earlier = ''): void {
    this.update(execution, { continued: this.stepsById.get(earlier) });
  }

  /** The places in an order that number a block's steps and its clean-ups, which follow one another. */
  cleanUpsIn(order: number[]): number[] {
    return this.cleanedUp.size === 0
      ? []
      : [...order.keys()].filter((at) => this.cleanedUp.has(order.slice(0, at).join()));
  }

  /** In the order of the flow's text, with branches and items one after the other. */
  steps(): TracedStep[] {
    return [...this.stepsById.values()].sort(compareOrders);
  }

  private update({ id }: Execution, change: Partial<TracedStep>): void {
    Object.assign(this.stepsById.get(id) ?? {}, change);
  }
}
