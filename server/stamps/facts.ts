import type { temporal } from '@temporalio/proto';
import type { Facts } from './stamps';

type Id = string | null | undefined;
type Named = { name?: Id } | null | undefined;
type EventId = temporal.api.history.v1.IHistoryEvent['eventId'] | number;

/** What each kind of stamp is bound to. Both the request and the event that it leads to have all of it. */
export const FACTS = {
  start: (workflow: Id, type: Named) => ['start', workflow, type?.name],
  signal: (workflow: Id, name: Id) => ['signal', workflow, name],
  reset: (workflow: Id) => ['reset', workflow],
  outcome: (workflow: Id) => ['outcome', workflow],
  query: () => ['query'],
  activity: (run: Id, id: Id, type: Named) => ['activity', run, id, type?.name],
  /** What a worker says about the task that this event scheduled. */
  report: (workflow: Id, scheduled: EventId) => ['report', workflow, String(scheduled)],
} satisfies Record<string, (...args: never[]) => Facts>;

export interface Task {
  workflowId: string;
  runId: string;
  scheduledEventId: number;
}

/** A task's token is the server's `token.v1.Task`, which begins with three texts and a number. The SDK lacks that type. */
export function taskIn(token: Uint8Array): Task {
  let offset = 0;
  const varint = (): number => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = token[offset++] ?? 0;
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  };
  const text = (): string => {
    varint();
    const length = varint();
    return Buffer.from(token.subarray(offset, (offset += length))).toString();
  };
  const [, workflowId, runId, , scheduledEventId] = [text(), text(), text(), varint(), varint()];
  return { workflowId, runId, scheduledEventId };
}
