import { CancellationScope, defineQuery, defineSignal, log, setHandler } from '@temporalio/workflow';
import {
  STEERING_RECEIPT_QUERY,
  STEERING_SIGNALS,
  type SteeringReceipt,
  type SteeringSignal,
} from '../../protocol/steering';
import type { Orders } from '../../record/agent';
import type { Steering } from '../../record/steering';
import { activity } from '../activity';
import { onSignal } from '../ordering';

/** An agent's child workflow. */
interface Line {
  send(orders: Orders): Promise<void>;
  /** The number of the last message that was put on it. */
  sent: number;
  /** Signals could overtake each other, so each waits for the one before. */
  last: Promise<void>;
}

/** Takes the signals that steer a run, and passes them on to its agents. */
export class SteeringHandlers {
  /** By execution. */
  private readonly lines = new Map<string, Line>();
  private readonly watched = new Set<string>();
  /** For each sender's id, how many agents have yet to hear of it. */
  private readonly underWay = new Map<unknown, number>();

  constructor(private readonly steering: Steering) {
    for (const signal of STEERING_SIGNALS) {
      onSignal(defineSignal<[unknown]>(signal), (payload) => this.receive(signal, payload));
    }
    setHandler(defineQuery<SteeringReceipt | null, [string]>(STEERING_RECEIPT_QUERY), (id) =>
      this.underWay.has(id) ? null : (steering.receiptOf(id) ?? null),
    );
    this.watchTerminals();
  }

  receive(signal: SteeringSignal, payload: unknown): void {
    const steps = this.steering.receive(signal, payload);
    if (typeof steps === 'string') return log.warn('Ignored a signal', { signal, reason: steps });
    for (const step of steps) this.passOn(step, (payload as { id?: unknown } | null | undefined)?.id);
    this.watchTerminals();
  }

  /** For an agent whose child workflow is about to start. Returns the orders that it starts with. */
  connect(step: string, send: Line['send']): Orders {
    const orders = this.steering.ordersFor(step);
    const sent = orders.inbox?.at(-1)?.number ?? 0;
    this.lines.set(step, { send, sent, last: Promise.resolve() });
    this.steering.took(step, sent);
    return orders;
  }

  disconnect(step: string): void {
    this.lines.delete(step);
  }

  private passOn(step: string, id: unknown): void {
    const line = this.lines.get(step);
    const orders = this.steering.ordersFor(step, line?.sent);
    const number = orders.inbox?.at(-1)?.number;
    // One that has not started will start with it.
    if (!line) return this.steering.took(step, number);
    line.sent = number ?? line.sent;
    this.countUnderWay(id, 1);
    line.last = line.last
      .then(() => line.send(orders))
      // If it fails, the agent has ended, or will start again in the next Temporal run.
      .then(() => this.steering.took(step, number), ignore)
      .then(() => this.countUnderWay(id, -1));
  }

  private countUnderWay(id: unknown, change: number): void {
    const count = (this.underWay.get(id) ?? 0) + change;
    if (count > 0) this.underWay.set(id, count);
    else this.underWay.delete(id);
  }

  private watchTerminals(): void {
    for (const terminal of this.steering.terminals().filter((one) => !this.watched.has(one))) {
      this.watched.add(terminal);
      CancellationScope.nonCancellable(() => activity('watchTerminal', terminal, 'wait for a person'))
        .finally(() => this.watched.delete(terminal))
        .catch(ignore);
    }
  }
}

function ignore(): void {}
