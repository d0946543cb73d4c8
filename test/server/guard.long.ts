import { Agent } from 'node:http';
import { join } from 'node:path';
import { Home } from '../../storage/home';
import { CLI, isRunning, until, useWorld } from '../support/world';
import {
  APPROVE,
  asRoot,
  asStranger,
  parentOf,
  pathWithout,
  portsOf,
  stateOf,
  statusOf,
  strangerFetches,
} from './support';

const world = useWorld();

describe.each([
  ['unshare', []],
  ['bwrap', ['unshare']],
  [undefined, ['unshare', 'bwrap']],
])('a server that is isolated by %s', (tool, missing) => {
  const home = () => join(world.root, `home-${tool}`);
  const folder = () => world.folder().withEnv({ TENUTO_HOME: home(), PATH: pathWithout(world, ...missing) });
  afterAll(() => folder().client().services.down());

  test('has no port that the state does not name, and doctor says how it is guarded', async () => {
    const { serverPid } = await folder().client().services.up();
    const { port, uiPort, otherPorts = [] } = stateOf(home());
    expect(portsOf(parentOf(serverPid!))).toEqual([port, uiPort].sort());
    expect(portsOf(serverPid!)).toEqual(otherPorts.sort());
    expect(otherPorts).toHaveLength(tool ? 0 : 7);
    expect((await folder().client().services.doctor()).find(({ name }) => name === 'guard')).toMatchObject(
      tool ? { status: 'ok', detail: expect.stringContaining(tool) } : { status: 'warning' },
    );
  });

  asRoot('takes an answer from its owner, and nothing from another user', async () => {
    const { address, ui } = await folder().client().services.up();
    const handle = await folder().start('@review');
    await handle.nextQuestion();
    const signal = ['workflow', 'signal', '-w', handle.id, ...APPROVE];
    const temporal = join(world.env.PATH!, 'temporal');
    expect(await asStranger(temporal, [...signal, '--address', address])).toMatchObject({
      code: 1,
      output: expect.stringMatching(/connection reset|broken pipe/),
    });
    expect(await strangerFetches(ui!)).toMatch(/^(ECONNRESET|EPIPE)$/);
    expect((await handle.status()).status).toBe('waiting');
    expect((await folder().temporal(...signal)).code).toBe(0);
    expect((await handle.result()).status).toBe('completed');
  });

  test('answers no other site, on any request of a connection', async () => {
    const { address, ui } = await folder().client().services.up();
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    world.afterTest(() => agent.destroy());
    const runs = `${ui}/api/v1/namespaces/default/workflows`;
    expect(await statusOf(runs, { origin: ui! }, 'GET', agent)).toBe(200);
    expect(await statusOf(runs, { host: 'rebound.test' }, 'GET', agent)).toBe(403);
    expect(await statusOf(`${runs}/any/terminate`, { origin: 'http://other.test' }, 'POST', agent)).toBe(403);
    expect(await statusOf(runs, {}, 'GET', agent)).toBe(200);
    for (const method of ['POST', 'PRI'])
      await expect(fetch(`http://${address}/*`, { method })).rejects.toThrow();
  });

  test.each(['server', 'guard'])('comes back on its ports after kill -9 of the %s', async (victim) => {
    const before = await folder().client().services.up();
    const handle = await folder().start('@review -> Bash:"echo done"');
    await handle.nextQuestion();
    const pids = { server: before.serverPid!, guard: parentOf(before.serverPid!) };
    process.kill(pids[victim as keyof typeof pids], 'SIGKILL');
    await until(() => !Object.values(pids).some(isRunning));
    // The worker does that, with no command.
    await until(() => ![undefined, ...Object.values(pids)].includes(new Home(home()).server.pid()));
    expect(await folder().client().services.up()).toMatchObject({ address: before.address, ui: before.ui });
    await handle.answer({ decision: 'approve' });
    expect((await handle.result()).output).toBe('done');
  });

  test('leaves nothing behind after down', async () => {
    const { serverPid, ui } = await folder().client().services.up();
    const guard = parentOf(serverPid!);
    await folder().client().services.down();
    await until(() => ![serverPid!, guard].some(isRunning));
    await expect(statusOf(ui!, {})).rejects.toThrow('ECONNREFUSED');
  });
});

describe('the codec endpoint', () => {
  async function serve(TENUTO_CODEC_ADDRESS: string) {
    const { output } = world
      .folder()
      .withEnv({ TENUTO_CODEC_ADDRESS })
      .spawn(process.execPath, [CLI, 'codec', '--json']);
    await until(() => output.stdout.endsWith('}\n'));
    return `${JSON.parse(output.stdout).url}/decode`;
  }

  test('answers to no other name', async () => {
    const url = await serve('127.0.0.1:0');
    expect(await statusOf(url, {}, 'OPTIONS')).toBe(204);
    expect(await statusOf(url, { host: 'rebound.test' }, 'OPTIONS')).toBe(403);
  });

  asRoot('answers no other user', async () => {
    expect(await strangerFetches(await serve('127.0.0.1:0'), 'OPTIONS')).toMatch(/^(ECONNRESET|EPIPE)$/);
  });
});
