import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { quietRuntime, replayFailures } from '../support/histories';
import { buildRelease } from '../support/released';
import { type Folder, REPOSITORY, until, useWorld } from '../support/world';

const world = useWorld();

let cli: string;
beforeAll(() => void (cli = buildRelease()), 300_000);
afterEach(() => world.folder().client().services.down());

const old = (folder: Folder, ...args: string[]) => folder.spawn(process.execPath, [cli, ...args]).ended;
const oldStatus = async (folder: Folder, id: string) =>
  JSON.parse((await old(folder, 'status', id, '--json')).stdout);
const lines = (folder: Folder) => folder.read('../log').split('\n').filter(Boolean).sort();

/** Its steps write their log beside it, where that changes none of its files. */
function project(flow: string) {
  const root = world.project({ 'work/a.flow': flow });
  return root.within('work');
}

test('that release fails to replay its own history, unless the events of one task come in two activations', async () => {
  quietRuntime();
  const file = join(REPOSITORY, 'test', 'histories', '1', 'unreplayable.json.gz');
  const histories = [{ workflowId: 'mig', history: JSON.parse(gunzipSync(readFileSync(file)).toString()) }];
  const codePath = join(cli, '..', '..', 'worker', 'workflows.bundle.js');
  expect(await replayFailures(histories, { codePath })).toEqual([expect.stringContaining('id: 1595')]);
  expect(await replayFailures(histories, { codePath, splits: (length) => length === 1593 })).toEqual([]);
});

test('an open run goes on with its question, its command, its agent, its secret and its place in a queue', async () => {
  world.model.script = ({ turn, toolResults }) => {
    if (turn === 1) return { tools: [{ name: 'bash', input: { command: 'echo tool >> tools' } }] };
    if (turn === 2) return { tools: [{ name: 'ask_human', input: { question: 'Which?' } }] };
    return `Took ${toolResults[0].content}`;
  };
  const folder =
    project(`@ask-human(secret=true):key -> Bash:"echo big >> ../log; head -c 200000 /dev/zero | tr '\\0' x":big ->
    [ @review(timeout=1h):note || general-purpose:work ||
      Bash:"echo long >> ../log; until [ -e ../go ]; do sleep 0.05; done; echo slow":long ] ->
    Bash(stdin="{big}"):"echo {key} > key; echo {note} {work} {long} $(wc -c)"`);
  folder.write({ 'b.flow': 'Bash:"echo second >> ../log"' });
  await old(folder, 'run', 'a.flow', '--id', 'open', '--queue', 'line', '--detach');
  await until(async () => (await old(folder, 'answer', 'open', 'hunter2')).code === 0);
  await old(folder, 'run', 'b.flow', '--id', 'next', '--queue', 'line', '--detach');
  await until(
    async () => (await oldStatus(folder, 'open')).questions.length === 2 && lines(folder).includes('long'),
  );
  const before = await oldStatus(folder, 'open');

  const handle = await folder.client().find('open');
  expect((await handle.status()).questions).toMatchObject(before.questions);
  expect(await handle.answer({ question: 'review', decision: 'approve', note: 'fine' })).toMatchObject({
    taken: true,
  });
  expect(await handle.answer({ text: 'blue' })).toMatchObject({ taken: true });
  await until(
    async () => (await handle.status()).steps.filter(({ status }) => status === 'passed').length === 4,
  );
  expect(lines(folder)).toEqual(['big', 'long']);
  folder.write({ '../go': '' });

  const run = await handle.result();
  expect(run).toMatchObject({
    status: 'completed',
    output: 'fine Took blue slow 200000',
    startedAt: before.startedAt,
  });
  expect(run.usage.costUsd).toBe(run.steps.find(({ name }) => name === 'general-purpose')!.costUsd);
  expect([folder.read('key'), folder.read('tools')]).toEqual(['hunter2\n', 'tool\n']);
  expect(world.model.requests.map(({ turn }) => turn)).toEqual([1, 2, 3]);
  expect((await (await folder.client().find('next')).result()).status).toBe('completed');
  expect(lines(folder)).toEqual(['big', 'long', 'second']);
});

test('a run that it failed and resumed is read as it was, and resumes with its finished steps', async () => {
  const check = (name: string) => `Bash:"echo ${name} >> ../log; [ -e ../${name} ]"`;
  const folder = project(`Bash:"echo big >> ../log; seq 40000":big -> Plan:"Read {big}":plan ->
    each(["x", "y"], as=n) => [ Bash(stdin="{big}"):"echo {n} >> ../log; wc -l" ]:all ->
    ${check('a')} -> ${check('b')} -> Bash:"echo {plan} {all}"`);
  await old(folder, 'run', 'a.flow', '--id', 'closed');
  await old(folder.write({ '../a': '' }), 'resume', 'closed');
  const before = await oldStatus(folder, 'closed');
  await old(folder, 'down');

  const timeless = ({ steps, ...run }) => ({
    ...run,
    steps: steps.map(({ startedAt, ms, ...step }) => step),
  });
  expect(timeless(await folder.json('status', 'closed'))).toMatchObject(timeless(before));
  expect((await folder.tenuto('logs', 'closed', 'plan')).stdout).toContain('Done.');
  folder.write({ '../b': '', '../log': '' });
  expect(await folder.tenuto('resume', 'closed')).toMatchObject({
    code: 0,
    stdout: 'Done. ["39999","39999"]\n',
  });
  expect(lines(folder)).toEqual(['b']);
  expect(world.model.requests).toHaveLength(1);
});
