import {
  ActivityCancellationType,
  ApplicationFailure,
  scheduleActivity,
  sleep,
  TemporalFailure,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../activities';
import { FATAL_FAILURE } from '../protocol/step';
import { oneLine } from '../protocol/text';

/** A larger payload goes to the blob store, and leaves only a reference. */
const INLINE_BYTES = 64 * 1024;
/** The server ends a run whose workflow task is over 4 MB. */
const BYTES_PER_TASK = 1_500_000;
const COMMAND_OVERHEAD_BYTES = 2000;

/** How soon a lost worker's activity goes to another. */
const HEARTBEAT_TIMEOUT = '5s';

/** `summary` is the activity's label in the Temporal UI. */
export async function activity<Name extends keyof Activities>(
  name: Name,
  input: Parameters<Activities[Name]>[0],
  summary: string,
): Promise<Awaited<ReturnType<Activities[Name]>>> {
  await roomFor(input);
  return await scheduleActivity<ReturnType<Activities[Name]>>(name, [input], {
    summary: oneLine(summary, 120),
    startToCloseTimeout: '365 days',
    heartbeatTimeout: HEARTBEAT_TIMEOUT,
    // An activity that wants a backoff states the delay itself. This one is for lost workers.
    retry: { initialInterval: '200ms', backoffCoefficient: 1 },
    // A turn is waited for, so that its request is broken off, or else counted.
    cancellationType:
      name === 'takeTurn'
        ? ActivityCancellationType.WAIT_CANCELLATION_COMPLETED
        : ActivityCancellationType.TRY_CANCEL,
  });
}

const task = { historyLength: 0, bytes: 0 };

/** Small inputs add up, so a wide fan-out is started over several workflow tasks. */
export async function roomFor(input: unknown): Promise<void> {
  const bytes = Math.min(INLINE_BYTES, JSON.stringify(input ?? null).length * 3) + COMMAND_OVERHEAD_BYTES;
  for (;;) {
    const { historyLength } = workflowInfo();
    if (task.historyLength !== historyLength) Object.assign(task, { historyLength, bytes: 0 });
    if (task.bytes + bytes <= BYTES_PER_TASK) break;
    await sleep(1);
  }
  task.bytes += bytes;
}

/** What an activity's or a child's failure comes down to. */
export function causeOf(error: unknown): { error: string; fatal: boolean } {
  if (error instanceof ApplicationFailure)
    return { error: error.message, fatal: error.type === FATAL_FAILURE };
  if (error instanceof TemporalFailure && error.cause) return causeOf(error.cause);
  return { error: error instanceof Error ? error.message : String(error), fatal: false };
}
