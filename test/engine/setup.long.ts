import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { downloadRelease } from '../../server/install-temporal';
import { CLI, isRunning, until, useWorld } from '../support/world';

const world = useWorld();

test('commands that start at the same moment share one server and one worker', async () => {
  const folder = world.folder();
  const [first, ...others] = await Promise.all([1, 2, 3].map(() => folder.json('up')));
  expect(others).toEqual([first, first]);
  expect(first).toMatchObject({ namespace: 'default', address: expect.stringMatching(/^127\.0\.0\.1:\d+$/) });
  expect([first.serverPid, first.workerPid].map(isRunning)).toEqual([true, true]);
  expect((await fetch(first.ui)).status).toBe(200);
  expect(statSync(world.tenutoHome).mode & 0o777).toBe(0o700);

  const { stdout } = await folder.temporal(
    'operator',
    'namespace',
    'describe',
    '-n',
    'default',
    '-o',
    'json',
  );
  expect(JSON.parse(stdout).config.workflowExecutionRetentionTtl).toBe(`${90 * 24 * 3600}s`);
});

test('another home has a server of its own, and down stops only that', async () => {
  const usual = await world.folder().json('up');
  const other = world.folder().withEnv({ TENUTO_HOME: join(world.root, 'another home') });
  const second = await other.json('up');
  await other.tenuto('down');
  expect(second.address).not.toBe(usual.address);
  await until(() => !isRunning(second.serverPid) && !isRunning(second.workerPid));
  expect([usual.serverPid, usual.workerPid].map(isRunning)).toEqual([true, true]);
});

test('TEMPORAL_ADDRESS uses that server and starts none', async () => {
  const { address } = await world.folder().json('up');
  const remote = world
    .project()
    .withEnv({ TENUTO_HOME: join(world.root, 'remote'), TEMPORAL_ADDRESS: address });
  try {
    expect((await remote.run('Bash:"echo there"')).output).toBe('there');
    expect(await remote.json('up')).toMatchObject({ address, serverPid: null, ui: null });
  } finally {
    await remote.tenuto('down');
  }
});

test('a key that is added after the worker started works on the next run', async () => {
  const project = world.project({ 'f.flow': 'Plan' }).withEnv({ ANTHROPIC_API_KEY: undefined });
  const { workerPid } = await project.json('up');
  expect((await project.tenuto('run', 'f.flow')).code).toBe(2);
  expect((await project.withEnv({ ANTHROPIC_API_KEY: world.model.key }).tenuto('run', 'f.flow')).code).toBe(
    0,
  );
  project.write({ '.env': `\ufeffANTHROPIC_API_KEY="${world.model.key}"\r\n` });
  expect((await project.tenuto('run', 'f.flow')).code).toBe(0);
  expect(isRunning(workerPid)).toBe(true);
});

test("two projects never see each other's variables, whoever wakes their workers", async () => {
  const flow = '@go -> Bash:"echo $A_SHELL $A_FILE $B_SHELL $B_FILE"';
  const a = world.project({ '.env': 'A_FILE=a-file' }).withEnv({ A_SHELL: 'a-shell' });
  const b = world.project({ '.env': 'B_FILE=b-file' }).withEnv({ B_SHELL: 'b-shell' });
  const runs = [await a.start(flow), await b.start(flow)];
  await Promise.all(runs.map((run) => run.nextQuestion()));
  await a.tenuto('down');
  await b.tenuto('approve', runs[0].id);
  await a.tenuto('approve', runs[1].id);
  expect((await runs[0].result()).output).toBe('a-shell a-file');
  expect((await runs[1].result()).output).toBe('b-shell b-file');
});

test("a run's variables are in a private file for as long as it is open", async () => {
  const folder = world.folder().withEnv({ MARK: 'mark-of-this-run' });
  const saved = join(world.tenutoHome, 'environments');
  const files = () =>
    readdirSync(saved)
      .map((name) => join(saved, name))
      .filter((file) => readFileSync(file, 'utf8').includes('mark-of-this-run'));
  const handle = await folder.start('@go');
  await handle.nextQuestion();
  expect(files().map((file) => statSync(file).mode & 0o777)).toEqual([0o600]);
  await handle.cancel();
  expect(files()).toEqual([]);
});

test('after its end they are kept sealed, for a resume that asks for them', async () => {
  const folder = world.folder({ '.env': 'MENDED=no' });
  const flow = 'Bash:"test $MENDED = yes && echo $TARGET"';
  const { id, steps } = await folder.withEnv({ TARGET: 'the-staging' }).run(flow);
  const kept = join(world.tenutoHome, 'spools', steps[0]!.spool, '..', 'shell');
  const sealed = readFileSync(kept, 'utf8');
  expect(sealed).toMatch(/^<<sealed:[\w.-]+>>$/);

  const other = folder.write({ '.env': 'MENDED=yes' }).withEnv({ TARGET: 'production' }).client();
  rmSync(kept);
  await expect(other.resume(id, { ownVariables: true })).rejects.toThrow(`the variables of ${id} are gone`);
  writeFileSync(kept, sealed);
  expect((await (await other.resume(id, { ownVariables: true })).result()).output).toBe('the-staging');
});

test('worker runs in the foreground in place of the background one', async () => {
  const project = world.project();
  const { workerPid } = await project.json('up');
  const { child, output, ended } = project.spawn(process.execPath, [CLI, 'worker']);
  await until(() => output.stderr.includes('"msg":"Ready"'));
  expect(isRunning(workerPid)).toBe(false);
  expect((await project.run('Bash:"echo served"')).output).toBe('served');
  child.kill('SIGTERM');
  expect((await ended).code).toBe(0);
});

test('a worker that is older than the installed code is replaced, and its runs go on', async () => {
  const project = world.project();
  const { workerPid, taskQueue } = await project.json('up');
  const handle = await project.start('@go');
  await handle.nextQuestion();
  utimesSync(join(world.tenutoHome, 'workers', taskQueue, 'state.json'), 0, 0);
  expect((await project.tenuto('approve', handle.id)).code).toBe(0);
  expect(isRunning(workerPid)).toBe(false);
});

test('the local server is reached directly, also behind a proxy', async () => {
  const folder = world.folder({ 'f.flow': 'Bash:"echo direct"' }).withEnv({ http_proxy: world.model.url });
  expect((await folder.tenuto('run', 'f.flow')).stdout).toBe('direct\n');
});

test('doctor names what is wrong', async () => {
  const project = world
    .project({ '.tenuto/config.yaml': 'budgte: 5' })
    .withEnv({ TENUTO_TEMPORAL_BIN: '/nowhere' });
  const { code, stdout } = await project.tenuto('doctor');
  expect(code).toBe(1);
  expect(stdout).toMatch(/✗ settings .*config.yaml is not valid.*budgte/);
  expect(stdout).toMatch(/✗ temporal .*\/nowhere, which is not a program/);

  const keyless = await world.folder().withEnv({ ANTHROPIC_API_KEY: undefined }).tenuto('doctor');
  expect(keyless).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/! agents +ANTHROPIC_API_KEY is not set/),
  });
});

test("Temporal's release is unpacked only if its checksum matches", async () => {
  const folder = world.folder({ temporal: 'the program' });
  const archive = execFileSync('tar', ['-czf', '-', 'temporal'], { cwd: folder.path });
  const name = `temporal_cli_1.7.0_${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;
  const files = {
    '/checksums.txt': `${createHash('sha256').update(archive).digest('hex')}  ${name}\n`,
    [`/${name}`]: archive,
  };
  const server = createServer((request, response) => response.end(files[request.url!])).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  world.afterTest(() => server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  expect(readFileSync(await downloadRelease(url, join(folder.path, 'good')), 'utf8')).toBe('the program');
  files[`/${name}`] = Buffer.concat([archive, Buffer.from([0])]);
  await expect(downloadRelease(url, join(folder.path, 'bad'))).rejects.toThrow('does not match its checksum');
  expect(folder.has('bad')).toBe(false);
});
