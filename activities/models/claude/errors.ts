import { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import { z } from 'zod';
import { cloudOf } from '../../../project/claude-service';
import { NetworkError } from '../../../project/network';
import type { Variables } from '../../../project/variables';
import { hiding, oneLine } from '../../../protocol/text';
import { ServiceError } from '../provider';
import type { ClaudeService } from './service';

const MESSAGE_CHARS = 1000;
/** Anything shorter is a placeholder, such as a local server takes, and may be an ordinary word. */
const SHORTEST_SECRET = 12;
const SECRETS =
  /^(ANTHROPIC_(FOUNDRY_)?(API_KEY|AUTH_TOKEN)|AWS_(BEARER_TOKEN_BEDROCK|SECRET_ACCESS_KEY|SESSION_TOKEN))$/;
/** Anthropic's and Bedrock's errors in mid-stream, and the status that each has otherwise. Any other counts as 500. */
const STREAM_ERRORS: Record<string, number> = {
  invalid_request_error: 400,
  validationException: 400,
  rate_limit_error: 429,
  throttlingException: 429,
};
const UNKNOWN_MODEL = /model identifier is invalid|on-demand throughput isn.t supported/i;

const said = z.object({ message: z.string() }).transform(({ message }) => message);
const nested = z.object({ error: said }).transform(({ error }) => error);
/** As Anthropic, Bedrock, AWS's front door and Vertex AI word an error. */
const messageSchema = z.union([
  nested,
  said,
  z.object({ Message: z.string() }).transform(({ Message }) => Message),
  z.tuple([nested]).transform(([message]) => message),
]);

export function isRefusedLogin(error: unknown): boolean {
  return error instanceof APIError && (error.status === 401 || error.status === 403);
}

/**
 * Explains a failure that comes of the way to the model. Any other is put as Anthropic's own service would put it.
 * `sent` has the headers of the request, since an error may repeat them.
 */
export function translate(
  error: unknown,
  { url, loginAdvice }: ClaudeService,
  { model, variables, sent }: { model: string; variables: Variables; sent: Headers },
): unknown {
  const { origin } = new URL(url);
  const network = error instanceof APIConnectionError && NetworkError.behind(error);
  if (network)
    return new ServiceError(
      network.isLasting ? 'fatal' : 'temporary',
      `no answer from ${origin}: ${network.message}`,
    );
  if (!(error instanceof APIError) || error instanceof APIConnectionError) return error;

  const { status: given, type, headers, details, error: body, message: whole } = error as APIError;
  const status = given ?? STREAM_ERRORS[type ?? ''] ?? 500;
  const message = oneLine(
    hiding(secretsOf(variables, sent))(messageSchema.safeParse(body).data ?? whole),
    MESSAGE_CHARS,
  );
  const cloud = cloudOf(variables);
  if (status === 401 || (cloud && status === 403))
    return new ServiceError('fatal', `${origin} refused the key (${message}). ${loginAdvice}`);
  if (cloud && (status === 404 || UNKNOWN_MODEL.test(message))) {
    const advice = 'Name one that you can use there, as in ANTHROPIC_DEFAULT_SONNET_MODEL';
    return new ServiceError('fatal', `${origin} does not know the model ${model} (${message}). ${advice}`);
  }
  return APIError.generate(status, { error: { type, message, details } }, message, headers ?? new Headers());
}

function secretsOf(variables: Variables, sent: Headers): string[] {
  const custom =
    variables.ANTHROPIC_CUSTOM_HEADERS?.split('\n').map((line) => line.replace(/^.*?:/, '')) ?? [];
  return [
    ...Object.entries(variables).flatMap(([name, value]) => (SECRETS.test(name) ? value : [])),
    ...['authorization', 'x-amz-security-token'].flatMap((name) => sent.get(name) ?? []),
    ...custom,
  ]
    .map((secret) => secret.trim().replace(/^(Bearer|Basic) /, ''))
    .filter(({ length }) => length >= SHORTEST_SECRET);
}
