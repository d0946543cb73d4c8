import { APIConnectionError, APIError } from 'openai';
import { z } from 'zod';
import { NetworkError } from '../../../project/network';
import type { Endpoint } from '../../../project/settings/types';
import { oneLine } from '../../../protocol/text';
import { classifyStatus, type FailureKind, retryAfterMs, ServiceError } from '../provider';
import { saysTooLong } from '../too-long';

const MESSAGE_CHARS = 1000;

// Few services give a cause a code, and local servers answer 500 to much that no retry mends. So their words count.

/** Another service began the conversation. Compaction starts a new one, in which this service signs each call. */
const LACKS_REASONING = /missing a .?thought_signature|reasoning_content.* (must be passed back|is missing)/i;
const MALFORMED_CALL =
  /tool_use_failed|error parsing tool call|tool call parsing failed|failed to parse (input at pos|tool call)/i;
const NEVER_ACCEPTED = /input is not supported|requires --jinja|roles must alternate/i;
/** For an error in mid-stream, which has no status. */
const STATUS_BY_CODE: [RegExp, number][] = [
  [/rate_limit/, 429],
  [/^invalid_|_policy|^(empty_|unsupported_)?image_/, 400],
];

const retryInfo = z.object({ retryDelay: z.string().regex(/^[\d.]+s$/) });
const particulars = z.object({
  /** Gemini's. */
  details: z.array(z.unknown()).catch([]),
  /** OpenRouter's, with the words of the service behind it. */
  metadata: z.object({ raw: z.string() }).catch({ raw: '' }),
});

/** The model wrote a tool call that the server could not read. */
export class MalformedCall extends ServiceError {
  constructor(message: string) {
    super('invalid', message);
  }
}

/** The SDK reads only `{error}`. Gemini puts that in an array, and vLLM and Mistral send what it would hold. */
export function errorBody(body: unknown): { error: unknown } {
  const first: unknown = Array.isArray(body) ? body[0] : body;
  const isWrapped = typeof first === 'object' && first && 'error' in first && !('message' in first);
  return { error: isWrapped ? first.error : first };
}

/** Sorts a failure of the service or the network. `hide` takes the key out of what the service said. */
export function explain(
  error: unknown,
  { url, keyVariable }: Endpoint,
  model: string,
  hide: (text: string) => string,
): ServiceError {
  if (error instanceof ServiceError) return error;
  const { origin } = new URL(url);
  const more = particulars.safeParse(error instanceof APIError && error.error).data;
  const said = oneLine(hide(`${rootOf(error)} ${more?.metadata.raw ?? ''}`), MESSAGE_CHARS);
  if (error instanceof APIConnectionError)
    return new ServiceError(
      NetworkError.behind(error)?.isLasting ? 'fatal' : 'temporary',
      `no answer from ${origin}: ${said}`,
    );
  if (!(error instanceof APIError)) return new ServiceError('temporary', `the reply broke off: ${said}`);

  const { headers, code } = error as APIError;
  const status = statusOf(error as APIError);
  // It quotes the model, so nothing else may be read into it.
  if (MALFORMED_CALL.test(`${code} ${said}`)) return new MalformedCall(said);
  // Gemini answers a wrong key with 400.
  if (status === 401 || /API key not valid/.test(said)) {
    const advice = keyVariable ? `Check ${keyVariable}` : 'Give the endpoint a keyVariable';
    return new ServiceError('fatal', `${origin} refused the key (${said}). ${advice}`);
  }
  // LM Studio answers a wrong URL with 200.
  if ((status === 404 && !/item with id/i.test(said)) || /unexpected endpoint/i.test(said))
    return new ServiceError(
      'fatal',
      `${origin} does not know the model ${model}, or the URL is wrong (${said})`,
    );
  // It comes as a rate limit, but no waiting ends it.
  if (code === 'insufficient_quota') return new ServiceError('fatal', `${origin}: ${said}`);
  const wait = retryAfterMs(headers) ?? retryDelayMs(more?.details);
  return new ServiceError(kindOf(status, `${code} ${said}`), `${model}: ${said}`, wait);
}

function statusOf({ status, code }: APIError): number {
  if (status && status >= 400) return status;
  if (/^[45]\d\d$/.test(`${code}`)) return Number(code);
  return STATUS_BY_CODE.find(([pattern]) => pattern.test(`${code}`))?.[1] ?? 500;
}

function kindOf(status: number, words: string): FailureKind {
  // No waiting helps a single request that is over the whole allowance for a minute.
  if (status === 429) return /request too large/i.test(words) ? 'too-long' : 'limited';
  if (saysTooLong(words) || LACKS_REASONING.test(words)) return 'too-long';
  return status === 404 || NEVER_ACCEPTED.test(words) ? 'invalid' : classifyStatus(status);
}

function retryDelayMs(details: unknown[] = []): number | undefined {
  const delay = details.map((detail) => retryInfo.safeParse(detail).data?.retryDelay).find(Boolean);
  return parseFloat(delay ?? '') * 1000 || undefined;
}

function rootOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return (error.cause instanceof Error && rootOf(error.cause)) || error.message;
}
