import { KEY, machine, provide, startBucket, startWorker } from '../cluster/support';
import { CLI, until, useWorld } from '../support/world';
import { Network } from './network';

// A pool of three workers, each in a network of its own. It prints its figures for docs/reliability.md.

const RUNS_EACH = 3;
const ITEMS = 40;
const TURNS = 5;
const WAIT_MS = 10 * 60_000;
const FLOW = `Bash:"seq ${ITEMS}":list ->
  each({list}, as=n, limit=4) => [ Bash:"echo {n} >> $TENUTO_RUN.items; sleep 0.5" ] ->
  general-purpose:"Work" -> Bash:"seq 50000":big -> Bash(stdin="{big}"):"tail -n 1"`;

const world = useWorld();

test('a worker that is cut off in mid-run holds up only its own runs, and repeats no command', async () => {
  const [{ address }, bucket] = await Promise.all([
    world.folder().json('up'),
    startBucket(provide('weed', 'seaweedfs')!, world.root),
  ]);
  world.afterTest(bucket.stop);
  const addresses = {
    TEMPORAL_ADDRESS: address as string,
    TENUTO_S3_URL: bucket.env.TENUTO_S3_URL,
    ANTHROPIC_BASE_URL: world.model.url,
  };
  const shared = { ...bucket.env, TENUTO_POOL: 'team', TENUTO_ENCRYPTION_KEY: KEY };
  const laptop = machine(world, { ...shared, ...addresses }).client();
  const network = new Network();
  world.afterTest(() => network.close());
  await network.open(
    world.root,
    Object.values(addresses).map((one) => /:(\d+)/.exec(one)![1]),
  );
  world.model.script = ({ turn }) =>
    turn < TURNS ? { tools: [{ name: 'bash', input: { command: `echo ${turn} >> turns` } }] } : 'Done.';

  async function join() {
    const host = await network.addMachine();
    const seen = Object.entries(addresses).map(([name, one]) => [
      name,
      one.replace('127.0.0.1', host.gateway),
    ]);
    const folder = machine(world, { ...shared, ...Object.fromEntries(seen) }, { 'f.flow': FLOW });
    const worker = await startWorker(folder, host.wrapper);
    world.afterTest(worker.kill);
    return { ...host, folder, worker };
  }
  const machines = [await join(), await join(), await join()];
  const runs = await Promise.all(
    machines.flatMap((holder) =>
      Array.from({ length: RUNS_EACH }, async () => {
        const [program, ...args] = [...holder.wrapper, process.execPath, CLI, 'run', 'f.flow', '--detach'];
        const id = (await holder.folder.spawn(program, args).ended).stdout.trim();
        const items = () => holder.folder.read(`${id}.items`).split('\n').filter(Boolean).map(Number);
        return { holder, items, handle: await laptop.find(id) };
      }),
    ),
  );
  const [lost] = machines;
  const [held, others] = [
    runs.filter(({ holder }) => holder === lost),
    runs.filter(({ holder }) => holder !== lost),
  ];
  const secondsUntilEnded = async (some: typeof runs) => {
    const start = performance.now();
    await Promise.all(some.map(({ handle }) => handle.result()));
    return ((performance.now() - start) / 1000).toFixed(0);
  };

  await until(() => held.every(({ items }) => items().length > 0));
  lost.unplug();
  expect(held.some(({ items }) => items().length < ITEMS)).toBe(true);
  const othersTook = await secondsUntilEnded(others);
  for (const { handle } of held)
    await until(
      async () => JSON.stringify(await handle.status()).includes(`waiting for the worker ${lost.worker.id}`),
      WAIT_MS,
    );
  lost.plugIn();
  const heldTook = await secondsUntilEnded(held);

  for (const { holder, handle, items } of runs) {
    expect(await handle.status()).toMatchObject({
      status: 'completed',
      output: '50000',
      worker: holder.worker.id,
    });
    expect(items().sort((left, right) => left - right)).toEqual(
      Array.from({ length: ITEMS }, (_, index) => index + 1),
    );
  }
  for (const { folder } of machines)
    expect(folder.read('turns').split('\n').filter(Boolean)).toHaveLength(RUNS_EACH * (TURNS - 1));
  const repeated = world.model.requests.length - runs.length * TURNS;
  process.stderr.write(
    `the others ended ${othersTook} s after the cut, its own ${heldTook} s after its return; ${repeated} requests repeated\n`,
  );
});
