import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MANAGERS } from '../../client/local/service-managers';
import { Home } from '../../storage/home';
import { until, useWorld } from '../support/world';
import { cutPower, recording, workerOf } from './support';

const world = useWorld();

const ARGV = [process.execPath, '/a b/100% $HOME/"x" <&>\\.js'];
const has = (program: string) => spawnSync(program, ['--version']).status === 0;
const testIf = (possible: boolean) => (possible ? test : test.skip);

testIf(process.platform === 'linux')(
  "the unit's command brings back the server and the workers",
  async () => {
    const { folder, calls } = recording(world.project(), 'systemctl');
    const other = world.project();
    await other.client().schedules.add({ text: '@schedule("0 12 29 2 *") -> Bash:"true"' });
    const { file } = await folder.json('service', 'install');
    expect(file).toBe(join(world.home, '.config/systemd/user/tenuto.service'));
    expect(calls().map((args) => args.join(' '))).toEqual([
      '--user daemon-reload',
      '--user enable tenuto.service',
      '--user restart tenuto.service',
    ]);
    const unit = readFileSync(file, 'utf8');
    expect(unit).not.toContain(world.model.key);

    await cutPower(world);
    const [program, ...args] = /^ExecStart=(.*)/m
      .exec(unit)![1]
      .match(/"[^"]*"/g)!
      .map((word) => JSON.parse(word));
    const bare = Object.fromEntries(Object.keys(world.env).map((name) => [name, undefined]));
    const service = world.folder().withEnv(bare).spawn(program, args);
    const workers = [folder, other].map((project) => workerOf(world, project));
    await until(() => workers.every((worker) => worker.pid()) && new Home(world.tenutoHome).server.isAlive());
    const killed = workers[0].pid()!;
    process.kill(killed, 'SIGKILL');
    await until(() => (workers[0].pid() ?? killed) !== killed);

    expect(await folder.json('service', 'uninstall')).toEqual({ file, existed: true });
    expect(calls().at(-1)).toEqual(['--user', 'disable', '--now', 'tenuto.service']);
    expect(existsSync(file)).toBe(false);
    expect(await service.ended).toMatchObject({ code: 0 });
  },
);

testIf(has('systemd-analyze'))('systemd accepts the unit', () => {
  const text = MANAGERS.linux!.text({ name: 'tenuto', argv: ARGV, log: '' });
  expect(text).toContain(String.raw`"/a b/100%% $$HOME/\"x\" <&>\\.js"`);
  const folder = world.folder({ 'tenuto.service': text });
  const checked = spawnSync('systemd-analyze', ['verify', join(folder.path, 'tenuto.service')], {
    encoding: 'utf8',
  });
  expect(checked.stderr).not.toContain('tenuto.service');
  expect(checked.status).toBe(0);
});

testIf(has('python3'))("a plist parser reads the agent's arguments back", () => {
  const input = MANAGERS.darwin!.text({ name: 'tenuto', argv: ARGV, log: '/log' });
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
  const { stdout } = spawnSync('python3', ['-c', script], { input, encoding: 'utf8' });
  expect(JSON.parse(stdout)).toMatchObject({ Label: 'tenuto', ProgramArguments: ARGV, KeepAlive: true });
});
