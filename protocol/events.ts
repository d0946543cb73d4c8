import { z } from 'zod';
import type { Value } from '../dsl/compiled-flow';
import { describeIssues, optional } from './schemas';
import { HIDDEN, LARGE_TOKEN } from './text';

export const EVENT_SIGNAL = 'event';
export const EVENT_RECEIPT_QUERY = 'tenuto:event-receipt';

/** Deeper data would overflow the stack of whatever walks it. */
const MAX_DEPTH = 100;
/** What opens the token of a large value, also as JSON in a text would spell it. */
const TOKEN_START = /\ufdd0|(?<=\\)ufdd0/gi;
const SEALED = /<<sealed:[\w-]+\.[\w-]+\.[\w-]+>>/g;

const eventSchema = z.object({
  name: z.string().min(1).max(100),
  data: z
    .custom<Value>((data) => !isDeeperThan(MAX_DEPTH, data), `is nested more than ${MAX_DEPTH} levels deep`)
    .optional(),
  /** In place of `data`, from Tenuto's own client: the token of data that it has put in the blob store. */
  stored: optional(
    z
      .string()
      .regex(new RegExp(`^${LARGE_TOKEN}$`))
      .refine(isReadable),
  ),
  by: optional(z.string().max(200)),
  /** Chosen by the sender. An event with the id of an earlier one is not kept again. */
  id: optional(z.string().max(200)),
});

export type EventSignal = z.infer<typeof eventSchema>;

export type EventReceipt = { taken: true } | { taken: false; reason: string };

/** An event that no step has taken yet. */
export interface KeptEvent {
  name: string;
  data: Value;
  by?: string;
}

export interface CarriedEvents {
  /** Oldest first. */
  kept: KeptEvent[];
  receipts: [id: string, EventReceipt][];
}

/** Gives the reason instead if the signal is malformed. */
export function parseEvent(payload: unknown): EventSignal | string {
  const { data, error } = eventSchema.safeParse(payload);
  return error ? describeIssues(error) : data;
}

/** Data from outside, with nothing left in it that an activity would take for a large value or a secret. */
export function withoutTokens(data: Value): Value {
  const text = JSON.stringify(data)
    .replace(TOKEN_START, (start) => (start.length === 1 ? '\ufffd' : 'ufffd'))
    .replace(SEALED, HIDDEN);
  return JSON.parse(text) as Value;
}

function isDeeperThan(levels: number, data: unknown): boolean {
  if (typeof data !== 'object' || data === null) return false;
  return levels === 0 || Object.values(data).some((part) => isDeeperThan(levels - 1, part));
}

/** A token's preview is percent-encoded. */
function isReadable(token: string): boolean {
  try {
    return decodeURIComponent(token) !== '';
  } catch {
    return false;
  }
}
