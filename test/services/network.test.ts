import dns from 'node:dns';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, createServer as createSocketServer } from 'node:net';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { fetchFor, inNetworks } from '../../project/network';
import type { Variables } from '../../project/variables';
import { listening, startProxy } from './loopback';

let site: Awaited<ReturnType<typeof listening>>;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let authority: string;

beforeAll(async () => {
  site = await listening(
    createServer(({ url = '', headers }, response) => {
      const [, location] = url.split('?to=');
      if (location) response.writeHead(302, { location });
      response.end(headers['proxy-authorization'] ? 'leaked' : 'hello');
    }),
  );
  proxy = await startProxy({ 'www.shop.invalid': site.url });
  authority = join(mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'network-')), 'company.pem');
  writeFileSync(authority, proxy.authority.replaceAll('\n', '\r\n'));
  // Every name leads to loopback, and no resolver is asked.
  const { lookup } = dns;
  jest.spyOn(dns, 'lookup').mockImplementation((_, ...rest) => lookup('127.0.0.1', ...rest));
});
beforeEach(() => void (proxy.hosts.length = 0));
afterAll(() => {
  jest.restoreAllMocks();
  for (const server of [site, proxy]) server.close();
});

async function isProxied(url: string, variables: Variables) {
  expect(await (await fetchFor(variables)(url)).text()).toBe('hello');
  return proxy.hosts.splice(0).length > 0;
}

const failureOf = (url: string, variables: Variables) =>
  fetchFor(variables)(url).then(
    () => 'no failure',
    (error) => inspect(error),
  );

test.each([
  ['HTTPS_PROXY', 'NODE_EXTRA_CA_CERTS'],
  ['https_proxy', 'SSL_CERT_FILE'],
])('%s is followed, and %s is trusted', async (name, trusted) => {
  expect(await isProxied('https://www.shop.invalid', { [name]: proxy.url, [trusted]: authority })).toBe(true);
});

test('a proxy needs no scheme, and plain HTTP is not tunnelled', async () => {
  const HTTP_PROXY = proxy.url.replace('http://', '');
  expect(await isProxied(`http://www.shop.invalid:${site.port}`, { HTTP_PROXY })).toBe(true);
});

test.each([
  ['*', false],
  ['a.invalid, shop.invalid', false],
  ['.SHOP.invalid', false],
  ['*.shop.invalid', false],
  ['hop.invalid,10.0.0.0/99', true],
  ['www.shop.invalid:1', true],
])('with NO_PROXY=%s, the proxy is used: %s', async (NO_PROXY, expected) => {
  const variables = { http_proxy: proxy.url, NO_PROXY };
  expect(await isProxied(`http://www.shop.invalid:${site.port}`, variables)).toBe(expected);
});

test('NO_PROXY takes networks', () => {
  const isDirect = inNetworks(['10.0.0.0/8', 'fd00::/8', 'shop.invalid']);
  expect(['10.2.3.4', '[fd00::1]', '11.0.0.1', '10.shop.invalid'].map(isDirect)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test('loopback is never proxied, but where it redirects to is', async () => {
  const variables = { HTTP_PROXY: proxy.url };
  expect(await isProxied(site.url, variables)).toBe(false);
  expect(await isProxied(`http://localhost:${site.port}`, variables)).toBe(false);
  expect(await isProxied(`${site.url}/?to=http://www.shop.invalid:${site.port}`, variables)).toBe(true);
});

test('a proxy that cannot be used matters only to a request that would go through it', async () => {
  const url = `http://www.shop.invalid:${site.port}`;
  const unusable = 'socks4://127.0.0.1:1';
  expect(await isProxied(site.url, { HTTP_PROXY: unusable })).toBe(false);
  expect(await isProxied(url, { HTTP_PROXY: unusable, NO_PROXY: 'shop.invalid' })).toBe(false);
  expect(await isProxied(url, { HTTPS_PROXY: unusable, ALL_PROXY: unusable })).toBe(false);
  expect(await failureOf(url, { HTTP_PROXY: unusable })).toContain('HTTP_PROXY is not the URL of a proxy');
});

test.each(['socks', 'socks5', 'socks5h'])('a %s proxy is given the name of the host', async (scheme) => {
  let asked = '';
  const socks = createSocketServer(async (client) => {
    await once(client, 'data');
    client.write(Buffer.of(5, 0));
    asked = String(await once(client, 'data'));
    client.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    client.unref().pipe(connect(site.port, '127.0.0.1').unref()).pipe(client);
  });
  await once(socks.listen(0, '127.0.0.1').unref(), 'listening');
  const HTTP_PROXY = `${scheme}://127.0.0.1:${(socks.address() as { port: number }).port}`;
  const response = await fetchFor({ HTTP_PROXY })('http://www.shop.invalid').finally(() => socks.close());
  expect(await response.text()).toBe('hello');
  expect(asked).toContain('www.shop.invalid');
});

test("this process's own proxy is not a run's", async () => {
  const replaced = jest.replaceProperty(process, 'env', { ...process.env, http_proxy: proxy.url });
  const url = `http://www.shop.invalid:${site.port}`;
  expect(await isProxied(url, { NO_PROXY: 'first.invalid' }).finally(() => replaced.restore())).toBe(false);
});

test('an authority that is not trusted, or a host that the proxy refuses, is named as the cause', async () => {
  const variables = { HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: `${authority}.gone` };
  expect(await failureOf('https://www.shop.invalid', variables)).toContain('set NODE_EXTRA_CA_CERTS');
  expect(await failureOf('https://other.invalid', variables)).toContain('your proxy answered HTTP 403');
});

test.each(['hush', 'hush%', 'hush/x', 'hush#x', '12/hush'])(
  'the password %s is in no error',
  async (password) => {
    const wrong = proxy.url.replace(/me:.*@/, `me:${password}@`);
    for (const url of ['https://www.shop.invalid', 'http://www.shop.invalid']) {
      const failure = await failureOf(url, { HTTPS_PROXY: wrong, HTTP_PROXY: wrong });
      expect(failure).toMatch(/(HTTP 407|HTTPS?_PROXY is not the URL of a proxy).*isLasting: true/s);
      expect(failure).not.toContain('hush');
    }
  },
);
