import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hire, repository, task } from '../plans/support';
import { until, useWorld } from '../support/world';

// These check results, and print their timings for docs/reliability.md. They need Linux.
const world = useWorld();

const note = (figure: string) => process.stderr.write(`${figure}\n`);

async function timed<T>(work: () => Promise<T>): Promise<[T, number]> {
  const start = performance.now();
  return [await work(), performance.now() - start];
}

async function inBatches(count: number, work: () => Promise<unknown>) {
  let left = count;
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      while (left-- > 0) await work();
    }),
  );
}

beforeAll(() => world.folder().run('Bash:"true"'));

const peakMb = (pid) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;
const diskKb = (path: string) => parseInt(spawnSync('du', ['-sk', path], { encoding: 'utf8' }).stdout);

test.each([2000, 20_000])('each over %i items, beside an open question', async (count) => {
  // A home of its own, whose worker has warmed up.
  const home = join(world.root, `home-${count}`);
  const folder = world.project().withEnv({ TENUTO_HOME: home });
  world.afterTest(() => folder.client().services.down());
  const each = (items: number) =>
    `Bash:"seq ${items}":items -> each({items}, as=n, limit=16) => [ Bash:"echo {n}" ]:all`;
  await folder.run(each(500));
  const { workerPid } = await folder.client().services.up();
  const before = { kb: diskKb(home), mb: peakMb(workerPid) };
  const handle = await folder.start(`@hold(timeout=6h):note || [${each(count)} -> Bash:"touch done"]`);
  const [, ms] = await timed(() => until(() => folder.has('done'), 3600_000));
  const mb = peakMb(workerPid);

  expect((await handle.status()).questions).toMatchObject([{ id: 'hold-1' }]);
  await handle.answer({ decision: 'approve', note: 'intact' });
  const { vars } = await handle.result();
  const perItem = (total: number) => (total / count).toFixed(1);
  const memory = `${perItem((mb - before.mb) * 1024)} KB of memory (peak ${mb.toFixed(0)} MB)`;
  note(`${count} items, each: ${perItem(ms)} ms, ${perItem(diskKb(home) - before.kb)} KB of disk, ${memory}`);
  expect(vars.note).toBe('intact');
  expect(vars.all).toEqual(Array.from({ length: count }, (_, index) => String(index + 1)));
});

test('a loop of 5,000 passes', async () => {
  const folder = world.folder();
  await folder.start(
    '@again(max=5000) -> Bash:"echo x >> n; wc -l < n":n (if n < 5000)~> @again -> Bash:"echo {n} > done"',
  );
  const [passes, ms] = await timed(() => until(() => folder.read('done'), 3600_000));
  note(`5000 passes: ${(ms / 5000).toFixed(1)} ms each`);
  expect(passes).toBe('5000\n');
});

test('a 20 MB value passes between steps', async () => {
  const flow = `Bash:"head -c 20000000 /dev/zero | tr '\\0' x":big -> Bash(stdin="{big}"):"wc -c"`;
  const [run, ms] = await timed(() => world.folder().run(flow));
  note(`20 MB value: ${(ms / 1000).toFixed(1)} s`);
  expect(Number(run.output)).toBe(20_000_000);
});

test.each([1, 8])('a plan of %i equal tasks, whose agents work for a minute', async (count) => {
  const tasks = Array.from({ length: count }, (_, index) => task(`task${index}`));
  const repo = repository(world, { shop: { goal: 'A shop', parallel: 8, phases: [{ name: 'All', tasks }] } });
  hire(world, { work: () => sleep(60_000) });
  const [{ code }, ms] = await timed(() => repo.tenuto('plan', 'run', '--yes', '--mode', 'autonomous'));
  note(`a plan of ${count}: ${(ms / 1000).toFixed(0)} s`);
  expect(code).toBe(0);
  expect(repo.merges('shop')).toHaveLength(count);
});

test('5,000 runs, of which 1,000 wait', async () => {
  const project = world.project().withEnv({ TENUTO_HOME: join(world.root, 'home-of-many') });
  const client = project.client();
  world.afterTest(() => project.client().services.down());
  const runs = { '@stop': 0, '@review': 0 };

  async function listWith(ended: number, waiting: number) {
    await inBatches(ended - runs['@stop'], async () => (await client.start({ text: '@stop' })).result());
    await inBatches(waiting - runs['@review'], () => client.start({ text: '@review' }));
    Object.assign(runs, { '@stop': ended, '@review': waiting });
    while ((await client.inbox()).length < waiting) await sleep(3000);
    for (const args of [['ls'], ['ls', '--all'], ['inbox']]) {
      const times: number[] = [];
      while (times.length < 7) {
        const [{ code }, ms] = await timed(() => project.tenuto(...args));
        expect(code).toBe(0);
        times.push(ms / 1000);
      }
      const median = times.sort((left, right) => left - right)[3];
      note(`${args.join(' ')} with ${ended + waiting} runs: ${median.toFixed(2)} s`);
    }
  }
  await listWith(8, 2);
  await listWith(4000, 1000);
  const { serverPid, workerPid } = await client.services.up();
  const ticks = (pid) =>
    readFileSync(`/proc/${pid}/stat`, 'utf8')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, field) => sum + Number(field), 0);
  await sleep(10_000);
  const before = [serverPid, workerPid].map(ticks);
  await sleep(30_000);
  const [server, worker] = [serverPid, workerPid].map((pid, index) =>
    ((ticks(pid) - before[index]) / 30).toFixed(1),
  );
  note(`idle with 1000 waiting: server ${server}% of a core, worker ${worker}%`);
});
