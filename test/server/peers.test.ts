import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import which from 'which';
import { isFromAnotherSite } from '../../server/pages';
import { openSocketTables, Peers } from '../../server/peers';
import { asRoot, asStranger } from './support';

const tables = openSocketTables();
const server = createServer({ allowHalfOpen: true }, (socket) => socket.on('error', () => undefined));
const me = process.getuid!();
const port = () => (server.address() as AddressInfo).port;
const accepted = async () => (await once(server, 'connection'))[0] as Socket;

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => [server.close(), tables.forEach((table) => closeSync(table))]);

const ways: [string, number[]][] = [['the socket tables', tables]];
if (which.sync('lsof', { nothrow: true })) ways.push(['lsof', []]);

describe.each(ways)('by %s', (_, given) => {
  test.each(tables.length === 2 ? ['127.0.0.1', '::ffff:127.0.0.1'] : ['127.0.0.1'])(
    'the owner is known when connecting to %s',
    async (host) => {
      const client = connect(port(), host);
      const socket = await accepted();
      expect(await new Peers(me, given).isOwner(socket)).toBe(true);
      for (const end of [client, socket]) end.destroy();
    },
  );

  asRoot('another user is not the owner, before or after closing the connection', async () => {
    const script = `require('net').connect(${port()}, '127.0.0.1').on('data', () => process.exit())`;
    const ended = asStranger(process.execPath, ['-e', script]);
    const socket = await accepted();
    expect(await new Peers(65534, given).isOwner(socket)).toBe(true);
    expect(await new Peers(me, given).isOwner(socket)).toBe(false);
    socket.write('bye');
    await ended;
    expect(await new Peers(me, given).isOwner(socket)).toBe(false);
    socket.destroy();
  });
});

test.each([
  [{ host: '127.0.0.1:8233' }, false],
  [{ host: 'localhost:9000', origin: 'http://localhost:9000', 'sec-fetch-site': 'same-origin' }, false],
  [{ host: 'localhost:8233', 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' }, false],
  [{}, true],
  [{ host: 'rebound.test:8233' }, true],
  [{ host: '127.0.0.1.rebound.test:8233' }, true],
  [{ host: 'localhost:8233', origin: 'null' }, true],
  [{ host: 'localhost:8233', origin: 'http://localhost:3000' }, true],
  [{ host: 'localhost:8233', 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'iframe' }, true],
])('a request with %j is from another site: %s', (headers, expected) => {
  expect(isFromAnotherSite(headers)).toBe(expected);
});
