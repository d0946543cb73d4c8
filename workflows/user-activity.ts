import { ActivityCancellationType, CancellationScope, scheduleActivity } from '@temporalio/workflow';
import type { UserActivityInput } from '../protocol/user-activities';
import { activity } from './activity';
import { inline } from './inline';

/**
 * Calls an activity of the user's own worker. It is a workflow of its own, because a run that rolls over or is recovered
 * drops its activities, and this one must not be called twice.
 */
export async function runUserActivity(input: UserActivityInput): Promise<unknown> {
  const { activity: type, queue, args, timeoutMs, heartbeatMs, retries, caller } = input;
  const scope = new CancellationScope();
  return scope.run(() => {
    activity('awaitEnd', caller, `watch ${caller.run}`).then(
      () => scope.cancel(),
      () => undefined,
    );
    return scheduleActivity(type, args.map(inline), {
      taskQueue: queue,
      scheduleToStartTimeout: timeoutMs,
      startToCloseTimeout: timeoutMs,
      heartbeatTimeout: heartbeatMs,
      retry: { maximumAttempts: retries + 1 },
      // One that sends no heartbeats would never hear of it.
      cancellationType: ActivityCancellationType.TRY_CANCEL,
    });
  });
}
