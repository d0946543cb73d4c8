import { once } from 'node:events';
import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import type { Readable } from 'node:stream';
import { connect, createSecureContext, type SecureContext } from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { asFolder, basic, type Login } from '../packages/registry';
import { certificatesIn } from './certificates';
import { bare, isLoopback, targetOf } from './hosts';

/** A registry may keep its files elsewhere on its host. */
const PACKAGE_FILE = /(\.(tgz|tar\.gz|whl|whl\.metadata|crate)|\/\d[^/]*\/download)$/;
/** A server might take these for a way out of the registry's folder. */
const DETOUR = /\.\.(%2f|%5c|;)|%2e%2e|%25/i;

interface Sending {
  method?: string;
  headers: OutgoingHttpHeaders;
  body?: Readable;
  signal?: AbortSignal;
  lookup?: LookupFunction;
}

/** Makes requests from outside the sandbox, as the user's package manager would. */
export class Upstream {
  private secureContext?: SecureContext;
  private readonly agent = new https.Agent({ keepAlive: true });

  constructor(
    readonly logins: Login[],
    private readonly authorities: string[],
  ) {}

  /** That of the registry which this address belongs to. */
  loginFor({ origin, pathname }: URL): Login | undefined {
    if (DETOUR.test(pathname)) return undefined;
    const ofHost = this.logins
      .filter(({ url }) => new URL(url).origin === origin)
      .sort((left, right) => right.url.length - left.url.length);
    return (
      ofHost.find(({ url }) => asFolder(origin + pathname).startsWith(asFolder(url))) ??
      (PACKAGE_FILE.test(pathname) ? ofHost[0] : undefined)
    );
  }

  /** Only a request that reads gets a login. */
  async send(url: URL, { body, method = 'GET', ...options }: Sending): Promise<IncomingMessage> {
    const login = isReading(method) ? this.loginFor(url) : undefined;
    const headers = {
      ...options.headers,
      host: url.host,
      ...(login && { authorization: login.authorization }),
    };
    const request = await this.open(url, { ...options, method, headers });
    if (body) body.pipe(request);
    else request.end();
    return new Promise((resolve, reject) => request.on('response', resolve).on('error', reject));
  }

  private async open(url: URL, options: http.RequestOptions): Promise<http.ClientRequest> {
    const { host, port } = targetOf(url.href);
    const address = !isLoopback(host) && getProxyForUrl(url.href);
    const viaProxy = (more: http.RequestOptions): http.ClientRequest => {
      const { origin, protocol, username, password } = new URL(String(address));
      const request = (protocol === 'https:' ? https : http).request(origin, more);
      return username
        ? request.setHeader('proxy-authorization', basic(unescape(username), unescape(password)))
        : request;
    };
    if (url.protocol === 'http:')
      return address
        ? viaProxy({ ...options, lookup: undefined, path: url.href })
        : http.request(url, options);

    const secureContext = (this.secureContext ??= createSecureContext({
      ca: certificatesIn(this.authorities),
    }));
    const direct = { ...options, secureContext, agent: this.agent };
    if (!address) return https.request(url, direct);
    const path = `${host}:${port}`;
    const tunnel = viaProxy({ method: 'CONNECT', path, headers: { host: path }, signal: options.signal });
    const [{ statusCode }, socket] = (await once(tunnel.end(), 'connect')) as [IncomingMessage, Socket];
    if (statusCode !== 200) {
      socket.destroy();
      throw new Error(`your proxy answered ${statusCode}`);
    }
    const servername = isIP(bare(host)) ? undefined : host;
    return https.request(url, {
      ...options,
      createConnection: () => connect({ socket, host: bare(host), servername, secureContext }),
    });
  }
}

export function isReading(method: string): boolean {
  return method === 'GET' || method === 'HEAD';
}
