import type dns from 'node:dns';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { connect, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { RequestError, Server as ChainedProxy } from 'proxy-chain';
import { getProxyForUrl } from 'proxy-from-env';
import type { Login } from '../packages/registry';
import { Gate, lookupOf } from './gate';
import { RequestHold } from './hold';
import { isAt, isLoopback, type NetworkRules, type Target, targetOf } from './hosts';
import { Relay } from './relay';

/** The ways out of one command's sandbox. */
export class Exits {
  // Most commands never use the network, so they do not wait for these to load.
  private loaded?: { proxy: Server; relay: Relay };

  constructor(
    private readonly rules: NetworkRules,
    private readonly logins: Login[],
  ) {}

  /** The way to other machines. */
  serveProxy(listener: Server): void {
    listener.on('connection', (socket: Socket) => {
      socket.on('error', () => socket.destroy());
      this.load().proxy.emit('connection', socket);
    });
  }

  /** Joins a port inside the sandbox to the same port of this machine, whatever the protocol. */
  forwardPort(listener: Server, port: number): void {
    const registry = this.logins.find(
      ({ url }) => isLoopback(targetOf(url).host) && targetOf(url).port === port,
    );
    Object.assign(listener, { allowHalfOpen: true }).on('connection', (inner: Socket) => {
      if (registry) return this.load().relay.accept(inner, new URL(registry.url).origin);
      holdOn(this.rules, (service) => isLoopback(service.host) && service.port === port)?.guard(inner);
      const outer = connect({ host: 'localhost', port, allowHalfOpen: true, autoSelectFamily: true });
      pipeline(inner, outer, inner, () => undefined);
    });
  }

  private load(): { proxy: Server; relay: Relay } {
    if (this.loaded) return this.loaded;
    const gate = new Gate(this.rules, this.logins);
    const relay = new Relay(gate, this.rules.packages.identity);
    return (this.loaded = { proxy: createProxy(gate, relay, this.rules), relay });
  }
}

function holdOn({ hold }: NetworkRules, isIt: (service: Target) => boolean): RequestHold | undefined {
  return hold?.services.some(isIt) ? new RequestHold(hold.folder) : undefined;
}

function createProxy(gate: Gate, relay: Relay, rules: NetworkRules): Server {
  const proxy = new ChainedProxy({
    async prepareRequestFunction({ hostname, port, isHttp, request }) {
      const url = `${isHttp ? 'http' : 'https'}://${hostname}:${port}`;
      if (request.url?.endsWith('git-receive-pack')) throw new RequestError('Agents may not push.\n', 403);
      const target = targetOf(url);
      const decision = await gate.check(target);
      if ('refusal' in decision) throw new RequestError(`${decision.refusal}\n`, 403);
      // Behind a company's proxy, it may be that only the proxy can look names up.
      const upstreamProxyUrl = !isLoopback(target.host) && getProxyForUrl(url);
      if (upstreamProxyUrl) return { upstreamProxyUrl };
      if (decision.addresses.length === 0) throw new RequestError(`${hostname} was not found.\n`, 502);
      return { dnsLookup: lookupOf(decision.addresses) as typeof dns.lookup };
    },
  });
  const privateOrigin = (url = ''): string | undefined =>
    URL.canParse(url) ? relay.originAt(targetOf(url)) : undefined;
  const holdAt = (url = ''): RequestHold | undefined =>
    holdOn(rules, (service) => URL.canParse(url) && isAt(url, service));
  return proxy.server
    .removeAllListeners('request')
    .removeAllListeners('connect')
    .on('request', (request: IncomingMessage, response: ServerResponse) => {
      const origin = privateOrigin(request.url);
      if (origin) relay.answer(request, response, origin);
      else if (!holdAt(request.url)?.catches()) void proxy.onRequest(request, response);
    })
    .on('connect', (request: IncomingMessage, socket: Socket, head: Buffer) => {
      const origin = privateOrigin(`https://${request.url}`);
      holdAt(`https://${request.url}`)?.guard(socket);
      if (!origin) return void proxy.onConnect(request, socket, head);
      socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      relay.accept(socket, origin);
    });
}
