import { type Folder, isRunning, until, useWorld } from '../support/world';
import { cutPower } from './support';

const world = useWorld();

const FLOW =
  'Bash:"echo $$ > {{N}}.pid; echo {{N}} >> order; until [ -e {{N}}.go ]; do sleep 0.05; done; [ {{N}} != bad ]"';
const order = (folder: Folder) => folder.read('order').split('\n').slice(0, -1);
const join = (folder: Folder, name: string, N: string, more = {}) =>
  folder.start(FLOW, { id: `${name}-${N}`, params: { N }, queue: { name, ...more } });

test('runs go by priority and then by age, and however a holder ends, its place is free', async () => {
  const folder = world.folder({ 'f.flow': FLOW });
  const cancelled = await join(folder, 'line', 'cancelled');
  await until(() => folder.has('cancelled.pid'));
  await join(folder, 'line', 'bad');
  const leaver = await join(folder, 'line', 'leaver');
  const last = await join(folder, 'line', 'last', { priority: -1 });
  await folder.tenuto(
    ...'run f.flow --detach --id line-urgent -p N=urgent --queue line --priority 5'.split(' '),
  );

  const listed = async () => (await folder.client().queues.positions()).get('line-last')?.place;
  await until(async () => (await listed()) === 4);
  const { stdout } = await folder.tenuto('ls');
  expect(stdout).toMatch(/line-urgent +#1 in line[^]*line-last +#4 in line[^]*line-bad +#2 in line/);
  expect(stdout).toMatch(/line-cancelled +running/);
  expect((await leaver.cancel()).status).toBe('cancelled');
  await until(async () => (await listed()) === 3);
  expect(await folder.json('ls')).toContainEqual(
    expect.objectContaining({ id: 'line-last', queue: { name: 'line', place: 3 } }),
  );

  await cancelled.cancel();
  await until(() => order(folder).includes('urgent'));
  await folder.temporal('workflow', 'terminate', '-w', 'line-urgent');
  await until(() => order(folder).includes('bad'));
  expect(isRunning(folder.read('urgent.pid'))).toBe(false);
  folder.write({ 'bad.go': '', 'last.go': '' });
  expect((await last.result()).status).toBe('completed');
  expect(order(folder)).toEqual(['cancelled', 'urgent', 'bad', 'last']);
});

test('a set number go at once, and the line survives a crash', async () => {
  const folder = world.folder();
  await join(folder, 'pair', 'a', { concurrency: 2 });
  await join(folder, 'pair', 'b');
  await until(() => order(folder).length === 2);
  const third = await join(folder, 'pair', 'c');
  await cutPower(world);
  expect((await third.status()).steps).toEqual([]);
  expect([...(await folder.client().queues.positions())]).toContainEqual([
    'pair-c',
    { name: 'pair', place: 1 },
  ]);

  folder.write({ 'a.go': '', 'c.go': '' });
  expect((await third.result()).status).toBe('completed');
  folder.write({ 'b.go': '' });
  expect(order(folder).sort()).toEqual(['a', 'b', 'c']);
  await (await folder.client().find('pair-b')).result();
});

test('a holder keeps its place through continue-as-new, and a resumed run lines up again', async () => {
  const folder = world.folder();
  const queue = { name: 'long' };
  const long = await folder.start(
    'Bash:"seq 8":n -> each({n}, limit=1) => [Bash:"echo long >> order"] -> @review',
    { queue, maxHistoryEvents: 30 },
  );
  await until(() => folder.has('order'));
  const short = await folder.start('Bash:"echo short >> order"', { queue });
  await long.nextQuestion();
  await short.cancel();
  const resumed = await folder.client().resume(short.id);
  await until(async () => (await folder.client().queues.positions()).has(short.id));
  expect(order(folder)).toEqual(Array(8).fill('long'));
  await long.answer({ decision: 'approve' });
  expect((await resumed.result()).status).toBe('completed');
});

test.each([
  [['--priority', '1'], /need --queue/],
  [['--queue', 'a b'], /queue\.name: must be 1 to 64 letters/],
  [['--queue', 'a', '--priority', 'high'], /must be a whole number/],
])('%j is wrong usage', async (args, message) => {
  const ended = await world.folder({ 'f.flow': 'Bash:"true"' }).tenuto('run', 'f.flow', ...args);
  expect(ended).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});
