import { once } from 'node:events';
import { createServer, request, type RequestListener, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';
import { makeIdentity } from '../../activities/sandbox/network/certificates';

export async function listening(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return { port, url: `http://127.0.0.1:${port}`, close: () => void server.close().closeAllConnections() };
}

export const PROXY_PASSWORD = 'p@ss:made/up';

/**
 * A company's proxy. It wants a password, tunnels only to port 443, and shows its own authority's certificate. Each
 * host of `behind` leads to the stand-in at that URL, and no other host leads anywhere.
 */
export async function startProxy(behind: Record<string, string>) {
  const { authority, ...identity } = makeIdentity(Object.keys(behind));
  const login = `Basic ${Buffer.from(`me:${PROXY_PASSWORD}`).toString('base64')}`;
  const hosts: string[] = [];
  const forward: RequestListener = (incoming, response) => {
    const { 'proxy-authorization': _, ...headers } = incoming.headers;
    const { hostname, pathname, search } = new URL(incoming.url!, `http://${headers.host}`);
    hosts.push(hostname);
    if (!behind[hostname]) return void response.writeHead(403).end();
    const inner = request(
      behind[hostname] + pathname + search,
      { method: incoming.method, headers },
      (reply) => {
        response.writeHead(reply.statusCode!, reply.headers).flushHeaders();
        pipeline(reply, response, () => undefined);
      },
    );
    pipeline(incoming, inner, () => undefined);
  };
  const tls = await listening(createTlsServer(identity, forward));
  const server = createServer((incoming, response) => {
    if (incoming.headers['proxy-authorization'] === login) forward(incoming, response);
    else response.writeHead(407).end();
  }).on('connect', ({ url = '', headers }, socket) => {
    const isOpen = url.endsWith(':443') && behind[url.slice(0, -4)];
    const status = headers['proxy-authorization'] !== login ? 407 : isOpen ? 200 : 403;
    socket.on('error', () => undefined).write(`HTTP/1.1 ${status} Proxy\r\n\r\n`);
    if (status === 200) pipeline(socket, connect(tls.port, '127.0.0.1'), socket, () => undefined);
    else socket.end();
  });
  const plain = await listening(server);
  return {
    url: `http://me:${encodeURIComponent(PROXY_PASSWORD)}@127.0.0.1:${plain.port}`,
    authority,
    /** Those of the requests that it forwarded. */
    hosts,
    close: () => [plain, tls].forEach(({ close }) => close()),
  };
}
