import {
  ApplicationFailure,
  CancellationScope,
  ChildWorkflowFailure,
  type ChildWorkflowHandle,
  isCancellation,
  setHandler,
  startChild,
  Trigger,
  workflowInfo,
} from '@temporalio/workflow';
import type { Result } from '../../interpreter';
import { asText } from '../../interpreter/values';
import { AGENT_WORKFLOW, WORKFLOW_TASK_TIMEOUT_MS } from '../../protocol/names';
import type { Persona, StepContext } from '../../protocol/step';
import { NO_USAGE } from '../../protocol/usage';
import { causeOf, roomFor } from '../schedule';
import { replyInstructions, strictSchema } from '../agent/reply';
import type { runAgent } from '../agent/run-agent';
import {
  type AgentInput,
  type AgentNews,
  type AgentResult,
  type Expectation,
  grantSignal,
  newsSignal,
  replySignal,
} from '../messages';
import { Account, type Budget } from './budget';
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

type Child = ChildWorkflowHandle<typeof runAgent>;

/** Runs agents as child workflows, lends them money and passes on their questions. */
export class Agents {
  private readonly listeners = new Map<string, (news: AgentNews) => void>();
  private readonly failures = new Map<string, Pick<AgentResult, 'conversation' | 'error'>>();

  constructor(
    private readonly view: RunView,
    private readonly desk: Desk,
    private readonly budget: Budget,
  ) {
    setHandler(newsSignal, (spool, news) => this.listeners.get(spool)?.(news));
  }

  async run(assignment: Assignment): Promise<Result & Pick<AgentResult, 'usage'>> {
    const { step, context } = assignment;
    const started = new Trigger<Child>();
    // A signal to an agent that has just ended fails, and nothing is lost by that.
    const tell = (send: (child: Child) => Promise<void>): void =>
      void Promise.resolve(started).then(send).catch(ignore);
    const account = new Account(step, assignment.budgetUsd ?? Infinity, (grant) =>
      tell((child) => child.signal(grantSignal, grant)),
    );
    // What is done on the agent's behalf ends with it.
    const errands = new CancellationScope();
    this.listeners.set(context.spool, (news) => {
      const reply = (text: string): void => tell((child) => child.signal(replySignal, text));
      errands.run(() => this.attend(news, account, reply)).catch(ignoreCancellation);
    });
    this.budget.open(account);
    try {
      const grant = await this.budget.lend(account);
      if (grant.refusal) return { passed: false, output: '', usage: NO_USAGE, ...grant.refusal };
      const child = await start(this.inputFor(assignment, grant));
      started.resolve(child);
      const result = await child.result().catch(resultIn);
      this.budget.record(account, result.usage, account.serial);
      this.view.update(step.id, { model: result.model });
      if (!result.passed)
        this.failures.set(step.id, { conversation: result.conversation, error: result.error });
      return result;
    } finally {
      errands.cancel();
      this.listeners.delete(context.spool);
      this.budget.close(account);
    }
  }

  private inputFor(assignment: Assignment, grant: AgentInput['state']['grant']): AgentInput {
    const { step, context, persona, prompt, expectation, retryOf = '' } = assignment;
    const { conversation, error } = this.failures.get(retryOf) ?? {};
    const task = conversation
      ? `That attempt failed: ${error}\n\nTry again, going on from where you are.`
      : prompt;
    const message = {
      text: [task, replyInstructions(expectation)].filter(Boolean).join('\n\n').trim() || step.name,
    };
    return {
      name: step.name,
      context,
      persona: { ...persona, schema: strictSchema(expectation) },
      expectation,
      state: { message, conversation, grant, usage: NO_USAGE, parts: 0, repairs: 0, stumbles: 0 },
    };
  }

  private async attend(news: AgentNews, account: Account, reply: (text: string) => void): Promise<void> {
    if (news.type === 'spent') {
      const isCurrent = news.serial === account.serial;
      this.budget.record(account, news.usage, news.serial);
      if (news.wantsMore && isCurrent) account.send(await this.budget.lend(account));
      return;
    }
    const { id, name } = account.step;
    const answer = await this.desk.ask({
      step: id,
      name: name.replace(/^\$/, ''),
      kind: 'text',
      context: '',
      canRetry: false,
      ...news.question,
    });
    if (answer.decision === 'approve') reply(asText(answer.value) || '(The answer was empty.)');
    else reply(`The person declined to answer. ${'note' in answer ? answer.note : ''}`.trim());
  }
}

async function start(input: AgentInput): Promise<Child> {
  await roomFor(input);
  return startChild<typeof runAgent>(AGENT_WORKFLOW, {
    args: [input],
    workflowId: `${workflowInfo().workflowId}/${input.context.spool}`,
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
    staticSummary: input.name,
  });
}

/** A failed agent's result travels in its failure. One that someone terminated has none. */
function resultIn(error: unknown): AgentResult {
  if (isCancellation(error) && CancellationScope.current().consideredCancelled) throw error;
  const cause = error instanceof ChildWorkflowFailure ? error.cause : undefined;
  const carried =
    cause instanceof ApplicationFailure ? (cause.details?.[0] as AgentResult | undefined) : undefined;
  return carried ?? { passed: false, output: '', usage: NO_USAGE, ...causeOf(error) };
}

function ignore(): void {}

function ignoreCancellation(error: unknown): void {
  if (!isCancellation(error)) throw error;
}
