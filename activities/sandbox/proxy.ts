import type dns from 'node:dns';
import { lookup } from 'node:dns/promises';
import { BlockList, isIPv6, type Server, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { RequestError, Server as Proxy } from 'proxy-chain';
import { getProxyForUrl } from 'proxy-from-env';
import type { Variables } from '../../project/variables';

/** Loopback, "any address", and link-local, where a cloud machine is handed its credentials. */
const LOCAL_NETWORKS = ['127.0.0.0/8', '0.0.0.0/8', '169.254.0.0/16', '::/127', 'fe80::/10', 'fd00:ec2::/32'];

/** Sends a command to the proxy for everything but its own servers. */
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

/** A sandbox's one way out. It leads anywhere but to this machine and to `cluster`. */
export function serveProxy(listener: Server, cluster: string | undefined): void {
  // Most commands never use the network, so they do not wait for this to load.
  let proxy: Promise<Server> | undefined;
  listener.on('connection', (socket: Socket) => {
    socket.on('error', () => socket.destroy());
    void (proxy ??= createProxy(cluster)).then((server) => server.emit('connection', socket));
  });
}

/** Tells the addresses that a sandbox may not reach. */
export function closedAddresses(others: string[]): (address: string) => boolean {
  const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4');
  const closed = new BlockList();
  for (const [network = '', bits] of LOCAL_NETWORKS.map((one) => one.split('/')))
    closed.addSubnet(network, Number(bits), familyOf(network));
  const own = Object.values(networkInterfaces()).flatMap((entries = []) =>
    entries.map(({ address }) => address),
  );
  for (const address of [...own, ...others]) closed.addAddress(address, familyOf(address));
  return (address) => closed.check(address, familyOf(address));
}

async function createProxy(cluster: string | undefined): Promise<Server> {
  const isClosed = closedAddresses((cluster ? await addressesOf(cluster) : []).map(({ address }) => address));
  return new Proxy({
    async prepareRequestFunction({ hostname, port, isHttp, request }) {
      const addresses = await addressesOf(hostname);
      if (hostname === cluster || addresses.some(({ address }) => isClosed(address)))
        throw new RequestError(`The sandbox does not let agents reach ${hostname}.\n`, 403);
      if (request.url?.endsWith('git-receive-pack')) throw new RequestError('Agents may not push.\n', 403);
      // Behind a company's proxy, it may be that only the proxy can look names up.
      const upstreamProxyUrl = getProxyForUrl(`${isHttp ? 'http' : 'https'}://${hostname}:${port}`);
      if (upstreamProxyUrl) return { upstreamProxyUrl };
      const [first] = addresses;
      if (!first) throw new RequestError(`${hostname} was not found.\n`, 502);
      // A second look-up could give an address that was not checked.
      const checked = (_: string, { all }: dns.LookupOptions, done: (...result: unknown[]) => void): void =>
        all ? done(null, addresses) : done(null, first.address, first.family);
      return { dnsLookup: checked as typeof dns.lookup };
    },
  }).server;
}

function addressesOf(host: string): Promise<dns.LookupAddress[]> {
  return lookup(host.replace(/^\[|\]$/g, ''), { all: true }).catch(() => []);
}
