import type { temporal } from '@temporalio/proto';
import { FACTS, type Task } from './facts';
import type { Stamps } from './stamps';

/** Stamps what a workflow asks for, so that it is known as the owner's when it comes back as a task or an event. */
export function stampCommand(stamps: Stamps, command: temporal.api.command.v1.ICommand, task: Task): void {
  const {
    scheduleActivityTaskCommandAttributes: activity,
    startChildWorkflowExecutionCommandAttributes: child,
    continueAsNewWorkflowExecutionCommandAttributes: next,
    signalExternalWorkflowExecutionCommandAttributes: signal,
    completeWorkflowExecutionCommandAttributes: completion,
    failWorkflowExecutionCommandAttributes: failure,
    cancelWorkflowExecutionCommandAttributes: cancellation,
  } = command;
  if (activity)
    activity.input = stamps.onPayloads(
      activity.input,
      FACTS.activity(task.runId, activity.activityId, activity.activityType),
    );
  if (child) child.input = stamps.onPayloads(child.input, FACTS.start(child.workflowId, child.workflowType));
  if (next) next.input = stamps.onPayloads(next.input, FACTS.start(task.workflowId, next.workflowType));
  if (signal)
    signal.input = stamps.onPayloads(
      signal.input,
      FACTS.signal(signal.execution?.workflowId, signal.signalName),
    );
  const outcome =
    completion?.result ?? failure?.failure?.applicationFailureInfo?.details ?? cancellation?.details;
  if (outcome?.payloads?.length)
    Object.assign(outcome, stamps.onPayloads(outcome, FACTS.outcome(task.workflowId)));
}
