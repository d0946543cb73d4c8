import { temporal } from '@temporalio/proto';
import { FACTS } from './facts';
import type { Schedules } from './schedules';
import { type Payloads, type Stamps, withoutStamp } from './stamps';

type Event = temporal.api.history.v1.IHistoryEvent;

const { EventType, WorkflowTaskFailedCause } = temporal.api.enums.v1;

const UNDER_WAY_MS = 60_000;
const STRANGER = "another user of this machine, or a program that went around the server's guard";

/** Takes out of a history what lacks the owner's stamp, in the same way each time that it is read. */
export class HistoryCheck {
  constructor(
    private readonly stamps: Stamps,
    private readonly schedules: Schedules,
    private readonly namespace: string,
    private readonly workflowId: string,
  ) {}

  /** Returns why the run must not go on, if a stranger has done more than to signal it. */
  async clean(events: Event[]): Promise<string | undefined> {
    let deed: string | undefined;
    for (const event of events.filter((one) => !this.predatesStamps(one))) {
      this.cleanSignal(event);
      const found =
        (await this.start(event)) ?? this.reset(event) ?? this.report(event) ?? this.outcome(event);
      deed ??= found;
    }
    return deed && `it was ${deed} by ${STRANGER}`;
  }

  /** What one workflow sent to another may have been under way when stamps began. */
  private predatesStamps(event: Event): boolean {
    const sender =
      event.workflowExecutionStartedEventAttributes?.parentWorkflowExecution ??
      event.workflowExecutionSignaledEventAttributes?.externalWorkflowExecution ??
      childIn(event);
    return this.stamps.predates(event.eventTime, sender ? UNDER_WAY_MS : 0);
  }

  /** No workflow listens for the new name. */
  private cleanSignal({ eventTime, workflowExecutionSignaledEventAttributes: signal }: Event): void {
    if (
      signal &&
      !this.stamps.isOnPayloads(signal.input, FACTS.signal(this.workflowId, signal.signalName), eventTime)
    )
      Object.assign(signal, { signalName: `refused:${signal.signalName}`, input: null });
  }

  private async start({
    eventTime,
    workflowExecutionStartedEventAttributes: start,
  }: Event): Promise<string | undefined> {
    if (
      !start ||
      this.stamps.isOnPayloads(start.input, FACTS.start(this.workflowId, start.workflowType), eventTime)
    )
      return undefined;
    if (await this.schedules.accountFor(this.namespace, start, eventTime)) return undefined;
    // So that `resume` cannot run it either.
    start.input = null;
    return 'started';
  }

  private reset({ eventTime, workflowTaskFailedEventAttributes: failed }: Event): string | undefined {
    if (failed?.cause !== WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_RESET_WORKFLOW) return undefined;
    const reason = failed.failure?.message;
    if (!this.stamps.isOnText(reason, FACTS.reset(this.workflowId), eventTime)) return 'reset';
    failed.failure = { ...failed.failure, message: withoutStamp(reason) };
    return undefined;
  }

  /** Anyone who reaches the server can take a task as a worker does, and say what came of it. */
  private report(event: Event): string | undefined {
    const completed = event.activityTaskCompletedEventAttributes;
    const ended = completed ?? event.activityTaskFailedEventAttributes;
    const report = ended ?? event.workflowTaskCompletedEventAttributes;
    if (!report) return undefined;
    const facts = FACTS.report(this.workflowId, report.scheduledEventId);
    if (
      completed
        ? this.stamps.isOnPayloads(completed.result, facts)
        : this.stamps.isOnText(report.identity, facts)
    )
      return undefined;
    if (ended) {
      const { scheduledEventId, startedEventId } = ended;
      const failure = { message: `its result came from ${STRANGER}` };
      event.eventType = EventType.EVENT_TYPE_ACTIVITY_TASK_FAILED;
      event.activityTaskCompletedEventAttributes = null;
      event.activityTaskFailedEventAttributes = { scheduledEventId, startedEventId, failure };
    }
    return 'worked on';
  }

  private outcome(event: Event): string | undefined {
    const outcome = outcomeIn(event);
    const facts = FACTS.outcome(childIn(event)?.workflowId ?? this.workflowId);
    if (!outcome?.payloads?.length || this.stamps.isOnPayloads(outcome, facts)) return undefined;
    outcome.payloads = [];
    return 'worked on';
  }
}

/** The child whose end this event tells of. */
function childIn(event: Event): temporal.api.common.v1.IWorkflowExecution | null | undefined {
  const ended =
    event.childWorkflowExecutionCompletedEventAttributes ??
    event.childWorkflowExecutionFailedEventAttributes ??
    event.childWorkflowExecutionCanceledEventAttributes;
  return ended?.workflowExecution;
}

function outcomeIn(event: Event): Payloads {
  const completed =
    event.workflowExecutionCompletedEventAttributes ?? event.childWorkflowExecutionCompletedEventAttributes;
  const failed =
    event.workflowExecutionFailedEventAttributes ?? event.childWorkflowExecutionFailedEventAttributes;
  const cancelled =
    event.workflowExecutionCanceledEventAttributes ?? event.childWorkflowExecutionCanceledEventAttributes;
  return completed?.result ?? failed?.failure?.applicationFailureInfo?.details ?? cancelled?.details;
}
