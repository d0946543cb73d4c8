import { readFileSync, statSync } from 'node:fs';
import { BlockList, isIP } from 'node:net';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { Agent, type Dispatcher, ProxyAgent, Socks5ProxyAgent } from 'undici';
import type { Variables } from './variables';

const LOOPBACK_NETWORKS = ['127.0.0.0/8', '0.0.0.0/32', '::1/128'];
const AUTHORITY_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'];
const NOT_A_PROXY = 'is not the URL of a proxy';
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

/** As its variable has it. It is checked only when a request needs it. */
interface Proxy {
  name: string;
  written: string;
}

/** How requests leave this machine. */
interface Route {
  httpProxy?: Proxy;
  httpsProxy?: Proxy;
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

/** For a WebSocket, which takes the same way as `fetchFor`. */
export function socketDispatcherFor(variables: Variables): Dispatcher {
  return dispatcherFor(routeOf(variables));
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

function proxyIn(variables: Variables, upperCase: string): Proxy | undefined {
  const name = variables[upperCase.toLowerCase()] ? upperCase.toLowerCase() : upperCase;
  const written = variables[name]?.trim();
  return written ? { name, written } : undefined;
}

function urlOf({ name, written }: Proxy): URL {
  // The library always has a SOCKS proxy look the host up, which is what `socks5h` asks for.
  const whole = written.includes('://') ? written.replace(/^socks(5h)?:/i, 'socks5:') : `http://${written}`;
  try {
    const url = new URL(whole);
    const isWhole = /^\/?$/.test(url.pathname + url.search + url.hash);
    decodeURIComponent(url.username + url.password);
    if (isWhole && /^(https?|socks5):$/.test(url.protocol)) return url;
  } catch {
    // The error would quote the password.
  }
  const advice = 'Write it as http://user:password@host:port, and percent-encode any sign in the password';
  throw new Error(`${name} ${NOT_A_PROXY}. ${advice}`);
}

function dispatcherFor(route: Route): Dispatcher {
  dispatchers ??= new LRUCache({ max: 50, memoMethod: (key) => connect(JSON.parse(key) as Route) });
  return dispatchers.memo(JSON.stringify(route));
}

function connect({ authorities, httpProxy, httpsProxy = httpProxy, noProxy }: Route): Dispatcher {
  const ca = [...rootCertificates, ...authorities.map(([path]) => readFileSync(path, 'utf8'))];
  const tls = authorities.length > 0 ? { secureContext: createSecureContext({ ca }) } : {};
  const direct = new Agent({ connect: tls });
  const agents = new Map<Proxy, Dispatcher>();
  const through = (proxy: Proxy): Dispatcher => {
    const agent = agents.get(proxy) ?? agentFor(urlOf(proxy), tls);
    agents.set(proxy, agent);
    return agent;
  };
  const exempt = noProxy.toLowerCase().split(/[,\s]+/);
  const isDirect = inNetworks([...LOOPBACK_NETWORKS, ...exempt]);
  // Each step of a redirect comes through here.
  return direct.compose(() => (options, handler) => {
    const url = new URL(options.origin ?? '');
    const proxy = url.protocol === 'https:' ? httpsProxy : httpProxy;
    const isProxied = proxy && !isDirect(url.hostname) && !exempt.some((entry) => namesHost(entry, url));
    const agent = isProxied ? through(proxy) : direct;
    return agent.dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler);
  });
}

function agentFor(url: URL, tls: { secureContext?: SecureContext }): Dispatcher {
  // Given `proxyTls`, the library would speak TLS to a SOCKS proxy. Its types lack `requestTls`.
  if (url.protocol === 'socks5:')
    return new Socks5ProxyAgent(url, { requestTls: tls } as Socks5ProxyAgent.Options);
  // Most proxies tunnel only to port 443, so plain HTTP is forwarded.
  return new ProxyAgent({ uri: url.href, requestTls: tls, proxyTls: tls, proxyTunnel: false });
}

/** Whether an entry of NO_PROXY covers this address. The library's own reading fails early on a proxy that is not needed. */
function namesHost(entry: string, { hostname, port, protocol }: URL): boolean {
  const host = isIP(entry) === 6 ? `[${entry}]` : entry.replace(/^\*?\./, '');
  const withPort = `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  return (
    entry === '*' || (host !== '' && [hostname, withPort].some((name) => `.${name}`.endsWith(`.${host}`)))
  );
}

/** Whether a host is in one of the networks among these entries, or is `localhost`. */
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
  if (error.cause) return explain(error.cause as Error);
  const { message, code } = error as NodeJS.ErrnoException;
  // `fetch` may keep only the words of an error that a dispatcher throws.
  if (message.includes(NOT_A_PROXY)) return new NetworkError(message, 'BAD_PROXY', true);
  // The library gives the proxy's status only in words.
  const [, status] = /Proxy (?:response|Authentication Required) \((\d+)\)/.exec(message) ?? [];
  if (status === '407')
    return new NetworkError('your proxy refused its user or password (HTTP 407)', 'PROXY_407', true);
  if (status) return new NetworkError(`your proxy answered HTTP ${status}`, `PROXY_${status}`, false);
  const advice = UNTRUSTED.test(`${code}`) ? '. To trust a private authority, set NODE_EXTRA_CA_CERTS' : '';
  return new NetworkError(`${message || code}${advice}`, code, false);
}
