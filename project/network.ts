import { readFileSync, statSync } from 'node:fs';
import { BlockList, isIP } from 'node:net';
import { createSecureContext, rootCertificates } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { Variables } from './variables';

const LOOPBACK_NETWORKS = ['127.0.0.0/8', '0.0.0.0/32', '::1/128'];
const AUTHORITY_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'];
const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/;

/** The `cause` of a request that got no answer. Its message never has a proxy's password. */
export class NetworkError extends Error {
  constructor(
    message: string,
    readonly code: string | undefined,
    /** No later try can go better. */
    readonly isLasting: boolean,
  ) {
    super(message);
  }

  static behind(error: unknown): NetworkError | undefined {
    if (error instanceof NetworkError) return error;
    const { cause } = (error ?? {}) as Error;
    return cause ? NetworkError.behind(cause) : undefined;
  }
}

/** How requests leave this machine. */
interface Route {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
  /** The files of private certificate authorities, each with the time of its last change. */
  authorities: [string, number][];
}

/** Runs with the same route share their connections. */
let dispatchers: LRUCache<string, Dispatcher> | undefined;

/**
 * A `fetch` that follows the proxy and trusts the authorities of these variables, not those of this process. It has
 * no time limit of its own once it is connected, so the caller needs one.
 */
export function fetchFor(variables: Variables): typeof fetch {
  return async (input, init) => {
    try {
      const dispatcher = dispatcherFor(routeOf(variables));
      const headers = new Headers(init?.headers ?? (input instanceof Request ? input.headers : undefined));
      // Node 20 would add its own to this one, and the library refuses two.
      headers.delete('content-length');
      return await fetch(input, { ...init, headers, dispatcher } as unknown as RequestInit);
    } catch (error) {
      if (init?.signal?.aborted) throw error;
      // eslint-disable-next-line preserve-caught-error -- the library's own error might quote the proxy's URL
      throw new TypeError('fetch failed', { cause: explain(error as Error) });
    }
  };
}

function routeOf(variables: Variables): Route {
  return {
    httpProxy: proxyIn(variables, 'HTTP_PROXY'),
    httpsProxy: proxyIn(variables, 'HTTPS_PROXY'),
    noProxy: (variables.no_proxy || variables.NO_PROXY || '').trim(),
    // Node, too, does without a file that is not there.
    authorities: AUTHORITY_VARIABLES.flatMap((name) => variables[name] || []).flatMap((path) => {
      const file = statSync(path, { throwIfNoEntry: false });
      return file?.isFile() ? [[path, file.mtimeMs]] : [];
    }),
  };
}

function proxyIn(variables: Variables, upperCase: string): string {
  const name = variables[upperCase.toLowerCase()] ? upperCase.toLowerCase() : upperCase;
  const written = variables[name]?.trim();
  if (!written) return '';
  try {
    const url = new URL(written.includes('://') ? written : `http://${written}`);
    const isWhole = /^\/?$/.test(url.pathname + url.search + url.hash);
    decodeURIComponent(url.username + url.password);
    if (isWhole && /^(https?|socks5):$/.test(url.protocol)) return url.href;
  } catch {
    // The error would quote the password.
  }
  const advice = 'Write it as http://user:password@host:port, and percent-encode any sign in the password';
  throw new NetworkError(`${name} is not the URL of a proxy. ${advice}`, 'BAD_PROXY', true);
}

function dispatcherFor(route: Route): Dispatcher {
  dispatchers ??= new LRUCache({ max: 50, memoMethod: (key) => connect(JSON.parse(key) as Route) });
  return dispatchers.memo(JSON.stringify(route));
}

function connect({ authorities, ...proxies }: Route): Dispatcher {
  const ca = [...rootCertificates, ...authorities.map(([path]) => readFileSync(path, 'utf8'))];
  const tls = authorities.length > 0 ? { secureContext: createSecureContext({ ca }) } : {};
  const direct = new Agent({ connect: tls });
  // Most proxies tunnel only to port 443, so plain HTTP is forwarded.
  const proxied = new EnvHttpProxyAgent({ ...proxies, requestTls: tls, proxyTls: tls, proxyTunnel: false });
  const isDirect = inNetworks([...LOOPBACK_NETWORKS, ...proxies.noProxy.split(/[,\s]+/)]);
  // Each step of a redirect comes through here.
  return direct.compose(() => (options, handler) => {
    const agent = isDirect(new URL(options.origin ?? '').hostname) ? direct : proxied;
    return agent.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  });
}

/** The library reads only the names in NO_PROXY, and would send even loopback to the proxy. */
export function inNetworks(entries: string[]): (hostname: string) => boolean {
  const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
  const networks = new BlockList();
  for (const [address = '', bits = ''] of entries.map((entry) => entry.split('/'))) {
    const isNetwork = isIP(address) && /^\d+$/.test(bits) && Number(bits) <= (isIP(address) === 6 ? 128 : 32);
    if (isNetwork) networks.addSubnet(address, Number(bits), familyOf(address));
  }
  return (hostname) => {
    const host = hostname.replace(/^\[|\]$/g, '');
    return isIP(host) ? networks.check(host, familyOf(host)) : /(^|\.)localhost\.?$/.test(host);
  };
}

function explain(error: Error): NetworkError {
  if (error instanceof NetworkError) return error;
  if (error.cause) return explain(error.cause as Error);
  const { message, code } = error as NodeJS.ErrnoException;
  // The library gives the proxy's status only in words.
  const [, status] = /Proxy (?:response|Authentication Required) \((\d+)\)/.exec(message) ?? [];
  if (status === '407')
    return new NetworkError('your proxy refused its user or password (HTTP 407)', 'PROXY_407', true);
  if (status) return new NetworkError(`your proxy answered HTTP ${status}`, `PROXY_${status}`, false);
  const advice = UNTRUSTED.test(`${code}`) ? '. To trust a private authority, set NODE_EXTRA_CA_CERTS' : '';
  return new NetworkError(`${message || code}${advice}`, code, false);
}
