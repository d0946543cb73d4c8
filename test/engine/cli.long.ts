import { chmodSync, cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, REPOSITORY, until, useWorld } from '../support/world';

const world = useWorld();

describe('wrong usage starts nothing', () => {
  const FILES = { 'bad.flow': 'Explore:"Look"\nPlan', 'params.flow': 'Bash:"echo {{A}} {{B}}"' };

  test.each([
    [['run', 'bad.flow'], /bad\.flow:2:1\n2│ Plan\n │ \^/],
    [['run', 'absent.flow'], /absent\.flow/],
    [['run', 'params.flow'], /needs these parameters:\n {2}-p A=…\n {2}-p B=…/],
    [['run', 'params.flow', '-p', 'A=1', '-p', 'B=2', '-p', 'C=3'], /has no parameter C\. It takes A, B/],
    [['run', 'params.flow', '-p', 'A'], /NAME=value/],
    [['run', 'params.flow', '--budget', 'lots'], /amount above 0/],
    [['run', 'params.flow', '--id', 'last'], /is not `last`/],
    [['launch'], /unknown command/],
  ])('%j', async (args, message) => {
    const folder = world.folder(FILES).withEnv({ TENUTO_HOME: join(world.root, 'unused') });
    expect(await folder.tenuto(...args)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
    expect(existsSync(join(world.root, 'unused', 'server'))).toBe(false);
  });

  test('with --json, the error is the one value on stdout', async () => {
    expect(await world.folder(FILES).json('run', 'bad.flow')).toEqual({
      error: { message: expect.stringMatching(/^bad\.flow:2:1: /) },
    });
  });
});

test('a deleted folder is named as the cause', async () => {
  const { ended } = world
    .folder()
    .spawn('bash', ['-c', 'mkdir gone; cd gone; rmdir ../gone; node "$0" ls', CLI]);
  expect(await ended).toMatchObject({ code: 2, stderr: 'error: the current folder no longer exists\n' });
});

(process.platform === 'linux' ? test : test.skip)(
  'with no sandbox each run says that it will wait, and `required` refuses',
  async () => {
    const folder = world.folder({ 'f.flow': 'Plan', 'bin/bwrap': '#!/bin/sh\nexit 1' });
    chmodSync(join(folder.path, 'bin', 'bwrap'), 0o755);
    const without = folder.withEnv({ PATH: `${join(folder.path, 'bin')}:${folder.env.PATH}` });
    const refused = await without.withEnv({ TENUTO_SANDBOX: 'required' }).tenuto('run', 'f.flow');
    expect(refused).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/is required, but .*bwrap cannot make a sandbox here/),
    });
    expect((await without.tenuto('run', 'f.flow', '--headless')).stderr).toMatch(
      /^The run will wait for you before its first sandboxed command: /,
    );
  },
);

test('with no key and `claude` on the PATH, that runs the agents, and the run says so', async () => {
  const folder = world.folder({ 'f.flow': '@go -> Plan', 'bin/claude': '#!/bin/sh\nexit 1' });
  chmodSync(join(folder.path, 'bin', 'claude'), 0o755);
  const subscriber = folder.withEnv({
    ANTHROPIC_API_KEY: undefined,
    PATH: `${folder.path}/bin:${folder.env.PATH}`,
  });
  expect((await subscriber.json('run', 'f.flow', '--dry-run')).steps[1]).toMatchObject({
    runner: 'claude',
    model: 'sonnet',
  });
  expect((await subscriber.tenuto('run', 'f.flow', '--headless')).stderr).toMatch(
    /^ANTHROPIC_API_KEY is not set, so `claude` runs the agents/,
  );
});

test('--dry-run shows agents and models, with no key and no server', async () => {
  const folder = world
    .folder({ 'f.flow': 'Plan(model=opus):"Plan {{X}}" ->\n(if "risky")~> Bash:"true"' })
    .withEnv({ TENUTO_HOME: join(world.root, 'unused'), ANTHROPIC_API_KEY: undefined });
  expect(await folder.json('run', 'f.flow', '--dry-run')).toMatchObject({
    steps: [
      { name: 'Plan', line: 1, model: 'claude-opus-5-6', readOnly: true },
      { kind: 'choice', model: 'claude-haiku-5-5' },
      { name: 'Bash', text: 'true' },
    ],
    problems: [expect.stringContaining('-p X='), expect.stringContaining('ANTHROPIC_API_KEY')],
  });
  expect(existsSync(join(world.root, 'unused', 'server'))).toBe(false);
});

test('the result goes to stdout and progress to stderr, and the flow can come from stdin', async () => {
  const args = [CLI, 'run', '-', '-p', 'WHO=a=b', '--id', 'piped'];
  const { code, stdout, stderr } = await world
    .folder()
    .spawn(process.execPath, args, 'Bash:"echo hi {{WHO}}"').ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'hi a=b\n' });
  expect(stderr).toMatch(/^piped\n(● .*\n)?✓ Bash {2}echo hi a=b .*\ncompleted · .*\n$/);
});

test('--json prints the run', async () => {
  const folder = world.folder({ 'Rél ease.flow': 'Explore:notes' });
  const run = await folder.json('run', 'Rél ease.flow');
  expect(run).toMatchObject({
    id: expect.stringMatching(/^rél-ease-\w{6}$/),
    flow: 'Rél ease',
    status: 'completed',
    output: 'Done.',
    vars: { notes: 'Done.' },
    steps: [
      { id: '1', name: 'Explore', status: 'passed', ms: expect.any(Number), costUsd: run.usage.costUsd },
    ],
    questions: [],
    error: null,
  });
  expect(run.usage.costUsd).toBeGreaterThan(0);
  expect(await folder.json('status', 'rél-')).toEqual(run);
  expect(await folder.json('watch', run.id)).toEqual(run);
});

test('runs are found by id, prefix or last, and a second run with the id attaches', async () => {
  const project = world.project({
    'workflows/ship.flow': 'Bash:"echo x >> log" -> @go -> Bash:"echo {{N:1}}"',
  });
  expect(await project.tenuto('run', 'ship', '--detach', '--id', "it's-a")).toMatchObject({
    code: 0,
    stdout: "it's-a\n",
  });
  await project.tenuto('run', 'ship', '--headless', '--id', "it's-b");
  await world.folder().run('Bash:"true"');

  expect((await project.json('status', 'last')).id).toBe("it's-b");
  expect(await project.tenuto('status', "it's")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/could be it's-\w, it's-\w/),
  });
  expect((await project.tenuto('status', 'nope')).stderr).toContain("no run's id starts with nope");
  expect((await project.tenuto('status', "it'%\\")).stderr).toContain("no run's id starts with");

  const attached = project.spawn(process.execPath, [CLI, 'run', 'ship', '--id', "it's-a"]);
  await until(() => attached.output.stderr.includes("tenuto approve 'it'\\''s-a' go-1"));
  await project.tenuto('approve', "it's-a");
  expect(await attached.ended).toMatchObject({ code: 0, stdout: '1\n' });
  expect(project.read('log')).toBe('x\nx\n');

  const listed = async () =>
    (await project.json('ls', '--here')).map(({ id, status }) => `${id} ${status}`).join();
  await until(async () => (await listed()) === "it's-b waiting,it's-a completed");
  expect((await project.json('status', 'last')).id).toBe("it's-b");
  expect((await project.tenuto('approve', "it's-a")).code).toBe(1);
  expect((await project.tenuto('cancel', "it's-a")).code).toBe(1);
});

test("a folder stays in its project while an agent's command runs there", async () => {
  const tools = [{ name: 'bash', input: { command: 'touch started; until [ -e go ]; do sleep 0.05; done' } }];
  world.model.script = ({ turn, prompt }) => (turn === 1 && prompt !== 'Plan' ? { tools } : 'Done.');
  const folder = world.folder();
  const handle = await folder.start('general-purpose');
  await until(() => folder.has('started'));
  expect(folder.client().workspace.project).toBe(join(world.root, 'project'));
  expect((await folder.run('Plan')).status).toBe('completed');
  folder.write({ go: '' });
  await handle.result();
});

test('logs follows a run, and picks a step by its capture', async () => {
  const folder = world.folder();
  const handle = await folder.start(
    'Bash:"echo one; until [ -e go ]; do sleep 0.05; done; echo two >&2" -> Bash:"echo three":last',
  );
  const following = folder.spawn(process.execPath, [CLI, 'logs', handle.id, '-f']);
  await until(() => following.output.stdout.includes('one'));
  folder.write({ go: '' });
  expect((await following.ended).stdout).toBe('── Bash (1)\none\ntwo\n── Bash (2)\nthree\n');
  expect(await folder.json('logs', handle.id, 'last')).toEqual([
    { step: { id: '2', name: 'Bash' }, stream: 'stdout', text: 'three\n' },
  ]);
  expect((await folder.tenuto('logs', handle.id, 'nope')).code).toBe(1);
});

describe('the examples', () => {
  // A copy, so that no .env of this checkout is read.
  const inRepository = (env = {}) => {
    const folder = world.folder();
    for (const name of ['examples', 'docs', 'dsl'])
      cpSync(join(REPOSITORY, name), join(folder.path, name), { recursive: true });
    mkdirSync(join(folder.path, 'node_modules'));
    symlinkSync(REPOSITORY, join(folder.path, 'node_modules', 'tenuto'));
    return folder.withEnv(env);
  };

  test('the tour ends by itself with no terminal, and says what a key would add', async () => {
    const { code, stdout } = await inRepository({ ANTHROPIC_API_KEY: undefined }).tenuto(
      'run',
      'examples/tour.flow',
    );
    expect(code).toBe(0);
    expect(stdout).toMatch(/^\d+ TypeScript files, and docs on: .*language.*With ANTHROPIC_API_KEY set/s);
  });

  test('with a key, the tour has an agent sum up', async () => {
    const handle = await inRepository().client().start('examples/tour.flow');
    await handle.nextQuestion();
    await handle.answer({ decision: 'approve' });
    expect((await handle.result()).output).toMatch(/\n\nDone\.$/);
  });

  test('a program submits a flow, answers it and reads the result', async () => {
    const { stdout } = await inRepository().spawn(process.execPath, ['examples/submit.mjs']).ended;
    expect(stdout).toBe('Where should shop go?\ncompleted: Deployed shop to eu\n');
  });
});
