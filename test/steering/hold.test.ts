import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { RequestHold } from '../../activities/sandbox/network/hold';
import { REPOSITORY, until } from '../support/world';

// A hosted model is reached through a tunnel, which the tests of the real programs do not use.

/** Jest cannot load the proxy's package. */
const PROXY = `
const { Exits } = require('./dist/activities/sandbox/network/proxy');
const server = require('net').createServer().listen(0, '127.0.0.1', () => console.log('%d', server.address().port));
new Exits(JSON.parse(process.argv[1]), []).serveProxy(server);
process.stdin.resume().on('end', process.exit);`;

test('a hold keeps a request out of a tunnel to the model, and lets the rest of a reply through', async () => {
  const service = createServer((socket) => socket.pipe(socket));
  await once(service.listen(0, '127.0.0.1').unref(), 'listening');
  const { port } = service.address() as AddressInfo;
  const folder = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'hold-'));
  const services = [{ host: '127.0.0.1', port }];
  const rules = {
    ...{ hosts: [], ports: [], unwanted: [], own: { ports: [] }, services, hold: { services, folder } },
    ...{ packages: { registries: [] }, verdicts: folder, waitMs: 0, log: join(folder, 'log') },
  };
  const proxy = spawn(process.execPath, ['-e', PROXY, JSON.stringify(rules)], { cwd: REPOSITORY, env: {} });
  const proxyPort = Number(String(await once(proxy.stdout, 'data')));

  const hold = new RequestHold(folder);
  const client = connect(proxyPort, '127.0.0.1');
  let received = '';
  client.on('data', (chunk) => (received += chunk));
  const exchange = (sent: string, expected = sent) => {
    client.write(sent);
    return until(() => received.endsWith(expected), 20_000);
  };
  await exchange(`CONNECT 127.0.0.1:${port} HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\n\r\n`, '\r\n\r\n');
  await exchange('first'.repeat(100));
  hold.place();
  await exchange('acknowledgement');
  expect(hold.hasCaught()).toBe(false);

  client.end('second'.repeat(100));
  await once(client, 'close');
  expect([hold.hasCaught(), received.includes('second')]).toEqual([true, false]);
  proxy.stdin.end();
  service.close();
});
