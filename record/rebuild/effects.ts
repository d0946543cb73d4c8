import { isDeepStrictEqual } from 'node:util';
import type {
  ActivityRequest,
  AgentRequest,
  Answer,
  Cancellable,
  CleanUpRequest,
  CommandRequest,
  CommitRequest,
  Decision,
  DecisionRequest,
  Effects,
  EventRequest,
  Execution,
  FlowEvent,
  QuestionRequest,
  Result,
  WorktreeRequest,
} from '../../interpreter';
import type { ReadRequest, ReadResult } from '../../interpreter/reads';
import { AGENT_WORKFLOW } from '../../protocol/names';
import type { AgentInput, AgentResult, Expectation } from '../agent';
import { firstState } from '../agent-state';
import { bindingOf, withConversation } from '../continuation';
import { eventTimerOf } from '../events';
import { judgementOf, judgePrompt, judgeShape } from '../judge';
import { questionSpecOf } from '../questions';
import type { RunState } from '../run-state';
import type { Accounts } from './accounts';
import { cancellable, cancellation, nonCancellable } from './cancellation';
import type { WorkEnd } from './facts';
import type { RecordedQuestions } from './questions';
import type { Timeline } from './timeline';
import type { Work } from './work';

interface Assignment {
  name: string;
  instructions: string;
  prompt: string;
  expectation: Expectation;
  budgetUsd?: number;
  timeoutMs?: number;
  retryOf?: string;
}

/**
 * Effects that do nothing, and end as the history says that they did. What has no end there never ends. Format 1
 * did not say which step an activity was for, so each effect also says what input to look for.
 */
export class RecordedEffects implements Effects {
  constructor(
    private readonly state: RunState,
    private readonly timeline: Timeline,
    private readonly accounts: Accounts,
    private readonly questions: RecordedQuestions,
    private readonly defaultRunner: string,
  ) {}

  agent({ execution, step, instructions, identity: prompt, retryOf }: AgentRequest): Promise<Result> {
    const { name, output, verdict, mayBeEmpty, budgetUsd, timeoutMs } = step;
    const expectation = { output, verdict, mayBeEmpty };
    return this.runAgent(execution, {
      name,
      instructions,
      prompt,
      expectation,
      budgetUsd,
      timeoutMs,
      retryOf,
    });
  }

  async decide(request: DecisionRequest): Promise<Decision> {
    const { execution } = request;
    const { view } = this.state;
    const expectation = { output: judgeShape(request) };
    const assignment = { name: 'decide', instructions: '', prompt: judgePrompt(request), expectation };
    const account = this.accounts.begin(execution.id, assignment.name, undefined);
    const result = await view.whileDeciding(execution.id, view.spoolOf(execution.id), () =>
      this.runAgent(execution, assignment),
    );
    return judgementOf(request, result, account.charged.costUsd, view);
  }

  async command({ execution, values, stdin, cwd }: CommandRequest): Promise<Result> {
    const fits = has({ script: execution.node.script, values, stdin, cwd });
    return resultOf(await this.timeline.step('runCommand', execution, { fits }));
  }

  async activity({ execution, activity, input }: ActivityRequest): Promise<Result> {
    return resultOf(await this.timeline.step(activity, execution, { fits: has(input) }));
  }

  async openWorktree({ execution }: WorktreeRequest): Promise<Result> {
    const fits = (input: unknown): boolean => (input as { key: string }).key.endsWith(` ${execution.id}`);
    const end = await this.timeline.step('openWorktree', execution, { fits });
    return resultOf('value' in end ? { value: { passed: true, output: end.value } } : end);
  }

  async commitWorktree({ execution }: CommitRequest): Promise<Result> {
    const end = await this.timeline.step('commitWorktree', execution, { fits: () => true });
    return resultOf('value' in end ? { value: { passed: true, output: end.value } } : end);
  }

  async mergeWorktree(execution: Execution, rivals?: string[]): Promise<Result> {
    const end = await this.timeline.step(rivals ? 'mergeWinner' : 'mergeWorktree', execution, {
      fits: () => true,
    });
    return resultOf('value' in end ? { value: { passed: true, output: '' } } : end);
  }

  ask(question: QuestionRequest): Promise<Answer> {
    return this.questions.ask(questionSpecOf(question), cancellation());
  }

  async available(runner = this.defaultRunner): Promise<boolean> {
    const end = await this.timeline.helperActivity('isAvailable', has({ runner }));
    return 'value' in end && end.value === true;
  }

  async notify({ id }: Execution, message: string): Promise<void> {
    const shown = this.state.view.hidingSecrets(message);
    this.state.view.update(id, { message: shown });
    await this.timeline.helperActivity('notify', (input, context) =>
      context?.step ? context.step === id : has({ message: shown })(input),
    );
  }

  sleep({ id }: Execution, ms: number): Promise<void> {
    const { view } = this.state;
    return this.timeline.sleepUntil(Date.parse(view.steps.get(id)?.record.startedAt ?? view.time()) + ms);
  }

  waitForEvent(request: EventRequest): Promise<Result> {
    const startTimer = (timeOut: () => void): undefined =>
      void this.timeline.timeOuts.set(eventTimerOf(request.execution.id), timeOut);
    return this.state.events.waitFor(request, startTimer, cancellation());
  }

  cleanUp(_request: CleanUpRequest, work: () => Promise<void>): Promise<void> {
    return nonCancellable(work);
  }

  read(request: ReadRequest): Promise<ReadResult> {
    return this.timeline.read(request);
  }

  enterSerial(_execution: Execution, wait: () => Promise<void>): Promise<void> {
    return wait();
  }

  cancellable<T>(work: () => Promise<T>): Cancellable<T> {
    return cancellable(work);
  }

  hidingSecrets<T>(data: T): T {
    return this.state.view.hidingSecrets(data);
  }

  observe(event: FlowEvent): void {
    this.state.view.observe(event);
    if (event.type === 'step-ended') this.state.questions.withdrawFor(event.execution.id);
  }

  private async runAgent(execution: Execution, assignment: Assignment): Promise<Result> {
    const { id } = execution;
    const { name, instructions, budgetUsd, timeoutMs, retryOf = id } = assignment;
    const account = this.accounts.begin(id, name, budgetUsd);
    const { message, conversation } = firstState(assignment, this.state.memories.get(retryOf));
    const fits = (input: unknown): boolean => {
      const agent = input as AgentInput;
      return (
        agent.name === name &&
        agent.persona.instructions === instructions &&
        has({ message, conversation })(agent.state)
      );
    };
    try {
      let binding = '';
      const began = (spool: string, { persona, context }: Work): void => {
        account.spool = spool;
        if (persona && context) binding = bindingOf(persona, context.cwd);
      };
      const end = await this.timeline.step(AGENT_WORKFLOW, execution, { fits, began, timeoutMs });
      const outcome =
        'value' in end
          ? await (this.accounts.settle(account, end.value as AgentResult) ?? cancellation())
          : resultOf(end);
      return withConversation(outcome, this.state.memories.get(id), binding);
    } finally {
      this.accounts.open.delete(id);
    }
  }
}

function has(fields: object): (input: unknown) => boolean {
  // As they were written to history, without what is undefined.
  const written = (value: unknown): unknown =>
    typeof value === 'object' ? JSON.parse(JSON.stringify(value)) : value;
  return (input) =>
    Object.entries(fields).every(([name, value]) =>
      isDeepStrictEqual((input as Record<string, unknown>)[name], written(value)),
    );
}

function resultOf(end: WorkEnd): Result {
  return 'value' in end ? (end.value as Result) : { passed: false, output: '', ...end };
}
