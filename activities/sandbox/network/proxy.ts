import type dns from 'node:dns';
import { connect, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { RequestError, Server as Proxy } from 'proxy-chain';
import { getProxyForUrl } from 'proxy-from-env';
import type { Variables } from '../../../project/variables';
import { Gate } from './gate';
import { isLoopback, type NetworkRules, targetOf } from './hosts';

/** Sends a command to the proxy for everything but `localhost`. */
export function proxyVariables(port: number): Variables {
  const url = `http://127.0.0.1:${port}`;
  const lower = {
    http_proxy: url,
    https_proxy: url,
    all_proxy: url,
    no_proxy: 'localhost,127.0.0.1,::1,0.0.0.0',
  };
  const upper = Object.entries(lower).map(([name, value]): [string, string] => [name.toUpperCase(), value]);
  return { ...lower, ...Object.fromEntries(upper), NODE_USE_ENV_PROXY: '1' };
}

/** A sandbox's way to other machines. */
export function serveProxy(listener: Server, rules: NetworkRules): void {
  // Most commands never use the network, so they do not wait for this to load.
  let proxy: Server | undefined;
  listener.on('connection', (socket: Socket) => {
    socket.on('error', () => socket.destroy());
    (proxy ??= createProxy(new Gate(rules))).emit('connection', socket);
  });
}

/** Joins a port inside a sandbox to the same port of this machine, whatever the protocol. */
export function forwardPort(listener: Server, port: number): void {
  Object.assign(listener, { allowHalfOpen: true }).on('connection', (inner: Socket) => {
    const outer = connect({ host: 'localhost', port, allowHalfOpen: true, autoSelectFamily: true });
    pipeline(inner, outer, inner, () => undefined);
  });
}

function createProxy(gate: Gate): Server {
  return new Proxy({
    async prepareRequestFunction({ hostname, port, isHttp, request }) {
      const url = `${isHttp ? 'http' : 'https'}://${hostname}:${port}`;
      if (request.url?.endsWith('git-receive-pack')) throw new RequestError('Agents may not push.\n', 403);
      const target = targetOf(url);
      const decision = await gate.check(target);
      if ('refusal' in decision) throw new RequestError(`${decision.refusal}\n`, 403);
      // Behind a company's proxy, it may be that only the proxy can look names up.
      const upstreamProxyUrl = !isLoopback(target.host) && getProxyForUrl(url);
      if (upstreamProxyUrl) return { upstreamProxyUrl };
      const { addresses } = decision;
      const [first] = addresses;
      if (!first) throw new RequestError(`${hostname} was not found.\n`, 502);
      // A second look-up could give an address that was not checked.
      const checked = (_: string, { all }: dns.LookupOptions, done: (...result: unknown[]) => void): void =>
        all ? done(null, addresses) : done(null, first.address, first.family);
      return { dnsLookup: checked as typeof dns.lookup };
    },
  }).server;
}
