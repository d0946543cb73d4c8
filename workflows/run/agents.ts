import { CancellationScope, condition, isCancellation, setHandler } from '@temporalio/workflow';
import type { Result } from '../../interpreter';
import { asText } from '../../interpreter/values';
import type { Persona, StepContext, ToolCall } from '../../protocol/step';
import { NO_USAGE, type Usage } from '../../protocol/usage';
import { replyInstructions, strictSchema } from '../agent/reply';
import {
  type AgentNews,
  type AgentState,
  type Expectation,
  grantSignal,
  newsSignal,
  pauseSignal,
  replySignal,
} from '../messages';
import { AgentLink } from './agent-link';
import { Account, type Budget } from './budget';
import type { CarriedAgents, Memory, PausedAgent } from './carried';
import type { Desk } from './desk';
import type { RunView } from './view';

export interface Assignment {
  step: { id: string; name: string };
  context: StepContext;
  persona: Omit<Persona, 'schema'>;
  prompt: string;
  expectation: Expectation;
  budgetUsd?: number;
  /** The failed execution whose conversation it continues. */
  retryOf?: string;
}

/** An agent step that has begun and not ended. */
interface Running extends Pick<PausedAgent, 'state' | 'answers'> {
  link: AgentLink;
  account: Account;
  /** What is done on its behalf ends with it. */
  errands: CancellationScope;
}

/** Runs agents as child workflows, lends them money and passes on their questions. */
export class Agents {
  readonly memories: Map<string, Memory>;
  private readonly paused: Map<string, PausedAgent>;
  /** By spool, which is how an agent signs its news. */
  private readonly running = new Map<string, Running>();
  private children = 0;
  private pausing = false;

  constructor(
    private readonly view: RunView,
    private readonly desk: Desk,
    private readonly budget: Budget,
    carried?: CarriedAgents,
  ) {
    this.memories = new Map(carried?.memories);
    this.paused = new Map(carried?.paused);
    setHandler(newsSignal, (spool, news) => {
      const agent = this.running.get(spool);
      agent?.errands.run(() => this.attend(news, agent)).catch(ignoreCancellation);
    });
  }

  async run(assignment: Assignment): Promise<Result & { usage: Usage }> {
    const { step, context, persona, expectation } = assignment;
    const agent = this.begin(assignment);
    const { link, account } = agent;
    try {
      const grant = await this.budget.lend(account);
      if (grant.refusal) return { passed: false, output: '', usage: account.usage, ...grant.refusal };
      await condition(() => !this.pausing);
      const state = { ...(agent.state ?? this.firstState(assignment)), grant };
      const input = {
        name: step.name,
        context,
        persona: { ...persona, schema: strictSchema(expectation) },
        expectation,
        state,
      };
      this.children++;
      const {
        state: last,
        paused,
        interrupted,
        ...result
      } = await link.run(input).finally(() => this.children--);
      agent.state = last;
      this.budget.record(account, last.usage, account.serial);
      // It goes on in the next Temporal run, unless this one is cancelled first.
      if (paused) await condition(() => false);
      this.view.update(step.id, { model: last.model });
      if (!result.passed) this.remember(step.id, last, interrupted === true, result.error);
      return { ...result, usage: last.usage };
    } finally {
      agent.errands.cancel();
      this.running.delete(context.spool);
      this.budget.close(account);
    }
  }

  /** Has every agent hand its state back. Their jobs and requests go on, for the next run to pick up. */
  async pauseAll(): Promise<void> {
    this.pausing = true;
    for (const { link } of this.running.values()) link.tell((child) => child.signal(pauseSignal));
    await condition(() => this.children === 0);
  }

  carried(): CarriedAgents {
    const running = [...this.running.values()].map(({ state, answers, account }): [string, PausedAgent] => [
      account.step.id,
      {
        state,
        answers,
        charged: account.usage,
        capUsd: Number.isFinite(account.capUsd) ? account.capUsd : undefined,
      },
    ]);
    return { memories: [...this.memories], paused: [...this.paused, ...running] };
  }

  private begin({ step, context, budgetUsd }: Assignment): Running {
    const {
      state,
      answers = {},
      charged = NO_USAGE,
      capUsd = budgetUsd ?? Infinity,
    } = this.paused.get(step.id) ?? {};
    this.paused.delete(step.id);
    const link = new AgentLink();
    const account = new Account(step, capUsd, (grant) =>
      link.tell((child) => child.signal(grantSignal, grant)),
    );
    account.usage = charged;
    account.serial = state?.grant.serial ?? 0;
    const agent = { state, answers, link, account, errands: new CancellationScope() };
    this.running.set(context.spool, agent);
    this.budget.open(account);
    return agent;
  }

  private firstState({
    step,
    prompt,
    expectation,
    retryOf = step.id,
  }: Assignment): Omit<AgentState, 'grant'> {
    const { conversation, error, unsent } = this.memories.get(retryOf) ?? {};
    const task = conversation
      ? `That attempt failed: ${error}\n\nTry again, going on from where you are.`
      : prompt;
    const text = [task, replyInstructions(expectation)].filter(Boolean).join('\n\n').trim() || step.name;
    return { message: unsent ?? { text }, conversation, usage: NO_USAGE, parts: 0, repairs: 0, stumbles: 0 };
  }

  private remember(
    id: string,
    { conversation, message }: AgentState,
    interrupted: boolean,
    error?: string,
  ): void {
    this.memories.set(id, { conversation, error, unsent: interrupted ? message : undefined });
  }

  private async attend(news: AgentNews, { account, link, answers }: Running): Promise<void> {
    if (news.type === 'cancelled') {
      this.budget.record(account, news.state.usage, account.serial);
      this.remember(account.step.id, news.state, true);
    } else if (news.type === 'spent') {
      const isCurrent = news.serial === account.serial;
      this.budget.record(account, news.usage, news.serial);
      if (news.wantsMore && isCurrent) account.send(await this.budget.lend(account));
    } else {
      const reply = (answers[news.part] ??= await this.ask(account.step, news.part, news.question));
      link.tell((child) => child.signal(replySignal, reply));
    }
  }

  private async ask(
    { id, name }: Assignment['step'],
    part: number,
    question: NonNullable<ToolCall['question']>,
  ): Promise<string> {
    const inquiry = {
      key: `${id} ${part}`,
      step: id,
      name: name.replace(/^\$/, ''),
      context: '',
      canRetry: false,
    };
    const answer = await this.desk.ask({ ...inquiry, kind: 'text', ...question });
    if (answer.decision === 'approve') return asText(answer.value) || '(The answer was empty.)';
    return `The person declined to answer. ${'note' in answer ? answer.note : ''}`.trim();
  }
}

function ignoreCancellation(error: unknown): void {
  if (!isCancellation(error)) throw error;
}
