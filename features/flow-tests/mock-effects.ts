import type { CompiledFlow, Shape, Step } from '../../dsl';
import type {
  ActivityRequest,
  AgentRequest,
  Answer,
  Cancellable,
  CleanUpRequest,
  CommandRequest,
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
import { withoutEventTags } from '../../protocol/tags';
import { performRead, type ReadRequest, type ReadResult } from '../../interpreter/reads';
import { mockedAnswer, mockedDecision, usualAnswer } from './answers';
import { Clock } from './clock';
import { MockQueue } from './mock-queue';
import { conditionsIn } from './names';
import { Placeholders } from './placeholders';
import { TestProblem } from './problem';
import type { Spec } from './spec';
import { Trace } from './trace';

/** The world as a flow test describes it: no server, model or shell, and no waiting. */
export class MockEffects implements Effects {
  readonly trace = new Trace();
  private readonly clock = new Clock();
  private readonly mocks: MockQueue;
  private readonly conditions: MockQueue;
  private readonly placeholders: Placeholders;
  private readonly missingRunners: (string | undefined)[];

  constructor(flow: CompiledFlow, spec: Spec) {
    this.mocks = new MockQueue(spec.mocks);
    this.conditions = new MockQueue(spec.conditions);
    this.placeholders = new Placeholders(flow);
    this.missingRunners = conditionsIn(flow)
      .filter((condition) => condition.kind === 'available')
      .filter(({ name }) => spec.available.get(name) === false)
      .map(({ runner }) => runner);
  }

  async agent({ execution, step, prompt, continues }: AgentRequest): Promise<Result> {
    this.trace.prompted(execution, withoutEventTags(prompt));
    this.trace.continued(execution, continues?.head?.at);
    const result = await this.perform({ ...execution, node: step }, step.output);
    return { ...result, conversation: { at: execution.id, binding: '' } };
  }

  command({ execution, command, stdin }: CommandRequest): Promise<Result> {
    this.trace.prompted(execution, command, stdin);
    return this.perform(execution);
  }

  activity({ execution, arguments: values, note }: ActivityRequest): Promise<Result> {
    this.trace.prompted(execution, JSON.stringify(values), note);
    return this.perform(execution);
  }

  async ask(question: QuestionRequest): Promise<Answer> {
    const { execution, context, prompt, timeoutMs } = question;
    this.trace.prompted(execution, context, prompt);
    await this.clock.waitFor(execution);
    const key = this.mocks.keyFor(execution.node);
    const mock = this.mocks.next(key);
    const answer = key && mock ? mockedAnswer(question, key, mock) : usualAnswer(question, this.placeholders);
    if (answer.decision === 'timeout') await this.clock.waitFor(execution, timeoutMs);
    return answer;
  }

  async decide(request: DecisionRequest): Promise<Decision> {
    await this.clock.waitFor(request.execution);
    return mockedDecision(request, this.conditions);
  }

  available(runner: string | undefined): Promise<boolean> {
    return Promise.resolve(!this.missingRunners.includes(runner));
  }

  notify(execution: Execution, message: string): Promise<void> {
    this.trace.prompted(execution, message);
    return this.clock.waitFor(execution);
  }

  sleep(execution: Execution, ms: number): Promise<void> {
    return this.clock.waitFor(execution, ms);
  }

  waitForEvent({ execution, event }: EventRequest): Promise<Result> {
    this.trace.prompted(execution, event);
    return this.perform(execution);
  }

  cleanUp({ execution }: CleanUpRequest, work: () => Promise<void>): Promise<void> {
    this.trace.cleanedUp.add(execution.order.join());
    return this.clock.nonCancellable(work);
  }

  openWorktree({ branch = 'worktree' }: WorktreeRequest): Promise<Result> {
    return Promise.resolve({ passed: true, output: { branch, cwd: '.', origin: '.' } });
  }

  commitWorktree(): Promise<Result> {
    return Promise.resolve({ passed: true, output: { commit: 'HEAD', summary: '(size)', diff: '(diff)' } });
  }

  mergeWorktree(): Promise<Result> {
    return Promise.resolve({ passed: true, output: '' });
  }

  enterSerial(_execution: Execution, wait: () => Promise<void>): Promise<void> {
    return wait();
  }

  read(request: ReadRequest): Promise<ReadResult> {
    return Promise.resolve(performRead(request));
  }

  cancellable<T>(work: () => Promise<T>): Cancellable<T> {
    return this.clock.cancellable(work);
  }

  observe(event: FlowEvent): void {
    this.trace.observe(event);
  }

  private async perform(execution: Execution<Step>, shape?: Shape): Promise<Result> {
    const step = execution.node;
    await this.clock.waitFor(execution);
    const key = this.mocks.keyFor(step);
    const mock = this.mocks.next(key);
    if (!mock) return { passed: true, output: this.placeholders.of(step, shape) };

    const { $output: output = '', $fail, $retry, $timeout } = mock;
    if ($retry !== undefined)
      throw new TestProblem(`mocks.${key}: \`$retry\` answers a checkpoint, and ${step.name} is none`);
    // With no limit, the event never comes, and only losing a race ends the wait.
    if ($timeout && step.kind === 'wait-for' && !step.timeoutMs) {
      await this.clock.waitFor(execution, Number.MAX_SAFE_INTEGER);
      throw new TestProblem(`mocks.${key}: ${step.name} has no \`timeout\`, so it would wait for ever`);
    }
    if ($timeout) await this.clock.waitFor(execution, 'timeoutMs' in step ? step.timeoutMs : 0);
    const error = $timeout ? 'timed out' : $fail;
    return { passed: error === undefined, output, error };
  }
}
