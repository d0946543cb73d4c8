import { execFileSync } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathWithout } from '../server/support';
import { type Folder, until, useWorld } from '../support/world';

const SDK_VERSION = '1.38.0';
const sdk = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'tenuto',
  `python-sdk-${SDK_VERSION}`,
);
let python: string;

beforeAll(() => {
  python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)']).toString().trim();
  if (existsSync(sdk)) return;
  const install = [
    'install',
    '--quiet',
    '--upgrade',
    '--target',
    `${sdk}.part`,
    `temporalio==${SDK_VERSION}`,
  ];
  execFileSync(python, ['-m', 'pip', ...install]);
  renameSync(`${sdk}.part`, sdk);
});

async function withWorker(folder: Folder) {
  const { address } = await folder.client().services.up();
  folder.withEnv({ PYTHONPATH: sdk }).spawn(python, [join(__dirname, 'worker.py'), address, folder.path]);
  return folder;
}

describe("a user's Python worker", () => {
  const world = useWorld();

  test('takes fields, lists and large values, and gives data back', async () => {
    const folder = await withWorker(world.folder());
    const run = await folder.run(String.raw`
      activity:charge(queue="billing", customer="Zoë", cents=41):paid ->
      Bash:"head -c 300000 /dev/zero | tr '\0' x":big ->
      activity:join(queue="billing", activity_type="text.join", args=[{big}, {paid.receipt}]):joined ->
      Bash(stdin={joined}):"wc -c"`);
    expect(run).toMatchObject({ status: 'completed', vars: { paid: { receipt: 'Zoë:42' } } });
    expect(Number(run.output)).toBe(300_007);
  });

  test('is tried again only if the flow asks for it and the failure allows it', async () => {
    const folder = await withWorker(world.folder());
    const errors = [];
    for (const options of ['args=[false]', 'args=[false], retry=1', 'args=[true], retry=5'])
      errors.push((await folder.run(`activity:decline(queue="billing", ${options})`)).error?.message);
    expect(errors).toEqual(Array(3).fill('Declined: no funds'));
    expect(folder.read('calls')).toBe(`${'decline False\n'.repeat(3)}decline True\n`);
    expect((await folder.run('activity:ping(queue="biling", timeout=1s)')).error?.message).toBe(
      'no worker on the queue biling took it within 1s',
    );
  });

  test('is not handed a secret', async () => {
    const flow =
      '---\nparams:\n  KEY: { secret: true }\n---\nactivity:hold(queue="billing", args=["{{KEY}}"])';
    const run = await world.folder().run(flow, { params: { KEY: 'made-up-key' } });
    expect(run.error?.message).toMatch(/hold a secret/);
  });

  test('is called once, through rollovers and a restart of Tenuto', async () => {
    const folder = await withWorker(world.folder());
    const handle = await folder.start(
      '[activity:hold(queue="billing", args=["go"]):held || each([1,2,3,4,5,6,7,8], limit=1) => [Bash:"echo >> n"]] -> @value:"{held}"',
      { maxHistoryEvents: 30 },
    );
    await until(() => folder.read('n').length === 8 && folder.has('calls'));
    const start = async () => (await folder.history(handle.id))[0].workflowExecutionStartedEventAttributes;
    await until(async () => (await start()).continuedExecutionRunId);
    await folder.tenuto('down');
    await folder.tenuto('up');
    folder.write({ go: '' });
    expect(await handle.result()).toMatchObject({ status: 'completed', output: 'released' });
    expect(folder.read('calls')).toBe('began go\n');
  });

  test('is cancelled when it loses a race, and when its run is terminated', async () => {
    const folder = await withWorker(world.folder());
    const handle = await folder.start(`
      race() => [activity:hold(queue="billing", args=["lost"]) || Bash:"until test -e calls; do sleep 0.1; done"] ->
      activity:hold(queue="billing", args=["ended"])`);
    await until(
      () => /cancelled lost/.test(folder.read('calls')) && /began ended/.test(folder.read('calls')),
    );
    await folder.temporal('workflow', 'terminate', '-w', handle.id);
    await until(() => /cancelled ended/.test(folder.read('calls')));
    expect((await folder.json('ls')).every(({ id }) => !id.startsWith('tenuto:'))).toBe(true);
  });

  test('starts a flow as a child, and gets its values whole or its failure', async () => {
    const folder = await withWorker(
      world.project({
        '.tenuto/flows/fill.flow': String.raw`
          Bash:"head -c 2000000 /dev/zero | tr '\0' x":huge -> Bash:"head -c {{SIZE}} /dev/zero | tr '\0' x":text`,
      }),
    );
    const { taskQueue } = await folder.json('up');
    const parent = async (params: object) => {
      const inputs = ['fill', taskQueue, params].flatMap((input) => ['--input', JSON.stringify(input)]);
      const how = ['--type', 'Parent', '--task-queue', 'billing', '-o', 'json'];
      return JSON.parse((await folder.temporal('workflow', 'execute', ...how, ...inputs)).stdout).result;
    };
    expect(await parent({ SIZE: 200_000 })).toEqual({
      status: 'completed',
      size: 200_000,
      sizes: { text: 200_000 },
      omitted: ['vars.huge'],
    });
    expect(await parent({})).toEqual({ type: 'FlowFailed', message: 'fill: missing parameters: SIZE' });
  });
});

describe('behind a guard that stamps', () => {
  const world = useWorld();

  test('an activity with no arguments gets none', async () => {
    const folder = world.project().withEnv({ PATH: pathWithout(world, 'unshare', 'bwrap') });
    await withWorker(folder);
    expect(await folder.run('activity:ping(queue="billing")')).toMatchObject({ output: 'pong' });
  });
});
