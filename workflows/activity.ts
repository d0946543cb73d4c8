import {
  ActivityCancellationType,
  ApplicationFailure,
  scheduleActivity,
  sleep,
  TemporalFailure,
} from '@temporalio/workflow';
import type { Activities } from '../activities';
import { FATAL_FAILURE } from '../protocol/step';
import { oneLine } from '../protocol/text';
import { countPayload } from './history-size';

/** The server ends a run whose workflow task is over 4 MB. */
const BYTES_PER_TASK = 1_500_000;
const COMMAND_OVERHEAD_BYTES = 2000;

/** How soon a lost worker's activity goes to another. */
const HEARTBEAT_TIMEOUT = '5s';

/** `summary` is the activity's label in the Temporal UI. */
export function activity<Name extends keyof Activities>(
  name: Name,
  input: Parameters<Activities[Name]>[0],
  summary: string,
): Promise<Awaited<ReturnType<Activities[Name]>>> {
  return withRoomFor(input, () =>
    scheduleActivity<Awaited<ReturnType<Activities[Name]>>>(name, [input], {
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
    }),
  );
}

/** The bytes of all commands so far, and of those that an answer shows to have reached the server. */
const bytes = { issued: 0, sent: 0 };

/** Small inputs add up, so a wide fan-out is started over several workflow tasks. */
export async function withRoomFor<T>(input: unknown, command: () => Promise<T>): Promise<T> {
  const needed = countPayload(input) * 3 + COMMAND_OVERHEAD_BYTES;
  while (bytes.issued - bytes.sent + needed > BYTES_PER_TASK) await answered(sleep(1));
  bytes.issued += needed;
  return answered(command());
}

async function answered<T>(command: Promise<T>): Promise<T> {
  const { issued } = bytes;
  const answer = await command;
  bytes.sent = Math.max(bytes.sent, issued);
  return answer;
}

/** What an activity's or a child's failure comes down to. */
export function causeOf(error: unknown): { error: string; fatal: boolean } {
  if (error instanceof ApplicationFailure)
    return { error: error.message, fatal: error.type === FATAL_FAILURE };
  if (error instanceof TemporalFailure && error.cause) return causeOf(error.cause);
  return { error: error instanceof Error ? error.message : String(error), fatal: false };
}
