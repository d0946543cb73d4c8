import {
  type Logger,
  LogLevel,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  type WebClientOptions,
} from '@slack/web-api';
import { unanswered } from '../../../activities/notify/post';
import { DeliveryError } from '../../../activities/notify/service';
import { fetchFor } from '../../../project/network';
import type { Connection } from './bot';

const TIMEOUT_MS = 15_000;
const PASSING_ERRORS = [
  'ratelimited',
  'rate_limited',
  'internal_error',
  'fatal_error',
  'service_unavailable',
  'request_timeout',
];

/** The libraries would log what people wrote, and the socket's address, which holds a ticket. */
export function silentLogger(): Logger {
  const ignore = (): void => undefined;
  const levels = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  return { ...levels, setLevel: ignore, setName: ignore, getLevel: () => LogLevel.ERROR };
}

/** Each call is one attempt. The caller decides when to try again. */
export function clientOptions({ api, network }: Connection): WebClientOptions {
  return {
    slackApiUrl: api,
    fetch: fetchFor(network),
    timeout: TIMEOUT_MS,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logger: silentLogger(),
  };
}

export function explain(error: unknown): never {
  if (error instanceof WebAPIRequestError) throw unanswered(error.original);
  if (error instanceof WebAPIRateLimitedError)
    throw new DeliveryError('HTTP 429', { passing: true, waitMs: error.retryAfter * 1000 });
  if (error instanceof WebAPIHTTPError)
    throw new DeliveryError(`HTTP ${error.statusCode}`, {
      passing: error.statusCode === 408 || error.statusCode >= 500,
    });
  if (error instanceof WebAPIPlatformError) {
    // The library gives a page that is not JSON, such as a hotel's login, as the error's name.
    const { error: name } = error.data;
    if (!/^\w+$/.test(name)) throw new DeliveryError('an answer that is not from Slack', { passing: true });
    throw new DeliveryError(name, { passing: PASSING_ERRORS.includes(name) });
  }
  throw error instanceof DeliveryError ? error : new DeliveryError('no answer', { passing: true });
}
