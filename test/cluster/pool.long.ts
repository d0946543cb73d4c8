import { basename, join } from 'node:path';
import type { RunHandle } from '../../index';
import { type Folder, gate, until, useWorld } from '../support/world';
import { filesIn, filesThatHold, freePort, KEY, machine, provide, startBucket, startWorker } from './support';

const weed = provide('weed', 'seaweedfs');

// One server, one bucket, two workers with a home and a folder each, and a laptop that has no worker.
(weed ? describe : describe.skip)('a pool', () => {
  const world = useWorld();
  const workers = new Map<Folder, Awaited<ReturnType<typeof startWorker>>>();
  let bucket: Awaited<ReturnType<typeof startBucket>>;
  let a: Folder, b: Folder, laptop: Folder;

  async function revive(...folders: Folder[]) {
    const dead = folders.filter((folder) => !workers.get(folder)?.isAlive());
    await Promise.all(dead.map(async (folder) => workers.set(folder, await startWorker(folder))));
  }

  async function detached(folder: Folder, text: string): Promise<RunHandle> {
    folder.write({ 'f.flow': text });
    return laptop.client().find((await folder.json('run', 'f.flow', '--detach')).id);
  }

  beforeAll(async () => {
    const [{ address }] = await Promise.all([
      world.folder().json('up'),
      startBucket(weed!, world.root).then((started) => (bucket = started)),
    ]);
    const env = { ...bucket.env, TEMPORAL_ADDRESS: address, TENUTO_POOL: 'team', TENUTO_ENCRYPTION_KEY: KEY };
    const metrics = `127.0.0.1:${await freePort()}`;
    a = machine(world, { ...env, WHO: 'a', TENUTO_METRICS_ADDRESS: metrics }, { 'AGENTS.md': 'Notes of a.' });
    b = machine(world, { ...env, WHO: 'b' });
    laptop = machine(world, { ...env, WHO: 'laptop', ANTHROPIC_API_KEY: undefined });
  });
  beforeEach(() => revive(a, b));
  afterAll(async () => {
    await Promise.all([...workers.values()].map((worker) => worker.kill()));
    await bucket.stop();
  });

  test("a run that starts on a worker's machine keeps all its commands there", async () => {
    const flow = `each({list}, as=item) => [ Bash:"echo $WHO >> who" ]`;
    const runs = await Promise.all([a, b].map((one) => one.run(`Bash:"seq 8":list -> ${flow}`)));
    expect(runs.map(({ status }) => status)).toEqual(['completed', 'completed']);
    expect(JSON.stringify(await world.folder().history(runs[0]!.id))).not.toContain('claimRun');
    expect([a.read('who'), b.read('who')]).toEqual(['a\n'.repeat(8), 'b\n'.repeat(8)]);
  });

  test.each(['db:migrate', 'tenuto:mine'])(
    'a flow called %s is pinned and listed like any other',
    async (name) => {
      const text = `---\nname: "${name}"\n---\nBash:"seq 8":list -> each({list}, as=item) => [ Bash:"echo $WHO" ]:who`;
      const handle = await detached(laptop, text);
      const { vars, worker } = await handle.result();
      expect(vars.who).toEqual(Array(8).fill(worker === workers.get(a)!.id ? 'a' : 'b'));
      expect(JSON.stringify(await world.folder().history(handle.id))).toContain(`tenuto-pool.team@${worker}`);
      await until(async () => (await laptop.tenuto('ls')).stdout.includes(handle.id));
    },
  );

  test('a laptop with no worker and no model key submits, with secrets and large values', async () => {
    laptop.write({
      'f.flow': `---\nparams: {TOKEN: {secret: true}}\n---
        Bash:"echo $WHO {{TOKEN}} > submitted; yes confidential | head -n 20000":big -> Plan:"Read {big}" ->
        Bash:"cat submitted"`,
    });
    const run = await laptop.json('run', 'f.flow', '-p', 'TOKEN=hunter2');
    const holder = [a, b].find((one) => workers.get(one)!.id === run.worker)!;
    expect(holder.read('submitted')).toBe(`${holder.env.WHO} hunter2\n`);
    expect(run).toMatchObject({ status: 'completed', vars: { big: 'confidential\n'.repeat(20000).trim() } });
    expect(JSON.stringify(run)).not.toContain('hunter2');
    expect(filesIn(laptop.env.TENUTO_HOME!).map((file) => basename(file))).toEqual(['cli.cache', 'format']);
    expect(filesIn(join(holder.env.TENUTO_HOME!, 'environments'))).toEqual([]);
    expect(filesThatHold('confidential', filesIn(bucket.folder))).toEqual([]);
  });

  test("model turns move to the survivor, and a step that needs the dead worker's files waits", async () => {
    const held = gate();
    world.model.script = async ({ turn }) => {
      if (turn === 2) await held.opened;
      return turn < 3 ? { tools: [{ name: 'bash', input: { command: `echo ${turn} >> turns` } }] } : 'Done.';
    };
    await workers.get(b)!.kill();
    const handle = await a.start('general-purpose');
    await until(() => world.model.requests.length === 2);
    expect(JSON.stringify(world.model.requests[0]!.body.system)).toContain('Notes of a.');
    const { id } = workers.get(a)!;
    await workers.get(a)!.kill();
    await revive(b);
    held.open();

    await until(() => world.model.requests.length === 3);
    const waiting = `waiting for the worker ${id}, which has this run's files`;
    const seen = await laptop.client().find(handle.id);
    await until(async () => (await seen.status()).steps[0]?.action === waiting);
    expect((await laptop.tenuto('status', handle.id)).stdout).toContain(`waiting for the worker ${id}`);

    await revive(a);
    expect(await seen.result()).toMatchObject({ output: 'Done.', worker: id });
    expect([a.read('turns'), b.read('turns')]).toEqual(['1\n2\n', '']);
    expect(world.model.requests.map(({ turn }) => turn)).toEqual([1, 2, 2, 3]);
  });

  test('a resumed run goes back to the worker that has its files, across continue-as-new', async () => {
    const flow = 'Bash:"seq 8":list -> each({list}, as=item, limit=1) => [ Bash:"true" ] -> Bash:"cat fixed"';
    const handle = await b.start(flow, { maxHistoryEvents: 30 });
    expect(await handle.result()).toMatchObject({ status: 'failed', worker: workers.get(b)!.id });
    b.write({ fixed: 'on b' });
    a.write({ fixed: 'on a' });
    expect(await a.json('resume', handle.id)).toMatchObject({ output: 'on b' });
  });

  test('any Temporal client starts a flow by its name', async () => {
    for (const one of [a, b])
      one.write({ 'workflows/named.flow': 'Bash:"echo $WHO" -> Bash:"echo by $WHO"' });
    const start = ['--type', 'named', '--task-queue', 'tenuto-pool.team', '-w', 'named', '--input', '{}'];
    await world.folder().temporal('workflow', 'start', ...start);
    const run = await laptop.json('watch', 'named');
    expect(run.output).toBe(run.worker === workers.get(a)!.id ? 'by a' : 'by b');
  });

  test('a schedule that a laptop adds runs in the pool', async () => {
    laptop.write({ 'daily.flow': '@schedule("0 8 1 1 *") -> Bash:"pwd"' });
    expect((await laptop.tenuto('schedule', 'add', 'daily.flow')).code).toBe(0);
    const tenuto = laptop.client();
    const run = await (await tenuto.find(await tenuto.schedules.trigger('daily'))).result();
    expect(run.output).toBe([a, b].find((one) => workers.get(one)!.id === run.worker)!.path);
  });

  test('on SIGTERM a request in flight finishes, and is not made again', async () => {
    const held = gate();
    world.model.script = () => held.opened.then(() => 'Finished.');
    const handle = await b.start('Plan');
    await until(() => world.model.requests.length === 1);
    const worker = workers.get(b)!;
    worker.child.kill('SIGTERM');
    await until(() => worker.log().includes('DRAINING'));
    held.open();
    expect(await worker.ended).toBe(0);
    expect(worker.log()).not.toContain('work in flight');

    await until(async () => (await handle.status()).heldUp?.includes(worker.id));
    expect((await handle.status()).steps[0]!.status).toBe('passed');
    await revive(b);
    expect((await handle.result()).output).toBe('Finished.');
    expect(world.model.requests).toHaveLength(1);
  });

  test('a worker exports Prometheus metrics', async () => {
    await a.run('Bash:"true"');
    const metrics = await (await fetch(`http://${a.env.TENUTO_METRICS_ADDRESS}/metrics`)).text();
    expect(metrics).toMatch(/^temporal_activity_execution_latency_count\{.*activity_type="runCommand"/m);
  });

  test('clean-up removes from the bucket only what no run needs', async () => {
    const handle = await detached(a, 'Bash:"seq 50000":big -> @go -> Bash(stdin="{big}"):"tail -n 1"');
    await until(async () => (await laptop.json('inbox')).length > 0);
    const put = `const { Home } = require('${join(__dirname, '../../dist/storage/home')}');
      const { readDeploymentSettings } = require('${join(__dirname, '../../dist/project/settings/deployment')}');
      new Home(process.env.TENUTO_HOME, readDeploymentSettings(process.env)).blobs.putJson('stray')`;
    expect((await laptop.spawn(process.execPath, ['-e', put]).ended).code).toBe(0);

    const eager = laptop.withEnv({ TENUTO_GC_GRACE: '0' });
    expect((await eager.json('gc')).blobs).toBeGreaterThan(0);
    expect((await eager.json('gc')).blobs).toBe(0);
    // Fresh workers have nothing of the run in memory.
    await Promise.all([a, b].map((one) => workers.get(one)!.kill()));
    await revive(a);
    expect(await laptop.tenuto('approve', handle.id)).toMatchObject({ code: 0 });
    expect((await laptop.json('watch', handle.id)).output).toBe('50000');
  });

  test('a wrong bucket key is named as the cause', async () => {
    const findings = await laptop.withEnv({ TENUTO_S3_SECRET_ACCESS_KEY: 'wrong' }).tenuto('doctor');
    expect(findings.stdout).toMatch(/cannot use the bucket at .*SignatureDoesNotMatch/);
  });

  // The hold outlasts the test, so this one is last.
  test('status shows a rate limit that a worker on another machine met', async () => {
    world.model.script = () => ({ error: { status: 429, headers: { 'retry-after': '600' } } });
    const { id } = await a.start('Plan');
    const handle = await laptop.client().find(id);
    const step = await until(async () => (await handle.status()).steps.find(({ retryAt }) => retryAt));
    expect(step.action).toMatch(/^rate limit on/);
    expect((await handle.cancel()).status).toBe('cancelled');
  });
});
