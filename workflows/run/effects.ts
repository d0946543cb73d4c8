import { CancellationScope, isCancellation, sleep, workflowInfo } from '@temporalio/workflow';
import type { Checkout } from '../../dsl/compiled-flow';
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
import { previewed } from '../../interpreter/large-values';
import type { ReadRequest, ReadResult } from '../../interpreter/reads';
import type { StepCall } from '../../interpreter/steps/activity';
import type { RunSetting } from '../../protocol/schemas';
import type { StepContext } from '../../protocol/step';
import { bindingOf, openingOf, withConversation } from '../../record/continuation';
import { type Events, eventTimerOf } from '../../record/events';
import { judgementOf, judgePrompt, judgeShape } from '../../record/judge';
import { questionSpecOf } from '../../record/questions';
import type { Steering } from '../../record/steering';
import type { RunView } from '../../record/view';
import { activity, causeOf } from '../activity';
import { isIdle, until } from '../ordering';
import type { Agents, Assignment } from './agents';
import type { Permissions } from './permissions';
import type { QuestionHandlers } from './question-handlers';
import { after, type StepClock, withStepTimeout } from './timeout';

/** The server allows 2,000 pending activities or children. */
const MAX_STEPS_AT_ONCE = 1000;
const DRAIN_MS = 2000;

/** The interpreter's effects, made of activities, children, timers and signals. */
export class DurableEffects implements Effects {
  private working = 0;
  /** How many steps' processes are being ended. */
  private ending = 0;
  /** Those that this Temporal run has seen on the disk, by branch. */
  private readonly worktrees = new Map<string, Promise<Checkout>>();

  constructor(
    private readonly setting: RunSetting,
    private readonly view: RunView,
    private readonly questions: QuestionHandlers,
    private readonly agents: Agents,
    private readonly permissions: Permissions,
    private readonly steering: Steering,
    private readonly events: Events,
  ) {}

  async agent({
    execution,
    step,
    agent,
    instructions,
    prompt,
    slashCommand,
    retryOf,
    continues,
  }: AgentRequest): Promise<Result> {
    const { name, model, effort, env = [], output, verdict, mayBeEmpty, budgetUsd, timeoutMs } = step;
    const { runner = this.setting.runner, base, readOnly } = agent;
    const persona = {
      runner,
      base,
      instructions,
      readOnly,
      model,
      effort,
      env,
      slashCommand,
      tools: step.tools ?? agent.tools,
      disallowedTools: agent.disallowedTools,
      skills: agent.skills,
      limits: agent.limits,
    };
    const expectation = { output, verdict, mayBeEmpty };
    let binding = '';
    const outcome = await this.work(execution, timeoutMs, (context) => {
      binding = bindingOf(persona, context.cwd);
      return this.agents.run({
        step: { id: execution.id, name },
        context,
        persona,
        ...openingOf(prompt, continues, binding),
        expectation,
        budgetUsd,
        retryOf,
      });
    });
    return withConversation(outcome, this.agents.memoryOf(execution.id), binding);
  }

  command({ execution, command, values, stdin, cwd }: CommandRequest): Promise<Result> {
    const { name, script, env, timeoutMs, sandbox } = execution.node;
    // A job enforces its own deadline, so it holds even with no worker.
    return this.work(execution, undefined, (context) =>
      activity(
        'runCommand',
        { context: { ...context, part: 0 }, script, values, stdin, cwd, env, timeoutMs, sandbox },
        `${name}: ${previewed(this.view.hidingSecrets(command))}`,
      ),
    );
  }

  activity({ execution, activity: name, input, part }: ActivityRequest): Promise<Result> {
    return this.work(execution, undefined, (step) => {
      const context = part === undefined ? step : { ...step, part };
      return activity(name as StepCall['activity'], { context, ...input }, execution.node.name);
    });
  }

  openWorktree({ execution, ...given }: WorktreeRequest): Promise<Result> {
    const key = `${workflowInfo().firstExecutionRunId} ${execution.id}`;
    return this.work(execution, undefined, async (context) => {
      const checkout = await activity('openWorktree', { context, ...given, key }, 'make a worktree');
      this.worktrees.set(checkout.branch, Promise.resolve(checkout));
      return { passed: true, output: { ...checkout } };
    });
  }

  commitWorktree({ execution, diffChars }: CommitRequest): Promise<Result> {
    return this.work(execution, undefined, async (context) => {
      const work = await activity('commitWorktree', { context, diffChars }, 'commit the worktree');
      return { passed: true, output: work && { ...work } };
    });
  }

  mergeWorktree(execution: Execution, rivals?: string[]): Promise<Result> {
    return this.work(execution, undefined, async (context) => {
      await (rivals
        ? activity('mergeWinner', { context, rivals }, 'merge the best branch')
        : activity('mergeWorktree', context, 'merge the worktree'));
      return { passed: true, output: '' };
    });
  }

  enterSerial(_execution: Execution, wait: () => Promise<void>): Promise<void> {
    return wait();
  }

  ask(question: QuestionRequest): Promise<Answer> {
    return this.questions.ask(questionSpecOf(question));
  }

  async decide(request: DecisionRequest): Promise<Decision> {
    const { id } = request.execution;
    let costUsd = 0;
    const result = await this.work(request.execution, undefined, async (context) => {
      const assignment: Assignment = {
        step: { id, name: 'decide' },
        context,
        persona: {
          runner: this.setting.runner,
          base: 'judge',
          instructions: '',
          readOnly: true,
          tools: [],
          env: [],
        },
        prompt: judgePrompt(request),
        expectation: { output: judgeShape(request) },
      };
      const judged = await this.view.whileDeciding(id, context.spool, () => this.agents.run(assignment));
      costUsd = judged.usage.costUsd;
      return judged;
    });
    return judgementOf(request, result, costUsd, this.view);
  }

  available(runner = this.setting.runner): Promise<boolean> {
    return activity('isAvailable', { context: this.contextOf(''), runner }, `available ${runner}`);
  }

  async notify({ id }: Execution, message: string): Promise<void> {
    const shown = this.view.hidingSecrets(message);
    this.view.update(id, { message: shown });
    await activity('notify', { context: this.contextOf(id), message: shown }, '@notify');
  }

  sleep({ id }: Execution, ms: number): Promise<void> {
    return sleep(this.timeLeft(id, ms), { summary: '@wait' });
  }

  waitForEvent(request: EventRequest): Promise<Result> {
    const {
      execution: { id },
      timeoutMs,
    } = request;
    const startTimer = (timeOut: () => void): (() => void) | undefined =>
      timeoutMs ? after(this.timeLeft(id, timeoutMs), eventTimerOf(id), timeOut) : undefined;
    return this.events.waitFor(request, startTimer, CancellationScope.current().cancelRequested);
  }

  /** A scope that cannot be cancelled still hears of a request, which would withdraw its questions. One inside it does not. */
  cleanUp(_request: CleanUpRequest, work: () => Promise<void>): Promise<void> {
    return CancellationScope.nonCancellable(() => CancellationScope.cancellable(work));
  }

  /** Several steps may be waiting for the same read, so none of them cancels it. */
  read(request: ReadRequest): Promise<ReadResult> {
    return CancellationScope.nonCancellable(() =>
      activity('readValue', request, 'read a large value').catch((error: unknown) => ({
        error: causeOf(error).error,
        fatal: true,
      })),
    );
  }

  fingerprint({ id, checkout }: Execution, cwd: string | undefined): Promise<string | null> {
    const context = { ...this.contextOf(id), ...(checkout && { cwd: checkout.cwd }) };
    return activity('fingerprintFiles', { context, cwd }, 'look at the files').catch((error: unknown) => {
      if (isCancellation(error)) throw error;
      return null;
    });
  }

  cancellable<T>(work: () => Promise<T>): Cancellable<T> {
    const scope = new CancellationScope();
    return { result: scope.run(work), cancel: () => scope.cancel() };
  }

  hidingSecrets<T>(data: T): T {
    return this.view.hidingSecrets(data);
  }

  observe(event: FlowEvent): void {
    this.view.observe(event);
    if (event.type !== 'step-ended') return;
    this.questions.questions.withdrawFor(event.execution.id);
    this.agents.stepEnded(event.execution.id);
  }

  /** Gives short steps a moment to finish. Longer ones are picked up by the next run, through their spools. */
  async drain(): Promise<void> {
    if (this.working > 0) {
      await CancellationScope.withTimeout(DRAIN_MS, () => until(() => this.working === 0)).catch(
        (error: unknown) => {
          if (CancellationScope.current().consideredCancelled) throw error;
        },
      );
    }
    await this.agents.handBackAll();
    await until(() => this.ending === 0 && isIdle() && !this.events.canHandOver());
  }

  /** Does a step's work. Cancelling it only detaches from its jobs, so they are ended here. */
  private async work(
    { id, checkout }: Execution,
    timeoutMs: number | undefined,
    start: (context: StepContext) => Promise<Result>,
  ): Promise<Result> {
    while (this.working >= MAX_STEPS_AT_ONCE)
      await until(() => this.working < MAX_STEPS_AT_ONCE && this.agents.mayStart(id));
    const context = this.contextOf(id);
    this.working++;
    this.permissions.stepBegan(id, context);
    try {
      if (checkout) await this.enter(checkout, context);
      return await (timeoutMs
        ? withStepTimeout(this.clockOf(id, timeoutMs), () => start(context))
        : start(context));
    } catch (error) {
      if (!isCancellation(error)) return { passed: false, output: '', ...causeOf(error) };
      this.ending++;
      await CancellationScope.nonCancellable(() =>
        activity('endJobs', context.spool, 'end its processes'),
      ).finally(() => this.ending--);
      if (!timeoutMs || CancellationScope.current().consideredCancelled) throw error;
      return { passed: false, output: '', error: `timed out after ${timeoutMs / 1000} s` };
    } finally {
      this.working--;
      this.permissions.stepEnded(id);
    }
  }

  /** A resumed run may come back to a worktree that has since been removed. */
  private async enter(checkout: Checkout, context: StepContext): Promise<void> {
    const { branch, from, setup, origin } = checkout;
    const request = { context: { ...context, cwd: origin }, branch, from, setup, key: '' };
    for (;;) {
      const found = this.worktrees.get(branch) ?? activity('openWorktree', request, 'find the worktree');
      this.worktrees.set(branch, found);
      try {
        return void Object.assign(context, { cwd: (await found).cwd, checkout });
      } catch (error) {
        // The step that was looking for it has been cancelled, so another takes over.
        if (isCancellation(error) && this.worktrees.get(branch) === found) this.worktrees.delete(branch);
        if (!isCancellation(error) || CancellationScope.current().consideredCancelled) throw error;
      }
    }
  }

  private clockOf(id: string, timeoutMs: number): StepClock {
    const heldMs = (): number => this.steering.heldMs(id);
    return {
      heldMs,
      leftMs: () => this.timeLeft(id, timeoutMs + heldMs()),
      isHeld: () => this.steering.isHeld(id),
    };
  }

  /** Counted from the step's start, which may have been before the run continued as new. */
  private timeLeft(id: string, ms: number): number {
    const startedAt = this.view.steps.get(id)?.record.startedAt;
    return Math.max(1, startedAt ? Date.parse(startedAt) + ms - Date.now() : ms);
  }

  private contextOf(id: string): StepContext {
    const { project, cwd, environment, earlierSpools } = this.setting;
    const secrets = [...this.view.secrets];
    return {
      run: workflowInfo().workflowId,
      flow: workflowInfo().workflowType,
      project,
      cwd,
      environment,
      secrets,
      step: id,
      spool: this.view.spoolOf(id),
      scratch: earlierSpools?.[0],
    };
  }
}
