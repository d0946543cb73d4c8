import type Anthropic from '@anthropic-ai/sdk';
import type { Variables } from '../../project/variables';
import type { AgentSpec } from '../../protocol/step';
import type { Setup } from './conversation';
import type { Meter } from './meter';

/** A model service. Conversations are kept in the Messages API's shape, and other services translate. */
export interface Provider {
  /** The longest reply that it is ever asked for, in tokens. */
  maxTokens: number;
  /** Throws a `ServiceError` for anything that the service or the network did. */
  complete(request: Completion): Promise<Reply>;
}

export interface Completion extends Setup, Pick<AgentSpec, 'effort' | 'schema'> {
  model: string;
  messages: Anthropic.MessageParam[];
  /** The longest reply that the budget allows. */
  maxTokens: number;
  /** It is told every part of the reply, and every count of tokens. */
  meter: Meter;
  onText: (text: string) => void;
  /** Called for each part of the reply, text or not, but not for what only keeps the connection open. */
  onProgress: () => void;
  /** The caller breaks the request off after this long without progress. No limit of the SDK's may be shorter. */
  stallMs: number;
  signal: AbortSignal;
}

export interface Reply {
  content: Anthropic.ContentBlockParam[];
  stopReason: Anthropic.StopReason;
  /** Why the model declined, if it did and the service says. */
  refusal?: Partial<Record<'category' | 'explanation', string | null>>;
  /** Why it cannot be used, in words for the model. It has no content then. */
  fault?: string;
  /** For the step's log. */
  warning?: string;
}

export type Ending = Pick<Reply, 'stopReason' | 'refusal' | 'fault'>;

export type FailureKind =
  /** Worth another try soon. */
  | 'temporary'
  /** A rate limit or a quota: every call to the model should wait. */
  | 'limited'
  /** The conversation no longer fits. */
  | 'too-long'
  /** This request will never be accepted. */
  | 'invalid'
  /** No request will be accepted, as with a wrong key. */
  | 'fatal';

export class ServiceError extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly retryAfterMs?: number,
    /** The blocks that are at fault, such as `messages.2.content.0.content.1`. */
    readonly paths?: string[],
  ) {
    super(message);
  }
}

/** The HTTP library would refuse a malformed key too, in a message that quotes it. */
export function keyIn(variables: Variables, name: string): string {
  const key = variables[name]?.trim() ?? '';
  if (/^[\x21-\x7e]+$/.test(key)) return key;
  throw new ServiceError('fatal', `${name} has a space or another character that no key has`);
}

export function classifyStatus(status: number): FailureKind {
  if (status === 429) return 'limited';
  if (status === 413) return 'too-long';
  if ([401, 402, 403, 404].includes(status)) return 'fatal';
  return status === 408 || status === 409 || status >= 500 ? 'temporary' : 'invalid';
}

/** `Retry-After` is a number of seconds or a date. */
export function retryAfterMs(headers: Headers | undefined): number | undefined {
  const stated = headers?.get('retry-after');
  if (!stated) return undefined;
  const ms = Number.isNaN(Number(stated)) ? Date.parse(stated) - Date.now() : Number(stated) * 1000;
  return ms > 0 ? ms : undefined;
}

export function describeRefusal(model: string, { category, explanation }: Reply['refusal'] = {}): string {
  return `${model} declined to do this${category ? ` (${category})` : ''}${explanation ? `: ${explanation}` : ''}`;
}
