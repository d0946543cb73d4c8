import { CancellationScope, defineSignal, isCancellation } from '@temporalio/workflow';
import { type Permission, SANDBOX_SIGNAL, type SandboxEvent, subjectOf } from '../../protocol/permissions';
import type { StepContext } from '../../protocol/step';
import { permissionQuestion, verdictIn } from '../../record/permissions';
import type { RunView } from '../../record/view';
import { activity, causeOf } from '../activity';
import { onSignal } from '../ordering';
import type { QuestionHandlers } from './question-handlers';

interface Request {
  /** Those that want it. With the last of them, the question is withdrawn. */
  steps: Set<string>;
  scope: CancellationScope;
  isAnswered: boolean;
}

/** Asks a person for what the sandboxes of the run's steps want, and sends the answers back. */
export class Permissions {
  /** The steps that are at work, by their ids. */
  private readonly contexts = new Map<string, StepContext>();
  private readonly requests = new Map<string, Request>();

  constructor(
    private readonly view: RunView,
    private readonly questions: QuestionHandlers,
  ) {
    onSignal(defineSignal<[string, SandboxEvent]>(SANDBOX_SIGNAL), (step, event) => {
      if (event.type === 'blocked') view.update(step, { message: event.message });
      else if (event.type === 'request') this.request(step, event.permission);
      else this.withdraw(step, subjectOf(event.permission));
    });
  }

  stepBegan(step: string, context: StepContext): void {
    this.contexts.set(step, context);
  }

  stepEnded(step: string): void {
    this.contexts.delete(step);
    for (const subject of this.requests.keys()) this.withdraw(step, subject);
  }

  private request(step: string, permission: Permission): void {
    const context = this.contexts.get(step);
    const subject = subjectOf(permission);
    const earlier = this.requests.get(subject);
    if (!context || earlier?.isAnswered) return;
    const request = earlier ?? { steps: new Set(), scope: new CancellationScope(), isAnswered: false };
    this.requests.set(subject, request);
    request.steps.add(step);
    // A connection gives up after a while, so only a step with no sandbox stands still.
    if (permission.kind === 'sandbox') this.view.update(step, { status: 'waiting' });
    if (earlier) return;
    request.scope
      .run(() => this.ask(request, context, permission))
      .catch((error: unknown) => {
        if (!isCancellation(error)) this.view.update(step, { message: causeOf(error).error });
      });
  }

  private async ask(request: Request, context: StepContext, permission: Permission): Promise<void> {
    const asker = this.view.steps.get(context.step ?? '')?.record.name ?? 'The run';
    const verdict = verdictIn(await this.questions.ask(permissionQuestion(permission, asker)));
    request.isAnswered = true;
    for (const step of request.steps) this.goOn(step, subjectOf(permission));
    await activity('recordVerdict', { context, permission, verdict }, `${subjectOf(permission)}: ${verdict}`);
  }

  private withdraw(step: string, subject: string): void {
    const request = this.requests.get(subject);
    if (!request?.steps.delete(step) || request.isAnswered) return;
    this.goOn(step, subject);
    if (request.steps.size > 0) return;
    request.scope.cancel();
    this.requests.delete(subject);
  }

  private goOn(step: string, subject: string): void {
    if (subject === 'sandbox' && this.view.steps.get(step)?.record.status === 'waiting')
      this.view.update(step, { status: 'running' });
  }
}
