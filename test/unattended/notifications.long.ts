import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, gate, until, useWorld } from '../support/world';
import { startChatServices } from './chat-services';
import { logged, recording } from './support';

const world = useWorld();
let chat: Awaited<ReturnType<typeof startChatServices>>;
beforeEach(async () => (chat = await startChatServices()));
afterEach(() => chat.close());

const MARKUP = '<!channel> @everyone *bold* _a_ `b` [c](http://d.example) &amp; \\n $(id)\n# ||e||';
const events = (run: string) => logged(world, run).map(({ event }) => event);

test("a step's text stays text in every service, and is cut so that the command fits", async () => {
  const folder = world.folder({ said: MARKUP, long: '<😀&*'.repeat(5000) }).withEnv(chat.all);
  const handle = await folder.start(
    'Bash:"cat said":said -> @notify:"{said}" -> Bash:"cat long" -> @review:"Ship it?"',
    { id: "it's" },
  );
  await until(() => Object.values(chat.seen).every((messages) => messages.length === 2));
  const command = `tenuto approve 'it'\\''s' review-1`;
  for (const service of ['slack', 'discord', 'bot']) {
    const [message, question] = chat.seen[service].sort();
    expect(message).toBe(`it's\n\n${MARKUP}`);
    expect(question).toMatch(/^it's needs you\n\nShip it\?\n\n[<😀&*]{500,}…\n\ntenuto/u);
    expect(question.endsWith(command)).toBe(true);
  }
  expect(chat.notices()).toContainEqual(expect.objectContaining({ event: 'question', run: "it's", command }));

  const answered = await folder.spawn('bash', ['-c', `tenuto() { node "$0" "$@"; }; ${command}`, CLI]).ended;
  expect(answered.code).toBe(0);
  expect((await handle.result()).status).toBe('completed');
});

test('an end is told if nobody follows the run, and a failure always', async () => {
  const folder = world.folder({
    'quick.flow': 'Bash:"true"',
    'bad.flow': 'Bash:"echo broken >&2; exit 3"',
    'held.flow': 'Bash:"touch began; until [ -e go ]; do sleep 0.05; done; echo fine"',
  });
  await folder.tenuto('run', 'quick.flow', '--id', 'followed');
  expect(events('followed')).toEqual([]);

  await folder.tenuto('run', 'bad.flow', '--id', 'bad');
  expect(logged(world, 'bad')).toMatchObject([
    { title: 'bad failed', message: expect.stringContaining('broken') },
  ]);

  const closed = folder.spawn(process.execPath, [CLI, 'run', 'held.flow', '--id', 'left']);
  await until(() => folder.has('began'));
  closed.child.kill('SIGKILL');
  await closed.ended;
  const watched = await folder.client().start('held.flow', { id: 'watched' });
  for await (const { status } of watched.watch()) if (status === 'running') folder.write({ go: '' });
  expect(events('watched')).toEqual([]);
  await until(() => events('left').length > 0);
  expect(logged(world, 'left')).toMatchObject([{ event: 'completed', message: 'fine' }]);
});

test('delivery is tried again after the run has ended, and its address stays out of history', async () => {
  const held = gate();
  const statuses = [429, 503];
  chat.state.status = () => held.opened.then(() => statuses.shift() ?? 200);
  const folder = world.folder({
    '.env': `TENUTO_NOTIFY_WEBHOOK=${chat.webhook.TENUTO_NOTIFY_WEBHOOK}\r\nSHOP_KEY=from-the-file\r\n`,
  });
  const run = await folder.run(
    '---\nparams:\n  PIN: {secret: true}\n---\nBash:"echo {{PIN}} $SHOP_KEY":pin -> @gate(fallback=notify):"The pin is {pin}"',
    { params: { PIN: 'swordfish' }, unattended: true, followed: true },
  );
  expect(run.status).toBe('completed');
  held.open();
  await until(() => chat.notices().length > 0);
  expect(chat.notices()).toMatchObject([{ event: 'message', message: 'The pin is [secret] [secret]' }]);
  expect(chat.state.requests).toBe(3);

  const delivery = `tenuto:notify/${run.id}/${chat.notices()[0].id}/webhook`;
  await until(
    () => !readdirSync(join(world.tenutoHome, 'environments')).some((name) => name.startsWith('notice')),
  );
  for (const id of [run.id, delivery]) {
    const history = JSON.stringify(await folder.history(id));
    const decoded = history.replace(/"data":"([^"]*)"/g, (_, data) => atob(data));
    expect(decoded).toContain('The pin is');
    expect(decoded).not.toMatch(/s3cret|swordfish/);
  }
  expect((await folder.client().list()).filter(({ flow }) => flow.startsWith('tenuto:'))).toEqual([]);
});

test('a question that is carried into a new Temporal run is told once', async () => {
  const folder = world.folder().withEnv(chat.webhook);
  const handle = await folder.start(
    'Bash:"seq 12":n -> [@review:"Go?" || [each({n}, limit=1) => [Bash:"true"] -> @notify:"Counted"]]',
    { maxHistoryEvents: 30, followed: true },
  );
  await until(() => chat.notices().some(({ event }) => event === 'message'));
  await handle.answer({ decision: 'approve' });
  expect((await handle.result()).status).toBe('completed');
  const [started] = await folder.history(handle.id);
  expect(started.workflowExecutionStartedEventAttributes.continuedExecutionRunId).toBeDefined();
  await until(() => chat.notices().length > 1);
  expect(events(handle.id).sort()).toEqual(['message', 'question']);
  expect(chat.state.requests).toBe(2);
});

test('a refusal is logged, and is not tried again', async () => {
  const folder = world.folder().withEnv({ ...chat.all, TENUTO_NOTIFY_TELEGRAM_CHAT: '7' });
  const { id, status } = await folder.run('@notify:"Hello"', { followed: true });
  expect(status).toBe('completed');
  await until(() => events(id).includes('undelivered') && chat.state.requests === 4);
  expect(logged(world, id).find(({ error }) => error).error).toMatch(/^telegram: HTTP 400: .*chat not found/);
});

test('the desktop is the default, and gives way to a service', async () => {
  const { folder, calls } = recording(world.folder({ said: '-u <b>&\\n' }), 'notify-send', 'osascript');
  const desk = folder.withEnv({ DISPLAY: 'made-up', TENUTO_NOTIFY_DESKTOP: undefined });
  await desk.withEnv(chat.webhook).run('@notify:"To the hook"', { followed: true });
  await desk
    .withEnv({ TENUTO_NOTIFY_EVENTS: 'question, failed' })
    .run('@notify:"Only logged"', { followed: true });
  const { id } = await desk.run('Bash:"cat said":said -> @notify:"{said}"', { followed: true });
  await until(() => calls().length > 0 && chat.notices().length > 0);
  const body = process.platform === 'darwin' ? '-u <b>&\\n' : '-u &lt;b&gt;&amp;\\\\n';
  expect(calls().map((args) => args.slice(-3))).toEqual([['--', id, body]]);
});

test.each([
  [
    { TENUTO_NOTIFY_SLACK: 'hooks.example/s3cret' },
    'TENUTO_NOTIFY_SLACK is not valid: must be an http or https URL',
  ],
  [{ TENUTO_NOTIFY_DESKTOP: 'maybe' }, 'TENUTO_NOTIFY_DESKTOP is not valid: must be on or off'],
  [{ TENUTO_NOTIFY_TELEGRAM_CHAT: '1' }, 'Telegram needs both'],
])('%j is refused before the run starts', async (env, message) => {
  await expect(world.folder().withEnv(env).start('Bash:"true"')).rejects.toThrow(message);
});
