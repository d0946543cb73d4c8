import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KEYS, onTerminal } from '../support/terminal';
import { type Folder, useWorld } from '../support/world';

const world = useWorld();

const logOf = (tool: string) => readFileSync(join(__dirname, '..', 'display', 'logs', `${tool}.txt`), 'utf8');

/** What a run shows once it has failed. With the command above it, that must fit the screen, with no line broken by it. */
async function screenOf(folder: Folder, ...args: string[]) {
  const terminal = onTerminal(folder, ...args);
  await (args[0] === 'run' ? terminal.when('❯ Quit') : terminal.exited);
  const screen = terminal.screen();
  const { active } = terminal.emulator.buffer;
  const broken = screen.split('\n').filter((_, row) => active.getLine(row)!.isWrapped);
  if (args[0] === 'run') await terminal.when('❯ Quit', KEYS.enter);
  await terminal.exited;
  expect(broken).toEqual([]);
  expect(screen.split('\n').length).toBeLessThanOrEqual(22);
  return screen;
}

test('the items that failed are named everywhere, and the rest are folded', async () => {
  const folder = world.folder({
    check: 'echo "checking $1"; case $1 in f7.ts|f11.ts) echo "no such module" >&2; exit 1;; esac',
    'f.flow': 'Bash:"seq -f f%g.ts 12":files -> each({files}, as=file) => [Bash:"sh check {file}"]',
  });
  for (const args of [
    ['run', 'f.flow', '--id', 'items'],
    ['status', 'items'],
  ]) {
    const screen = await screenOf(folder, ...args);
    expect(screen).toMatch(
      /✗ Bash \[10✓ 2✗] {2}sh check f7\.ts .*\n +✗ f7\.ts {2}exit code 1 no such module .*\n +✗ f11\.ts /,
    );
    expect(screen).toContain(
      '2 of 12 items failed: f7.ts, f11.ts\nBash · f7.ts: exit code 1\n│ checking f7.ts\n│ no such module',
    );
    expect(screen).toContain('tenuto logs items --failed');
    expect(screen).not.toMatch(/f8\.ts|\{file}/);
  }

  const headings = async (...args: string[]) =>
    (await folder.tenuto('logs', 'items', ...args)).stdout.match(/(?<=── ).*(?= \()/g);
  expect(await headings('--failed')).toEqual(['Bash · f7.ts', 'Bash · f11.ts']);
  expect(await headings('f1.ts')).toEqual(['Bash · f1.ts']);
  expect((await folder.tenuto('status', 'items', '--markdown')).stdout).toContain('(f7.ts, f11.ts)');
  const { stderr } = await folder.tenuto('watch', 'items');
  expect(stderr).toMatch(/✗ Bash · f11\.ts {2}sh check f11\.ts .*\n✓ Bash {2}10 passed\n/);
  expect(stderr).not.toContain('f8.ts');
  expect(readFileSync(join(world.tenutoHome, 'notifications.log'), 'utf8')).toContain(
    'Bash, for 2 of 12 items (f7.ts, f11.ts): exit code 1',
  );
});

test('a question names its item', async () => {
  const folder = world.folder({ 'f.flow': 'each(["eu"], as=region) => [@review:"Deploy?"]' });
  expect((await folder.tenuto('run', 'f.flow', '--headless', '--id', 'asks')).stderr).toContain(
    '? review-1 · eu',
  );
  expect((await folder.tenuto('status', 'asks', '--markdown')).stdout).toContain('`review-1 · eu`');
});

test('a secret is in no name and no label', async () => {
  const folder = world.folder({
    'f.flow':
      '---\nparams:\n  KEY: {secret: true}\n---\nBash:"echo key {{KEY}}":keys -> each({keys}, as=key) => [Bash:"false {key}"]',
  });
  const { stdout, stderr } = await folder.tenuto('run', 'f.flow', '-p', 'KEY=hunter2', '--json');
  expect(stderr).toContain('✗ Bash · key [secret]  false key [secret]');
  expect(stdout + stderr).not.toMatch(/hunter2|sealed/);
});

test('a long flow that fails in its tests shows the failure, not the log', async () => {
  const folder = world.folder({
    log: logOf('jest'),
    'f.flow': `${'@value:"x" -> '.repeat(30)}Bash:"cat log >&2; exit 1" -> @review`,
  });
  expect(await screenOf(folder, 'run', 'f.flow')).toMatch(
    /✗ Bash {2}cat log[^]*adds up the prices[^]*Received: 6[^]*2 failed, 30 passed[^]*tenuto resume/,
  );
});

test('a bundled flow shows neither its plumbing nor its prompts', async () => {
  const folder = world.folder({ log: logOf('pytest') });
  const screen = await screenOf(
    folder,
    'run',
    'lite-fix',
    '-p',
    'BUG=the total',
    '-p',
    'TEST_COMMAND=cat log; exit 1',
  );
  expect(screen).toMatch(/✗ Bash \[3✗] {2}run-tests[^]*assert 6 == 5/);
  expect(screen).not.toMatch(/@call|@value|\(if |Find the cause|PASSED/);
});

test('`do` says why it gave up, and not what it told the model', async () => {
  const intent = {
    reason: 'x',
    action: 'start',
    flow: 'quik',
    params: [],
    run: '',
    question: '',
    step: '',
    text: '',
  };
  world.model.script = () => ({ json: intent });
  const screen = await screenOf(world.folder(), 'do', 'rename the flag');
  expect(screen).toMatch(
    /no usable reply.*\n│ there is no flow `quik`; did you mean `quick`\?\nNothing was done/,
  );
  expect(screen).not.toMatch(/Your last reply|@understand|[{}]/);
});
