import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect, createServer as createSocketServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { closedAddresses, matchesHost, targetOf } from '../../activities/sandbox/network/hosts';
import { CLI, isRunning, until, useWorld } from '../support/world';
import { bash, failed, lastResults, ok, resultsOf, script } from '../tools/calls';
import { FILES, get } from './get';

const world = useWorld();

test("an agent cannot reach Tenuto's server, nor anything else that listens on this machine", async () => {
  const folder = world.folder(FILES);
  let visits = 0;
  const [dashboard, daemon] = [0, 1].map(() =>
    createServer((_, response) => response.end()).on('connection', () => visits++),
  );
  const socket = join(world.root, 'daemon.sock');
  await Promise.all([
    once(dashboard.listen(0, '127.0.0.1'), 'listening'),
    once(daemon.listen(socket), 'listening'),
  ]);
  world.afterTest(() => [dashboard.close(), daemon.close()]);
  const { port } = dashboard.address() as AddressInfo;
  const { address, ui } = await folder.client().services.up();

  const waiting = await folder.start('@review -> Bash:"touch approved"');
  await until(async () => (await waiting.status()).questions[0]);
  const approve = `temporal workflow signal --address ${address} -w ${waiting.id} --name answer --input '{"decision":"approve"}'`;
  const spellings = ['127.0.0.1', 'localhost', '2130706433', '0.0.0.0', '[::ffff:127.0.0.1]'];
  const results = await resultsOf(world, folder, [
    bash(`${approve} --command-timeout 1s`),
    bash(`echo > /dev/tcp/127.0.0.1/${port}`),
    bash(`node -e "require('net').connect('${socket}').end()"`),
    bash([get(`http://${address}/`, 'tunnel'), get(ui!)].join('\n')),
    bash(spellings.map((host) => get(`http://${host}:${port}/`, 'tunnel')).join('\n')),
  ]);
  expect(results).toEqual([
    failed('exit code 1'),
    failed('Connection refused'),
    failed('ECONNREFUSED'),
    ok(expect.stringMatching(/^403\n403 The sandbox does not let agents reach/)),
    ok('403\n'.repeat(spellings.length)),
  ]);
  expect(visits).toBe(0);
  expect((await waiting.status()).status).toBe('waiting');
  await waiting.cancel();
});

test("the machine's other addresses and a cluster's are closed too", () => {
  const own = Object.values(networkInterfaces()).flatMap((entries) => entries!.map(({ address }) => address));
  const isClosed = closedAddresses(['203.0.113.1']);
  expect([...own, '::1', '::', '203.0.113.1'].filter((address) => !isClosed(address))).toEqual([]);
  expect(['203.0.113.2', '2001:db8::1'].filter(isClosed)).toEqual([]);
});

test.each([
  ['api.example.com', 'https://API.example.com./x', true],
  ['example.com', 'https://api.example.com', false],
  ['*.example.com', 'https://a.b.example.com', true],
  ['*.example.com', 'https://badexample.com', false],
  ['*.example.com', 'https://example.com.test', false],
  ['example.com:8443', 'https://example.com:8443', true],
  ['example.com:8443', 'https://example.com', false],
  ['[2001:db8::1]', 'http://[2001:DB8:0::1]:81', true],
  ['*', 'http://example.com', true],
])('the pattern %s on %s: %s', (pattern, url, fits) => {
  expect(matchesHost([pattern], targetOf(url))).toBe(fits);
});

test('an agent reaches a server that it starts itself', async () => {
  const server = `require('http').createServer((_, response) => response.end('mine')).listen(3000)`;
  const command = `node -e "${server}" &
    until (: > /dev/tcp/127.0.0.1/3000) 2> /dev/null; do sleep 0.05; done
    node -e "fetch('http://127.0.0.1:3000').then((reply) => reply.text()).then(console.log)"`;
  expect(await resultsOf(world, world.folder(), [bash(command)])).toEqual([ok('mine\n')]);
});

test('a command, and its proxy, go on when the worker is killed', async () => {
  const folder = world.folder(FILES);
  script(world, [
    bash(`echo once >> started; until [ -e go ]; do sleep 0.05; done; ${get(world.model.url)} > reply`),
  ]);
  const handle = await folder.start('general-purpose');
  await until(() => folder.has('started'));
  const { workerPid } = await folder.client().services.up();
  process.kill(workerPid!, 'SIGKILL');
  await until(() => !isRunning(workerPid!));
  folder.write({ go: '' });
  await until(() => folder.read('reply').startsWith('403 The sandbox'));
  expect((await handle.result()).status).toBe('completed');
  expect(lastResults(world)).toEqual([ok('(no output)')]);
  expect(folder.read('started')).toBe('once\n');
  expect(readdirSync(folder.path).sort()).toEqual(['get.js', 'go', 'reply', 'started']);
});

describe.each(['auto', 'off'])('with sandbox: %s', (TENUTO_SANDBOX) => {
  const sleepers = (mark: string) =>
    readdirSync('/proc').filter((pid) => isRunning(pid) && commandOf(pid).startsWith(`${mark}\0`));
  const commandOf = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };

  test('what a command leaves running ends with it, and cancel ends all of a command', async () => {
    const folder = world.folder().withEnv({ TENUTO_SANDBOX });
    const daemon = (name: string) =>
      `setsid bash -c 'trap "" TERM; touch ${name}; exec -a "$PWD/${name}" sleep 600' & until [ -e ${name} ]; do sleep 0.05; done`;
    script(world, [
      bash(daemon('first').replace('trap "" TERM; ', '')),
      bash(`${daemon('second')}; sleep 600`),
    ]);
    const handle = await folder.start('general-purpose');
    await until(() => sleepers(`${folder.path}/second`).length === 1);
    expect(sleepers(`${folder.path}/first`)).toEqual([]);
    await handle.cancel();
    expect((await handle.result()).status).toBe('cancelled');
    expect(sleepers(`${folder.path}/second`)).toEqual([]);
    expect(readdirSync(folder.path).sort()).toEqual(['first', 'second']);
  });
});

const ip = which.sync('ip', { path: `${process.env.PATH}:/usr/sbin:/sbin`, nothrow: true });

(ip ? test : test.skip)("an agent reaches the internet, directly or through a company's proxy", async () => {
  const modelPort = new URL(world.model.url).port;
  const socket = join(world.root, 'model.sock');
  const bridge = createSocketServer((inner) => {
    const outer = connect(Number(modelPort), '127.0.0.1').on('error', () => inner.destroy());
    inner
      .on('error', () => outer.destroy())
      .pipe(outer)
      .pipe(inner);
  });
  await once(bridge.listen(socket), 'listening');
  world.afterTest(() => bridge.close());

  const site = 'http://203.0.113.7:8080';
  const urls = [`${site}/plain`, 'http://registry.test/named', `${site}/a.git/git-receive-pack`];
  script(world, [bash([get(`${site}/tunnel`, 'tunnel'), ...urls.map((url) => get(url))].join('\n'))]);
  const folder = world
    .project({
      ...FILES,
      'fetch.flow': 'general-purpose',
      '.tenuto/config.yaml': 'allow: { hosts: [203.0.113.7, registry.test] }',
    })
    .withEnv({
      PATH: `${world.env.PATH}:${join(ip!, '..')}`,
      TENUTO_HOME: join(world.root, 'island'),
      HTTP_PROXY: 'http://127.0.0.1:3128',
      NO_PROXY: '203.0.113.7,127.0.0.1',
    });
  const island = '--map-root-user --net --pid --fork --mount-proc --kill-child';
  const inside = [
    process.execPath,
    join(__dirname, 'island.js'),
    socket,
    modelPort,
    process.execPath,
    CLI,
    'run',
    'fetch.flow',
  ];
  expect(await folder.spawn('unshare', [...island.split(' '), ...inside]).ended).toMatchObject({ code: 0 });
  expect(lastResults(world)).toEqual([
    ok(
      '200 internet /tunnel\n200 internet /plain\n200 company http://registry.test/named\n403 Agents may not push.\n',
    ),
  ]);
});
