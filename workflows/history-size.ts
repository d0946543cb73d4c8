// The SDK's own figures change once for each activation, so nothing that replays may go by them. These are estimates.

/** A larger payload goes to the blob store, and leaves only a reference. */
const INLINE_BYTES = 64 * 1024;
/** Its command, its result, and its share of a workflow task. */
const EVENTS_PER_INPUT = 5;
const EVENT_OVERHEAD_BYTES = 200;

/** Where the server would suggest continuing as new. */
export const SUGGESTED_SIZE = { events: 4000, bytes: 4_000_000 };

const size = { events: 0, bytes: 0 };

/** Returns what the payload takes in history, if it is all ASCII. */
export function countPayload(payload: unknown): number {
  const bytes = Math.min(INLINE_BYTES, lengthOf(payload));
  size.bytes += bytes;
  return bytes;
}

export function countInput(payload: unknown): void {
  countPayload(payload);
  size.events += EVENTS_PER_INPUT;
  size.bytes += EVENTS_PER_INPUT * EVENT_OVERHEAD_BYTES;
}

export function isHistoryOver(limit: typeof size): boolean {
  return size.events > limit.events || size.bytes > limit.bytes;
}

function lengthOf(payload: unknown): number {
  try {
    return JSON.stringify(payload ?? null).length;
  } catch {
    // Anyone may send a signal that is nested too deep to write out.
    return INLINE_BYTES;
  }
}
