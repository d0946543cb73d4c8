import { APIConnectionError, APIError } from 'openai';
import { NetworkError } from '../../project/network';
import type { Endpoint } from '../../project/settings/types';
import { oneLine } from '../../protocol/text';
import { classifyStatus, retryAfterMs, ServiceError } from './provider';

/** Only OpenAI itself gives this cause a code. */
const TOO_LONG = /context[ _](length|size|window)|maximum (model|prompt) length|(prompt|input) is too long/i;
const MESSAGE_CHARS = 1000;

/** Sorts a failure of the service or the network. `hide` takes the key out of what the service said. */
export function explain(
  error: unknown,
  { url, keyVariable }: Endpoint,
  model: string,
  hide: (text: string) => string,
): ServiceError {
  if (error instanceof ServiceError) return error;
  const { origin } = new URL(url);
  const said = oneLine(hide(rootOf(error)), MESSAGE_CHARS);
  if (error instanceof APIConnectionError)
    return new ServiceError(
      NetworkError.behind(error)?.isLasting ? 'fatal' : 'temporary',
      `no answer from ${origin}: ${said}`,
    );
  if (!(error instanceof APIError)) return new ServiceError('temporary', `the reply broke off: ${said}`);

  const { status, headers, code } = error as APIError;
  if (status === 401) {
    const advice = keyVariable ? `Check ${keyVariable}` : 'Give the endpoint a keyVariable';
    return new ServiceError('fatal', `${origin} refused the key (${said}). ${advice}`);
  }
  if (status === 404)
    return new ServiceError(
      'fatal',
      `${origin} does not know the model ${model}, or the URL is wrong (${said})`,
    );
  // It comes as a rate limit, but no waiting ends it.
  if (code === 'insufficient_quota') return new ServiceError('fatal', `${origin}: ${said}`);
  // So does a single request that is over the whole allowance for a minute.
  if (status === 429 && /request too large/i.test(said)) return new ServiceError('too-long', said);
  // An error in mid-stream has no status.
  const trouble = status
    ? classifyStatus(status)
    : /rate_limit|^429$/.test(`${code}`)
      ? 'limited'
      : 'temporary';
  const isTooLong = trouble !== 'limited' && TOO_LONG.test(`${code} ${said}`);
  return new ServiceError(isTooLong ? 'too-long' : trouble, `${model}: ${said}`, retryAfterMs(headers));
}

function rootOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return (error.cause instanceof Error && rootOf(error.cause)) || error.message;
}
