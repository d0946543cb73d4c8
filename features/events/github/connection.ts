import { Octokit } from '@octokit/core';
import { LRUCache } from 'lru-cache';
import { fetchFor, NetworkError } from '../../../project/network';
import type { Variables } from '../../../project/variables';
import { GitHubError } from './errors';
import { type Answer, RateLimits } from './rate-limits';

const API_VERSION = '2022-11-28';
const TIMEOUT_MS = 60_000;
const RETRY_MS = 10_000;
const ATTEMPTS = 3;
const CACHE_CHARS = 20_000_000;

type Response = Awaited<ReturnType<Octokit['request']>>;

/** What all clients of one token share in a process, since GitHub counts by the token. */
interface Account {
  limits: RateLimits;
  /** Responses as JSON. GitHub does not count a request whose ETag is still good. */
  cache: LRUCache<string, string>;
}

const accounts = new Map<string, Account>();

export interface Connection {
  address: string;
  token: string;
  variables: Variables;
  signal?: AbortSignal;
}

/** An Octokit that keeps to the rate limits, asks with ETags, and fails with a `GitHubError`. */
export function connect({ address, token, variables, signal }: Connection): Octokit {
  const { limits, cache } = accountOf(`${address} ${token}`);
  const fetch: typeof globalThis.fetch = (url, init) => {
    const signals = [AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])];
    return fetchFor(variables)(url, { ...init, signal: AbortSignal.any(signals) });
  };
  const octokit = new Octokit({ auth: token, baseUrl: address, userAgent: 'tenuto', request: { fetch } });

  octokit.hook.wrap('request', async (request, options) => {
    const { method, url } = octokit.request.endpoint.parse(options);
    const { origin, pathname } = new URL(url);
    // The address of a next page comes from a response.
    if (origin !== new URL(address).origin) throw new GitHubError(`the token is not sent to ${origin}`);
    const isWrite = method !== 'GET' && !pathname.endsWith('/graphql');
    const key = `${method} ${url} ${options.headers.accept}`;
    const kept = JSON.parse(cache.get(key) ?? 'null') as Response | null;
    Object.assign(options.headers, {
      'x-github-api-version': API_VERSION,
      ...(kept && { 'if-none-match': kept.headers.etag }),
    });

    const send = async (): Promise<Response | undefined> => {
      try {
        const response = await request(options);
        limits.note(response);
        // Octokit gives an empty text for a body that broke off.
        if (response.data === '' && response.headers['content-type']?.includes('json'))
          throw new Error('the answer broke off');
        if (method === 'GET' && response.headers.etag && !(response.data instanceof ArrayBuffer))
          cache.set(key, JSON.stringify(response));
        return response;
      } catch (error) {
        signal?.throwIfAborted();
        const { response, message } = error as Error & { response?: Answer };
        if (response && limits.note(response, message)) return undefined;
        if (kept && response?.status === 304)
          return { ...kept, headers: { ...kept.headers, ...response.headers } };
        throw explain(error as Error, response?.status, `${method} ${pathname}`, origin);
      }
    };
    // Only what a limit refused is sent again. After any other failure, a write may have been made.
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const response = await limits.inTurn(isWrite, signal, send);
      if (response) return response;
    }
    throw limits.error();
  });
  return octokit;
}

function accountOf(key: string): Account {
  const account = accounts.get(key) ?? {
    limits: new RateLimits(),
    cache: new LRUCache<string, string>({ maxSize: CACHE_CHARS, sizeCalculation: (json) => json.length }),
  };
  accounts.set(key, account);
  return account;
}

function explain(error: Error, status: number | undefined, request: string, origin: string): GitHubError {
  const soon = Date.now() + RETRY_MS;
  if (!status) {
    const retryAt = NetworkError.behind(error)?.isLasting ? undefined : soon;
    return new GitHubError(`GitHub cannot be reached at ${origin}: ${error.message}`, undefined, retryAt);
  }
  if (status === 401)
    return new GitHubError('GitHub refused the token (HTTP 401). Check GITHUB_TOKEN or GH_TOKEN', status);
  const advice = status === 404 ? '. It does not exist, or the token may not see it' : '';
  const message = `GitHub answered ${request} with HTTP ${status}: ${error.message.slice(0, 500)}${advice}`;
  return new GitHubError(message, status, status >= 500 ? soon : undefined);
}
