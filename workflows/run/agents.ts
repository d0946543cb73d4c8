import { CancellationScope, isCancellation, sleep } from '@temporalio/workflow';
import { isProgram } from '../../dsl/programs';
import type { AgentSpec, StepContext } from '../../protocol/step';
import { NO_USAGE, type Usage } from '../../protocol/usage';
import type { AgentEvent, BudgetGrant, Expectation } from '../../record/agent';
import { agentQuestion, replyFor } from '../../record/agent-questions';
import { firstState } from '../../record/agent-state';
import { obey } from '../../record/agent-steering';
import type { CarriedAgents, Memory, PausedAgent } from '../../record/carried';
import { type AgentOutcome, type Opening, taskOf } from '../../record/continuation';
import { strictSchema } from '../../record/reply';
import type { RunState } from '../../record/run-state';
import { agentEventSignal, grantSignal, handBackSignal, replySignal } from '../agent/signals';
import { onSignal, until } from '../ordering';
import { AgentLink } from './agent-link';
import { Account, type Budget } from './budget';
import type { DailyBudget } from './daily-budget';
import type { QuestionHandlers } from './question-handlers';
import type { SteeringHandlers } from './steering-handlers';

/** How long others wait for a step of the last Temporal run to begin again. */
const PICK_UP_MS = 60_000;

export interface Assignment extends Opening {
  step: { id: string; name: string };
  context: StepContext;
  persona: Omit<AgentSpec, 'schema'>;
  expectation: Expectation;
  budgetUsd?: number;
  /** The failed execution whose conversation it continues. */
  retryOf?: string;
}

/** An agent step that has begun and not ended. */
interface RunningAgent extends Pick<PausedAgent, 'state' | 'answers'> {
  link: AgentLink;
  account: Account;
  /** What is done on its behalf ends with it. */
  eventScope: CancellationScope;
}

/** Runs agents as child workflows, lends them money and passes on their questions. */
export class Agents {
  private readonly paused: Map<string, PausedAgent>;
  /** By spool, which is how an agent signs its events. */
  private readonly running = new Map<string, RunningAgent>();
  private children = 0;
  private isHandingBack = false;

  constructor(
    private readonly state: RunState,
    private readonly questions: QuestionHandlers,
    private readonly budget: Budget,
    private readonly dailyBudget: DailyBudget,
    private readonly orders: SteeringHandlers,
  ) {
    this.paused = new Map(state.start?.agents?.paused);
    for (const [id, { state: last }] of this.paused) {
      budget.carry(id, last?.reservedUsd);
      if (last?.need?.isOverDailyBudget && last.reservedUsd === undefined) dailyBudget.add(id);
    }
    if (this.paused.size > 0) this.releaseUnclaimed().catch(ignoreCancellation);
    onSignal(agentEventSignal, (spool, event) => {
      const agent = this.running.get(spool);
      agent?.eventScope.run(() => this.onAgentEvent(event, agent)).catch(ignoreCancellation);
    });
  }

  async run(assignment: Assignment): Promise<AgentOutcome & { usage: Usage }> {
    const { step, context, persona, expectation, retryOf = step.id } = assignment;
    const { view, memories, steering } = this.state;
    const agent = this.begin(assignment);
    const { link, account } = agent;
    view.update(step.id, { runner: persona.runner });
    try {
      const grant = agent.state
        ? this.budget.restore(account, agent.state.reservedUsd)
        : await this.budget.lend(account);
      if (grant.refusal) return { passed: false, output: '', usage: account.usage, ...grant.refusal };
      await until(() => !this.isHandingBack);
      const memory = retryOf === step.id ? memories.get(step.id) : this.state.legacyOf(retryOf);
      const state = {
        ...(agent.state ?? firstState({ ...assignment, name: step.name }, memory)),
        grant,
      };
      obey(
        state,
        this.orders.connect(step.id, (orders) => link.order(orders)),
      );
      const input = {
        name: step.name,
        context,
        persona: { ...persona, schema: strictSchema(expectation) },
        expectation,
        task:
          state.conversation && isProgram(persona.runner)
            ? taskOf(assignment, memories.has(retryOf))
            : undefined,
        state,
      };
      this.children++;
      const report = await link.run(input).finally(() => this.children--);
      const { state: last, paused, interrupted, ...result } = report;
      agent.state = last;
      this.state.agentReported(step.id, report);
      // One that is paused keeps its slice. It goes on in the next Temporal run, unless this one is cancelled first.
      this.budget.record(account, last.usage, paused ? undefined : account.serial);
      if (paused) await until(() => !this.isHandingBack);
      return { ...result, usage: last.usage, reached: last.conversation };
    } finally {
      steering.close(step.id, false);
      this.orders.disconnect(step.id);
      agent.eventScope.cancel();
      this.running.delete(context.spool);
      this.budget.close(account);
      this.dailyBudget.remove(step.id);
    }
  }

  /** No step starts in a paused run. An agent that is carried over or attached to holds itself. */
  mayStart(id: string): boolean {
    const { view, steering } = this.state;
    return !view.paused || this.paused.get(id)?.state !== undefined || steering.terminalOf(id) !== undefined;
  }

  memoryOf(id: string): Memory | undefined {
    return this.state.memories.get(id);
  }

  /** A step of the last Temporal run may end before its agent has begun again. */
  stepEnded(id: string): void {
    this.budget.release(id);
    this.dailyBudget.remove(id);
  }

  /** Has every agent hand its state back. Their jobs and requests go on, for the next run to pick up. */
  async handBackAll(): Promise<void> {
    this.isHandingBack = true;
    for (const { link } of this.running.values()) link.tell((child) => child.signal(handBackSignal));
    await until(() => this.children === 0);
  }

  /** The run will not continue as new after all. An agent of a clean-up that has handed back fails. */
  callOffHandingBack(): void {
    this.isHandingBack = false;
  }

  carried(): CarriedAgents['paused'] {
    const running = [...this.running.values()].map(({ state, answers, account }): [string, PausedAgent] => [
      account.step.id,
      {
        state,
        answers,
        charged: account.usage,
        capUsd: Number.isFinite(account.capUsd) ? account.capUsd : undefined,
      },
    ]);
    return [...this.paused, ...running];
  }

  /** A step may never begin again, or be in line behind the very agents that wait for its money. */
  private async releaseUnclaimed(): Promise<void> {
    await until(() => this.budget.hasWaitedForCarried);
    await sleep(PICK_UP_MS, { summary: 'wait for reserved money' });
    for (const id of this.paused.keys()) this.budget.release(id);
  }

  private begin({ step, context, persona, budgetUsd }: Assignment): RunningAgent {
    const {
      state,
      answers = {},
      charged = NO_USAGE,
      capUsd = budgetUsd ?? Infinity,
    } = this.paused.get(step.id) ?? {};
    this.paused.delete(step.id);
    const link = new AgentLink();
    const send = (grant: BudgetGrant): void => link.tell((child) => child.signal(grantSignal, grant));
    const account = new Account(step, capUsd, send, isProgram(persona.runner));
    account.usage = charged;
    account.serial = state?.grant.serial ?? 0;
    const agent = { state, answers, link, account, eventScope: new CancellationScope() };
    this.running.set(context.spool, agent);
    this.budget.open(account);
    return agent;
  }

  private async onAgentEvent(event: AgentEvent, { account, link, answers }: RunningAgent): Promise<void> {
    if (event.type === 'cancelled') {
      this.budget.record(account, event.state.usage, account.serial);
      this.state.remember(account.step.id, event.state, true);
    } else if (event.type === 'spent') {
      const isCurrent = event.serial === account.serial;
      this.budget.record(account, event.usage, event.serial);
      if (!event.wantsMore || !isCurrent) return;
      if (event.need?.isOverDailyBudget) await this.dailyBudget.wait(account.step.id);
      account.send(await this.budget.lend(account, event.need));
    } else {
      const reply = (answers[event.part] ??= replyFor(
        await this.questions.ask(agentQuestion(account.step, event)),
      ));
      link.tell((child) => child.signal(replySignal, reply));
    }
  }
}

function ignoreCancellation(error: unknown): void {
  if (!isCancellation(error)) throw error;
}
