import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, createServer as createSocketServer } from 'node:net';
import type { RunHandle } from '../../index';
import { type Folder, isRunning, until, useWorld } from '../support/world';
import { bash, failed, lastResults, ok, resultsOf, script } from '../tools/calls';
import { FILES, get } from './get';

const world = useWorld();

// The addresses are from a range for documentation. No connection is made to them: a company's proxy stands in.
const [HOST, OTHER] = ['203.0.113.7', '203.0.113.8'];

let visits: string[];
let HTTP_PROXY: string;

beforeEach(async () => {
  visits = [];
  const proxy = createServer(({ url }, response) => response.end(`reached ${visits.push(url!)}\n`));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  world.afterTest(() => proxy.close());
  HTTP_PROXY = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
});

const behindProxy = (folder: Folder) => folder.withEnv({ HTTP_PROXY, NO_PROXY: '127.0.0.1' });
const project = (config = '') => behindProxy(world.project({ ...FILES, '.tenuto/config.yaml': config }));
const step = (command: string) => `Bash(sandbox=true):"${command}"`;
const fetching = (host: string) => get(`http://${host}/`);
const noQuestion = async (handle: RunHandle) => expect(await handle.nextQuestion()).toBeUndefined();

test('a new host waits for a person, once for the whole run, also across the death of the worker', async () => {
  const folder = project();
  const handle = await folder.start(
    `each([1, 2, 3], as=n) => [ ${step(fetching(HOST))} ] -> ${step(fetching(HOST))}`,
  );
  const question = await handle.nextQuestion();
  expect(question).toMatchObject({ name: 'network', choices: ['for this run', 'always', 'no'] });
  expect(question!.prompt).toContain(HOST);
  const { workerPid } = await folder.client().services.up();
  process.kill(workerPid!, 'SIGKILL');
  await until(() => !isRunning(workerPid!));
  expect(visits).toEqual([]);

  expect(await handle.answer({ text: 'for this run' })).toEqual({ taken: true, question: question!.id });
  await noQuestion(handle);
  expect(await handle.result()).toMatchObject({ status: 'completed', output: '200 reached 4' });
  expect(folder.read('.tenuto/config.yaml')).toBe('');

  const next = await folder.start(step(fetching(HOST)));
  await next.nextQuestion();
  await next.answer({ decision: 'reject' });
  expect((await next.result()).output).toMatch(/^403 .*refused for this run/);
  expect(visits).toHaveLength(4);
});

test('`always` adds one line to the settings, and keeps the rest', async () => {
  const folder = project('# Ours\r\nbudget: 5 # a night\r\n');
  const handle = await folder.start(step(fetching(HOST)));
  await handle.nextQuestion();
  await handle.answer({ text: 'always' });
  expect((await handle.result()).output).toBe('200 reached 1');
  await until(() => folder.read('.tenuto/config.yaml').includes(HOST));
  expect(folder.read('.tenuto/config.yaml')).toBe(
    `# Ours\r\nbudget: 5 # a night\r\nallow:\r\n  hosts:\r\n    - ${HOST}\r\n`,
  );
  await noQuestion(await folder.start(step(fetching(HOST))));
  expect(visits).toHaveLength(2);
});

test('with no answer, the agent and `status` are told why, and a late answer counts for its next command', async () => {
  const folder = project(`hostWaitSeconds: 0.2\nallow: { hosts: ['${OTHER}:80'] }`);
  const late =
    'until [ -e go ]; do sleep 0.05; done; until ' + `${fetching(HOST)} | grep reached; do sleep 0.05; done`;
  script(world, [bash(`${fetching(OTHER)}; ${fetching(HOST)} > /dev/null; exit 1`), bash(late)]);
  const handle = await folder.start('general-purpose');
  await handle.nextQuestion();
  const line = `allow: { hosts: [${HOST}] }`;
  await until(async () => (await handle.status()).steps[0].message?.includes(line));
  await handle.answer({ decision: 'approve' });
  folder.write({ go: '' });
  await handle.result();
  expect(lastResults(world)).toEqual([failed(line), ok('200 reached 2\n')]);
  expect(visits).toEqual([`http://${OTHER}/`, `http://${HOST}/`]);
});

test('the question goes with the last step that wants it, and what that did meanwhile is its own', async () => {
  const folder = project();
  const handle = await folder.start(
    `Bash(sandbox=true):"${fetching(HOST)} & until [ -e go ]; do sleep 0.05; done; touch made" -> @review`,
  );
  await handle.nextQuestion();
  folder.write({ go: '' });
  await until(async () => (await handle.status()).questions.map(({ name }) => name).join() === 'review');
  await handle.cancel();
  expect(visits).toEqual([]);
  await folder.client().undo(handle.id);
  expect(folder.has('made')).toBe(false);
});

test('a run that continues as new asks again, and one that is terminated can be read', async () => {
  const folder = project();
  const flow = `[ ${step(fetching(HOST))} || [ each([${[...Array(12).keys()]}], as=n, limit=1) => [ Bash:"until [ -e go ]; do sleep 0.05; done" ] -> Bash:"touch done" ] ]`;
  const handle = await folder.start(flow, { maxHistoryEvents: 50 });
  const first = await handle.nextQuestion();
  folder.write({ go: '' });
  await until(
    async () => folder.has('done') && (await handle.status()).questions.some(({ id }) => id !== first!.id),
  );
  await folder.temporal('workflow', 'terminate', '-w', handle.id);
  expect(await handle.result()).toMatchObject({ status: 'cancelled', questions: [] });

  const resumed = await folder.client().resume(handle.id);
  await resumed.nextQuestion();
  await resumed.answer({ text: 'for this run' });
  expect((await resumed.result()).status).toBe('completed');
  expect(visits).toHaveLength(1);
});

test("`allow.ports` opens a server on this machine, in any protocol, but never Tenuto's own", async () => {
  const [open, closed] = [0, 1].map(() =>
    createSocketServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket)).listen(0, '127.0.0.1'),
  );
  await Promise.all([once(open, 'listening'), once(closed, 'listening')]);
  world.afterTest(() => [open.close(), closed.close()]);
  const [yes, no] = [open, closed].map((server) => (server.address() as AddressInfo).port);
  const { address } = await world.folder().client().services.up();
  const own = address.split(':')[1];
  const echo = (port: number | string) =>
    bash(`node -e "require('net').connect(${port}, '127.0.0.1').end('echo').pipe(process.stdout)"`);
  const folder = project(`allow: { ports: [${yes}, ${own}], hosts: ['*'] }`);
  expect(
    await resultsOf(world, folder, [echo(yes), echo(no), echo(own), bash(get(`http://${address}/`))]),
  ).toEqual([
    ok('echo'),
    failed(`allow: { ports: [${no}] }`),
    failed('ECONNREFUSED'),
    ok(expect.stringMatching(/^403 .*Tenuto's own/)),
  ]);
});
