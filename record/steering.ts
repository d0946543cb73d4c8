import type { StepRecord } from '../protocol/run';
import {
  parseSteering,
  type PersonMessage,
  type SteeringReceipt,
  type SteeringRequest,
  type SteeringSignal,
} from '../protocol/steering';
import type { Orders } from './agent';
import type { CarriedSteering, Dispatch, SteeredAgent } from './carried';
import type { RunView } from './view';

/** A sender asks for its receipt at once. */
const KEPT_RECEIPTS = 1000;
const LISTED_AGENTS = 20;

/** What people have told a run's agents, and which agents they hold. It keeps each message until its agent has reported that it heard it. */
export class Steering {
  private count: number;
  /** By execution. */
  private readonly agents: Map<string, SteeredAgent>;
  private readonly dispatches: Map<string, Dispatch>;
  /** Up to this time, `heldMs` is counted. */
  private countedAt: number;

  constructor(
    private readonly view: RunView,
    carried?: CarriedSteering,
  ) {
    this.count = carried?.count ?? 0;
    this.agents = new Map(carried?.agents);
    this.dispatches = new Map(carried?.dispatches);
    this.countedAt = carried?.countedAt ?? 0;
  }

  /** Returns the agents that it concerns, or the reason that it was not taken. */
  receive(signal: SteeringSignal, payload: unknown): string[] | string {
    const request = parseSteering(signal, payload);
    if (typeof request === 'string') return request;
    // A client that lost its connection sends it again.
    if (request.id && this.dispatches.has(request.id)) return [];
    this.countHeldTime();
    const outcome = this.apply(request);
    if (request.id) this.keep(request.id, request, outcome);
    return outcome;
  }

  /** Absent while an agent that may still take it has not. */
  receiptOf(id: string): SteeringReceipt | undefined {
    const dispatch = this.dispatches.get(id);
    if (!dispatch || 'taken' in dispatch) return dispatch;
    const { number, steps } = dispatch;
    const takers = steps.filter((step) => this.hasTaken(step, number));
    if (steps.some((step) => !takers.includes(step) && this.isListening(step))) return undefined;
    return takers.length > 0
      ? { taken: true, steps: takers }
      : { taken: false, reason: 'the agent ended just before the message reached it' };
  }

  /** With the messages after the one with this number. */
  ordersFor(step: string, after = 0): Orders {
    const { messages = [], terminal } = this.agents.get(step) ?? {};
    const told = messages.filter(({ number }) => number > after);
    return { isPaused: this.view.paused && true, terminal, inbox: told.length > 0 ? told : undefined };
  }

  /** The agent has every message up to this one. */
  took(step: string, number = 0): void {
    const agent = this.agents.get(step);
    if (agent) agent.took = Math.max(agent.took, number);
  }

  /** The state or memory that the run has of the agent holds every message up to this one. */
  heard(step: string, number = 0): void {
    const agent = this.agents.get(step);
    if (agent) agent.messages = agent.messages.filter((message) => message.number > number);
    this.took(step, number);
  }

  /** The agent takes no more, though its step may not have ended yet. Unless it passed, a next attempt gets the rest. */
  close(step: string, hasPassed: boolean): void {
    Object.assign(this.agentOf(step), { isClosed: true }, hasPassed && { messages: [] });
  }

  /** Whether the step waits for a person: the run is paused, they have taken the agent over, or the day's money is spent. */
  isHeld(step: string): boolean {
    const { paused, steps } = this.view;
    return Boolean(paused ?? this.terminalOf(step) ?? steps.get(step)?.record.waitsForDailyBudget);
  }

  holdForDailyBudget(step: string, isHeld: boolean): void {
    this.countHeldTime();
    this.view.update(step, { waitsForDailyBudget: isHeld || undefined });
  }

  /** How long it has been held. That time does not count towards its timeout. */
  heldMs(step: string): number {
    const record = this.view.steps.get(step)?.record;
    return (this.agents.get(step)?.heldMs ?? 0) + (record ? this.uncountedMs(record) : 0);
  }

  terminalOf(step: string): string | undefined {
    return this.agents.get(step)?.terminal;
  }

  terminals(): string[] {
    return [...this.agents.values()].flatMap(({ terminal }) => terminal ?? []);
  }

  /** Absent if nobody has steered the run. */
  carried(): CarriedSteering | undefined {
    const { count, countedAt } = this;
    if (countedAt === 0) return undefined;
    const dispatches = [...this.dispatches].map(([id, one]): [string, Dispatch] => [
      id,
      this.receiptOf(id) ?? one,
    ]);
    const active = new Set([...this.view.active].map(({ id }) => id));
    const agents = [...this.agents].filter(([id, { messages }]) => active.has(id) || messages.length > 0);
    return { count, countedAt, dispatches, agents };
  }

  private apply(request: SteeringRequest): string[] | string {
    switch (request.signal) {
      case 'tell': {
        const message: PersonMessage = {
          number: ++this.count,
          text: request.text,
          by: request.by ?? undefined,
        };
        const steps = this.find(request.step, request.all === true);
        if (typeof steps !== 'string') for (const step of steps) this.agentOf(step).messages.push(message);
        return steps;
      }
      case 'pause':
        this.view.pause(request.by ?? undefined);
        return [...this.view.active].map(({ id }) => id).concat([...this.view.deciding.keys()]);
      case 'unpause':
        this.view.unpause();
        return [...this.view.active].map(({ id }) => id).concat([...this.view.deciding.keys()]);
      case 'attach':
        return this.attach(request);
      case 'detach': {
        const steps = [...this.agents.keys()].filter((step) => this.terminalOf(step) === request.terminal);
        for (const step of steps) this.connect(step, undefined);
        return steps;
      }
    }
  }

  private attach({ step: wanted, terminal, by }: SteeringRequest & { signal: 'attach' }): string[] | string {
    const steps = this.find(wanted, false);
    if (typeof steps === 'string') return steps;
    const [step = ''] = steps;
    if (this.terminalOf(step)) return 'another terminal is attached to that agent';
    this.connect(step, terminal, by ?? 'a person');
    this.view.release(step);
    return steps;
  }

  private connect(step: string, terminal: string | undefined, attachedBy?: string): void {
    this.agentOf(step).terminal = terminal;
    this.view.update(step, { attachedBy });
  }

  /** By a step's id, name or capture. A judge is no step, and so is never found. */
  private find(wanted: string | null | undefined, mayBeSeveral: boolean): string[] | string {
    const running = [...this.view.active].filter(({ id }) => this.isListening(id));
    if (running.length === 0) return 'no agent is running';
    const isNamed = ({ name, capture }: StepRecord): boolean =>
      [name, name.replace(/^\$/, ''), capture].some((one) => one?.toLowerCase() === wanted?.toLowerCase());
    const byId = running.filter(({ id }) => id === wanted);
    const found = typeof wanted !== 'string' ? running : byId.length > 0 ? byId : running.filter(isNamed);
    if (found.length === 0) return `no running agent is called ${wanted}. Running: ${listed(running)}`;
    if (found.length > 1 && !mayBeSeveral) return `several agents are running, so name one: ${listed(found)}`;
    return found.map(({ id }) => id);
  }

  private hasTaken(step: string, number: number): boolean {
    const { took = 0, messages = [] } = this.agents.get(step) ?? {};
    return took >= number || (!this.isListening(step) && messages.some((kept) => kept.number === number));
  }

  private isListening(step: string): boolean {
    const record = this.view.steps.get(step)?.record;
    return record?.isAgent === true && this.view.active.has(record) && !this.agents.get(step)?.isClosed;
  }

  private agentOf(step: string): SteeredAgent {
    const agent = this.agents.get(step) ?? { messages: [], took: 0, heldMs: 0 };
    this.agents.set(step, agent);
    return agent;
  }

  private countHeldTime(): void {
    for (const record of this.view.active)
      if (record.isAgent) this.agentOf(record.id).heldMs += this.uncountedMs(record);
    this.countedAt = Date.parse(this.view.time());
  }

  /** A step that waits to start is timed from when it does. */
  private uncountedMs({ id, startedAt, isHeldBack }: StepRecord): number {
    if (isHeldBack || !this.isHeld(id)) return 0;
    return Date.parse(this.view.time()) - Math.max(this.countedAt, Date.parse(startedAt));
  }

  private keep(id: string, { signal }: SteeringRequest, outcome: string[] | string): void {
    if (typeof outcome === 'string') this.dispatches.set(id, { taken: false, reason: outcome });
    else if (signal === 'tell') this.dispatches.set(id, { number: this.count, steps: outcome });
    else this.dispatches.set(id, { taken: true, steps: signal === 'attach' ? outcome : [] });
    const [oldest = ''] = this.dispatches.keys();
    if (this.dispatches.size > KEPT_RECEIPTS) this.dispatches.delete(oldest);
  }
}

function listed(agents: StepRecord[]): string {
  const shown = agents.slice(0, LISTED_AGENTS).map(({ id, name, capture }) => `${id} (${capture ?? name})`);
  return (
    shown.join(', ') + (agents.length > shown.length ? `, and ${agents.length - shown.length} more` : '')
  );
}
