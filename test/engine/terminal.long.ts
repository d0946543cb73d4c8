import { KEYS, onTerminal } from '../support/terminal';
import { until, useWorld } from '../support/world';

const world = useWorld();

const HOLD = 'until [ -e go ]; do sleep 0.05; done';
const withoutTimes = (screen: string) => screen.replace(/ +(· )?[\d.]+s$/gm, '');

test('run draws a live tree, and asks in place', async () => {
  const folder = world.folder({
    'f.flow': `[Bash:"echo compiling; ${HOLD}" || Bash:"true"] -> @review:"Ship it?":note -> Bash:"echo {note}"`,
  });
  const terminal = onTerminal(folder, 'run', 'f.flow', '--id', 'live');
  await terminal.when(/┌ . Bash {2}compiling .*\n└ ✓ Bash {2}true .*\n○ @review {2}Ship it\?/, KEYS.enter);
  folder.write({ go: '' });
  await terminal.when('❯ Approve', KEYS.down + KEYS.enter);
  await terminal.when('Your note', `mind the cache${KEYS.enter}`);

  expect(await terminal.exited).toBe(0);
  expect(withoutTimes(terminal.screen()).replace(/ by \S+/, '')).toBe(`live
diff --git a/go b/go
new file mode 100644
index 0000000..e69de29

go  +0 -0  added
1 file changed, +0 -0
? review-1
  │ compiling
  Ship it?

┌ ✓ Bash  echo compiling; ${HOLD}
└ ✓ Bash  true
✓ @review  approved
✓ Bash  echo mind the cache
completed
mind the cache`);
});

test('missing parameters, choices and forms are asked for, and a secret is not shown', async () => {
  const folder = world.folder({
    'f.flow': `@ask-human(choices=["eu", "us"]):"Where?":where -> @ask-human(fields={count: number, dry: boolean}):"How?":how ->
      @ask-human(secret=true):"Password?":word -> Bash:"echo {{APP}} {where} {how} {word} > out"`,
  });
  const terminal = onTerminal(folder, 'run', 'f.flow');
  await terminal.when('? APP', `shop${KEYS.enter}`);
  await terminal.when('❯ eu', `u${KEYS.enter}`);
  await terminal.when('count: (a number)', `3${KEYS.enter}`);
  await terminal.when('❯ yes', KEYS.enter);
  await terminal.when(/\? Password\?\n {2}❯/, 'hunter2');
  await terminal.when('•••••••', KEYS.enter);
  expect(await terminal.exited).toBe(0);
  expect(folder.read('out')).toBe('shop us {"count":3,"dry":true} hunter2\n');
  expect(terminal.raw()).not.toContain('hunter2');
});

test('an answer from elsewhere withdraws the prompt', async () => {
  const folder = world.folder({ 'f.flow': '@review' });
  const terminal = onTerminal(folder, 'run', 'f.flow', '--id', 'elsewhere');
  await terminal.when('❯ Approve');
  await folder.tenuto('reject', 'elsewhere');
  expect(await terminal.exited).toBe(3);
  expect(terminal.screen()).not.toContain('Approve');
});

test('Ctrl-C asks whether to cancel, and closing the terminal leaves the run going', async () => {
  const folder = world.folder({ 'f.flow': `Bash:"echo holding; ${HOLD}"` });
  const status = async () => (await folder.json('status', 'held')).status;
  const leaving = onTerminal(folder, 'run', 'f.flow', '--id', 'held');
  await leaving.when('Bash  holding', KEYS.ctrlC);
  await leaving.when('❯ Leave it going', KEYS.enter);
  expect(await leaving.exited).toBe(0);
  expect(leaving.screen()).toContain('tenuto watch held');

  const closing = onTerminal(folder, 'watch', 'held');
  await closing.when('Bash  holding');
  closing.close();
  await closing.exited;
  expect(await status()).toBe('running');

  const cancelling = onTerminal(folder, 'watch', 'held');
  await cancelling.when('Bash  holding', KEYS.ctrlC);
  await cancelling.when('Cancel the run', `c${KEYS.enter}`);
  expect(await cancelling.exited).toBe(1);
  expect(await status()).toBe('cancelled');
});

test("control characters in a step's output never reach the terminal", async () => {
  const evil = 'A\x1b]0;title\x07B\x1b[41mC\x9b2JD\x08\x1bcE';
  const folder = world
    .folder({
      evil,
      'f.flow': 'Bash:"cat evil":x -> @review:"See {x}?" -> Bash:"cat evil; cat evil >&2; exit 1"',
    })
    .withEnv({ NO_COLOR: '1' });
  const running = onTerminal(folder, 'run', 'f.flow', '--id', 'evil');
  await running.when('❯ Approve');
  await until(async () => (await folder.json('inbox')).length > 0);
  const inbox = onTerminal(folder, 'inbox');
  await inbox.exited;
  await running.when('❯ Approve', KEYS.enter);
  await running.when('❯ Quit', KEYS.enter);
  await running.exited;
  const later = [['status'], ['logs'], ['status', '--json']].map((args) =>
    onTerminal(folder, ...args, 'evil'),
  );
  await Promise.all(later.map(({ exited }) => exited));

  for (const terminal of [running, inbox, ...later]) {
    expect(terminal.screen()).toMatch(/A.*B.*C.*D.*E/);
    for (const control of ['\x1b]', '\x07', '\x1b[41m', '\x9b', '\x08', '\x1bc', '\x1b[31m']) {
      expect(terminal.raw()).not.toContain(control);
    }
  }
});

test('a failed run offers logs, retry, edit and skip', async () => {
  const folder = world
    .folder({
      'my f.flow':
        'Bash:"echo x >> once" -> Bash:"echo x >> tries; echo its log; wrong" -> Bash:"exit 5" -> Bash:"echo end"',
    })
    .withEnv({ EDITOR: 'sed -i.old s/wrong/true/' });
  const terminal = onTerminal(folder, 'run', 'my f.flow');
  const menuAfter = (text: string) => new RegExp(`${text}[^]*❯ Quit$`);
  await terminal.when('❯ Quit', `l${KEYS.enter}`);
  await terminal.when(menuAfter('── Bash \\(2\\)\nits log'), `r${KEYS.enter}`);
  await terminal.when(menuAfter('kept from before'), `e${KEYS.enter}`);
  await terminal.when(menuAfter('exit code 5'), `s${KEYS.enter}`);
  expect(await terminal.exited).toBe(0);
  expect(terminal.screen()).toMatch(/✓ Bash {2}skipped.*\nend$/s);
  expect([folder.read('once'), folder.read('tries')]).toEqual(['x\n', 'x\nx\nx\n']);
});
