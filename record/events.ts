import type { CompiledFlow, Node } from '../dsl/compiled-flow';
import { walk } from '../dsl/walk';
import type { EventRequest, Result } from '../interpreter';
import { compareOrders } from '../interpreter/journal/entry';
import {
  type CarriedEvents,
  type EventReceipt,
  type EventSignal,
  type KeptEvent,
  parseEvent,
  withoutTokens,
} from '../protocol/events';
import { dollars } from '../protocol/usage';
import type { RunView } from './view';

const MAX_KEPT = 1000;
/** Of the data that the run holds itself. `tenuto send` puts large data in the blob store. */
const MAX_KEPT_CHARS = 10_000_000;
const MAX_RECEIPTS = 2000;

interface Waiter {
  startedAt: string;
  order: number[];
  isCleanUp: boolean;
  take: (event?: KeptEvent) => void;
}

/** Keeps the events that are sent to a run, in order, and gives each to one `@wait-for`. */
export class Events {
  /** Once the flow has ended, nothing would take one. */
  isClosed = false;
  private kept: KeptEvent[];
  private readonly receipts: Map<string, EventReceipt>;
  private readonly sizes = new WeakMap<KeptEvent, number>();
  /** Those that the flow waits for. Absent until it has been compiled. */
  private names?: Set<string>;
  /** The ids of the nodes within a `defer`. */
  private cleanUps = new Set<string>();
  /** By the name of the event. */
  private readonly waiters = new Map<string, Set<Waiter>>();

  constructor(
    private readonly view: RunView,
    carried?: CarriedEvents,
    private isStoppedAtBudget = false,
  ) {
    this.kept = [...(carried?.kept ?? [])];
    this.receipts = new Map(carried?.receipts);
  }

  open(flow: CompiledFlow): void {
    const nodes = [...walk(flow.body)];
    const names = new Set(nodes.flatMap((node) => (node.kind === 'wait-for' ? node.event : [])));
    const deferred = nodes.flatMap((node): Node[] => (node.kind === 'defer' ? [...walk(node)] : []));
    this.cleanUps = new Set(deferred.map(({ id }) => id));
    this.names = names;
    this.kept = this.kept.filter(({ name }) => names.has(name));
  }

  /** A person has stopped the run at its budget. A branch that waited on would keep it open, and hold back its clean-up. */
  stopAtBudget(): void {
    this.isStoppedAtBudget = true;
    for (const waiters of this.waiters.values())
      for (const { isCleanUp, take } of waiters) if (!isCleanUp) take();
  }

  /** Returns why the signal was ignored, if it was. */
  receive(payload: unknown): string | undefined {
    const signal = parseEvent(payload);
    if (typeof signal === 'string') return `it is malformed: ${signal}`;
    const { id } = signal;
    if (id !== undefined && this.receipts.get(id)?.taken) return undefined;
    const reason = this.keep(signal);
    if (id !== undefined) this.receipts.set(id, reason ? { taken: false, reason } : { taken: true });
    const [oldest = ''] = this.receipts.keys();
    if (this.receipts.size > MAX_RECEIPTS) this.receipts.delete(oldest);
    return reason;
  }

  receiptOf(id: string): EventReceipt | undefined {
    return this.receipts.get(id);
  }

  /** `startTimer` is as for a question. A step that times out or is cancelled takes no event. */
  async waitFor(
    { execution: { id, node, order }, event: name, timeoutMs = 0 }: EventRequest,
    startTimer: (timeOut: () => void) => (() => void) | undefined,
    cancelled: Promise<never>,
  ): Promise<Result> {
    const { view } = this;
    const isCleanUp = this.cleanUps.has(node.id);
    if (this.isStoppedAtBudget && !isCleanUp) return this.stopped();
    let take: (event?: KeptEvent) => void = () => undefined;
    const taken = new Promise<KeptEvent | undefined>((resolve) => (take = resolve));
    const waiter = { startedAt: view.steps.get(id)?.record.startedAt ?? '', order, isCleanUp, take };
    const waiters = this.waiters.get(name) ?? new Set();
    this.waiters.set(name, waiters.add(waiter));
    const stopTimer = startTimer(() => take());
    // One that finds its event there already is never seen to wait.
    if (this.kept.filter((event) => event.name === name).length < waiters.size) view.awaitEvent(id, name);
    try {
      const event = await Promise.race([taken, cancelled]);
      if (!event && this.isStoppedAtBudget && !isCleanUp) return this.stopped();
      if (!event)
        return {
          passed: false,
          output: '',
          error: `timed out after ${timeoutMs / 1000} s, with no event ${name}`,
        };
      if (event.by) view.update(id, { message: `sent by ${event.by}` });
      return { passed: true, output: event.data };
    } finally {
      stopTimer?.();
      waiters.delete(waiter);
      if (waiters.size === 0) this.waiters.delete(name);
    }
  }

  canHandOver(): boolean {
    return this.waiters.size > 0 && this.kept.some(({ name }) => this.waiters.has(name));
  }

  /**
   * Gives the oldest event that is waited for to the step that has waited longest. All that this sets off must settle
   * before the next call: it may end a race, whose losers must then take nothing.
   */
  handOver(): void {
    const event = this.kept.find(({ name }) => this.waiters.has(name));
    if (!event) return;
    const [first] = [...(this.waiters.get(event.name) ?? [])].sort(
      (left, right) => Date.parse(left.startedAt) - Date.parse(right.startedAt) || compareOrders(left, right),
    );
    this.kept.splice(this.kept.indexOf(event), 1);
    first?.take(event);
  }

  /** Absent if none was ever sent. */
  carried(): CarriedEvents | undefined {
    const { kept, receipts } = this;
    return kept.length + receipts.size > 0 ? { kept: [...kept], receipts: [...receipts] } : undefined;
  }

  /** Returns why not, if it is not kept. */
  private keep({ name, data, stored, by }: EventSignal): string | undefined {
    if (this.isClosed) return 'the run has ended';
    if (this.names?.has(name) === false) {
      const others =
        this.names.size > 0 ? `It waits for: ${[...this.names].join(', ')}` : 'It has no `@wait-for`';
      return `the flow never waits for an event called ${name}. ${others}`;
    }
    const event = {
      name,
      data: stored ?? withoutTokens(data ?? ''),
      by: by && (withoutTokens(by) as string),
    };
    if (this.kept.length >= MAX_KEPT)
      return `the run already keeps ${MAX_KEPT} events that no step has taken`;
    const chars = [...this.kept, event].reduce((sum, one) => sum + this.sizeOf(one), 0);
    if (chars > MAX_KEPT_CHARS)
      return `the run keeps at most ${MAX_KEPT_CHARS / 1e6} MB of events that no step has taken`;
    this.kept.push(event);
    return undefined;
  }

  private stopped(): Result {
    const error = `stopped at the run's budget of ${dollars(this.view.budgetUsd)}`;
    return { passed: false, output: '', error, fatal: true };
  }

  private sizeOf(event: KeptEvent): number {
    const size = this.sizes.get(event) ?? JSON.stringify(event).length;
    this.sizes.set(event, size);
    return size;
  }
}

/** The summary of a `@wait-for`'s timer, by which a rebuild knows it. */
export function eventTimerOf(step: string): string {
  return `@wait-for ${step}`;
}
