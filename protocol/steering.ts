import { z } from 'zod';
import { describeIssues } from './schemas';

// The signals by which a person steers a run.

export const STEERING_SIGNALS = ['tell', 'pause', 'unpause', 'attach', 'detach'] as const;
export const STEERING_RECEIPT_QUERY = 'tenuto:steered';

export const MAX_MESSAGE_CHARS = 100_000;
const MAX_NAME_CHARS = 200;
/** Control codes, a byte order mark, and the two characters that would pass for a large value's token. */
const NOT_TEXT = /[^\P{Cc}\n\t]|[\ufeff\ufdd0\ufdd1]/gu;

export type SteeringSignal = (typeof STEERING_SIGNALS)[number];

/** `steps` are the ids of the agents that took it. */
export type SteeringReceipt = { taken: true; steps: string[] } | { taken: false; reason: string };

/** What a person has told an agent. */
export interface PersonMessage {
  /** Counts up through the run. */
  number: number;
  text: string;
  by?: string;
}

const name = z.string().max(MAX_NAME_CHARS).nullish();
/** `id` is chosen by the sender, to ask for the receipt. */
const sender = { by: name, id: name };
/** It names a folder. */
const terminal = z.uuid();

const text = z
  .string()
  .max(MAX_MESSAGE_CHARS, `it may have at most ${MAX_MESSAGE_CHARS} characters`)
  .transform((given) => given.replace(/\r\n?/g, '\n').replace(NOT_TEXT, '').toWellFormed().trim())
  .refine((cleaned) => cleaned !== '', 'it is empty');

const requestSchema = z.discriminatedUnion('signal', [
  // A misspelt `step` must not send the message to another agent.
  z.strictObject({ signal: z.literal('tell'), text, step: name, all: z.boolean().nullish(), ...sender }),
  z.object({ signal: z.literal(['pause', 'unpause']), ...sender }),
  z.strictObject({ signal: z.literal('attach'), terminal, step: name, ...sender }),
  z.object({ signal: z.literal('detach'), terminal, ...sender }),
]);

export type SteeringRequest = z.infer<typeof requestSchema>;

export function isSteeringSignal(signal: string): signal is SteeringSignal {
  return (STEERING_SIGNALS as readonly string[]).includes(signal);
}

/** The request, or what is wrong with it. */
export function parseSteering(signal: SteeringSignal, payload: unknown): SteeringRequest | string {
  if (typeof (payload ?? {}) !== 'object' || Array.isArray(payload)) return 'it must be a JSON object';
  const { data, error } = requestSchema.safeParse({ ...(payload as object), signal });
  return data ?? describeIssues(error);
}
