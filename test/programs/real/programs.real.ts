import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Home } from '../../../storage/home';
import { type Folder, isRunning, until } from '../../support/world';
import { record } from '../recordings';
import { TOKENS } from '../services/wire';
import { BIN, useRig } from './rig';
import { VENDORS } from './vendors';

const { world, services, answers, using } = useRig();
const HOUR_MS = 3_600_000;
const TEN_CENTS_A_REQUEST = JSON.stringify({
  prices: Object.fromEntries(
    ['codex', 'opencode', 'stand-in', 'gemini-2.5-pro'].map((model) => [model, { input: 0, output: 2000 }]),
  ),
});

function keep(program: string, scene: string, folder: Folder, spool: string) {
  if (!process.env.TENUTO_TEST_RECORD) return;
  record(program, scene, new Home(world.tenutoHome).spool(spool).path, {
    '/project': folder.path,
    '/home/person': world.home,
    '/programs': dirname(BIN),
    '/tmp': process.env.TENUTO_TEST_ROOT!,
  });
}

/** The processes of a program, given one of its commands: all between that and the job's supervisor. */
function ancestorsOf(pid: string): string[] {
  const [, parent] = /^\s*(\d+)/.exec(execFileSync('ps', ['-o', 'ppid=', '-p', pid]).toString())!;
  const command = execFileSync('ps', ['-ww', '-o', 'args=', '-p', parent]).toString();
  if (command.includes('tenuto-job')) return [];
  return [
    ...(command.includes(dirname(BIN)) || /^claude/.test(command) ? [parent] : []),
    ...ancestorsOf(parent),
  ];
}

/** The process that runs with exactly these arguments. Inside a sandbox, its own `$$` would mean nothing. */
function pidOf(command: string) {
  const table = execFileSync('ps', ['-eo', 'pid=,args=']).toString();
  return new RegExp(`^\\s*(\\d+) ${command}$`, 'm').exec(table)?.[1];
}

describe.each(Object.entries(VENDORS))('%s', (program, vendor) => {
  test('edits a file, counts its usage, and is not given the .env', async () => {
    const folder = using(program)
      .write({ '.env': 'DATABASE_URL=from-dotenv\n' })
      .withEnv({ DEPLOY_TOKEN: 'from-shell' });
    answers(
      { text: 'I will write the file.', call: vendor.write(join(folder.path, 'hello.txt'), 'hello\n') },
      { call: vendor.shell('cat hello.txt; printenv DATABASE_URL DEPLOY_TOKEN; true') },
      { text: 'Wrote hello.txt. The quota reached notice is in docs.' },
    );
    const run = await folder.run(`${program}(effort=high):"Write hello.txt"`);

    expect(run).toMatchObject({
      error: null,
      output: 'Wrote hello.txt. The quota reached notice is in docs.',
    });
    expect(folder.read('hello.txt')).toBe('hello\n');
    expect(services.asks[2].results[1]).toContain('hello');
    expect(services.asks[2].results[1]).not.toMatch(/from-dotenv|from-shell/);
    expect(run.usage).toMatchObject({ inputTokens: 3 * TOKENS.input, outputTokens: 3 * TOKENS.output });
    keep(program, 'edit', folder, run.steps[0].spool);
  });

  test('repairs structured output in the same conversation', async () => {
    const folder = using(program);
    const good =
      program === 'claude'
        ? { call: { name: 'StructuredOutput', input: { count: 3 } } }
        : { text: '{"count": 3}' };
    services.script = ({ text }) =>
      text.includes('That reply cannot be used') ? good : { text: 'About three.' };
    const run = await folder.run('Explore(output={count: number}):"Count the zebras":found');

    expect(run).toMatchObject({ error: null, vars: { found: { count: 3 } } });
    expect(services.asks.at(-1)!.text).toMatch(/Count the zebras.*About three/s);
    expect(run.usage.inputTokens).toBe(services.asks.length * TOKENS.input);
    keep(program, 'repair', folder, run.steps[0].spool);
  });

  test('keeps a read-only agent from writing, also after a resume', async () => {
    const folder = using(program).write({ 'kept.txt': 'original\n' });
    const tries = [
      { call: vendor.write(join(folder.path, 'new.txt'), 'new\n') },
      { call: vendor.shell('touch touched.txt') },
      { call: vendor.shell('echo changed > kept.txt') },
    ];
    answers({ call: vendor.read(join(folder.path, 'kept.txt')) }, ...tries, { text: 'Not JSON.' }, ...tries, {
      text: '{"items": []}',
    });
    const run = await folder.run('Explore:"Look around":seen -> Bash:"echo {seen.items}"');

    expect(run.error).toBeNull();
    expect(services.asks.at(-1)!.text).toContain('That reply cannot be used');
    expect(services.asks.at(-1)!.results).toHaveLength(7);
    expect(services.asks[1].results[0]).toContain('original');
    expect([folder.has('new.txt'), folder.has('touched.txt'), folder.read('kept.txt')]).toEqual([
      false,
      false,
      'original\n',
    ]);
  });

  test('lets an agent use the tools that it names', async () => {
    const folder = using(program);
    answers(
      { call: vendor.write(join(folder.path, 'new.txt'), 'new\n') },
      { call: vendor.shell('echo b > b.txt') },
      { text: 'Done.' },
    );
    const run = await folder.run('general-purpose(tools=[Write, Bash]):"Write"');

    expect(run.error).toBeNull();
    expect([folder.read('new.txt'), folder.read('b.txt')]).toEqual(['new\n', 'b\n']);
    expect(services.asks[0].tools.join()).not.toMatch(/web|grep/i);
  });

  test('decides a condition with no tools', async () => {
    const folder = using(program);
    answers({ text: '{"reason": "It says so.", "condition_1": true}' });
    const run = await folder.run('Bash:"echo all green" (if "the tests pass")~> Bash:"echo ship"');

    expect(run).toMatchObject({ error: null, output: 'ship' });
    expect(services.asks[0].tools.filter((tool) => !vendor.inertTools?.includes(tool))).toEqual([]);
  });

  test('resumes its conversation after kill -9, and leaves no command behind', async () => {
    const folder = using(program);
    const slow = `sleep ${process.pid}`;
    answers(
      { call: vendor.shell('echo once >> count.txt') },
      { call: vendor.shell(`true && ${slow}`) },
      { text: 'Finished.' },
    );
    const handle = await folder.start(`${program}:"Count the zebras"`);
    const command = await until(() => pidOf(slow));
    const processes = ancestorsOf(command);
    expect(processes).not.toEqual([]);
    process.kill(Number(processes.at(-1)), 'SIGKILL');
    const run = await handle.result();

    expect(run).toMatchObject({ error: null, output: 'Finished.' });
    expect(services.asks.at(-1)!.text).toMatch(/Count the zebras.*echo once.*You were interrupted/s);
    expect(folder.read('count.txt')).toBe('once\n');
    expect([command, ...processes].filter(isRunning)).toEqual([]);
    keep(program, 'killed', folder, run.steps[0].spool);
  });

  test("reads the project's notes, and takes @file in a value as text", async () => {
    const folder = using(
      program,
      world.project({ 'CLAUDE.md': 'Zebras are striped.', '.env': 'A=from-dotenv', 'a.txt': 'from-file' }),
    );
    answers({ text: 'Done.' });
    const run = await folder.run('Bash:"echo see @.env and @a.txt":said -> Plan:"{said}"');

    expect(run.error).toBeNull();
    expect(services.asks[0].text).toContain('Zebras are striped.');
    expect(services.asks[0].text).toContain('@a.txt');
    expect(services.asks[0].text).not.toMatch(/from-dotenv|from-file/);
  });

  test('takes a prompt of over 1 MB', async () => {
    const folder = using(program).write({ 'big.txt': `${'a b '.repeat(280_000)}needle` });
    services.script = ({ text, results }) => {
      const file = /Read it from (\S+),/.exec(text)?.[1];
      if (file && results.length === 0) return { call: vendor.shell(`tail -c 20 ${file}`) };
      return { text: text.includes('a b needle') ? 'Found.' : 'Missing.' };
    };
    expect(await folder.run(`Bash:"cat big.txt":big -> ${program}:"{big}"`)).toMatchObject({
      error: null,
      output: 'Found.',
    });
  });

  test('waits for a quota until the stated time', async () => {
    const folder = using(program, world.project());
    const reset = new Date(Date.now() + 2 * HOUR_MS);
    services.script = () => ({ error: vendor.quota(reset) });
    const handle = await folder.start(`${program}:"Work"`);
    const step = await until(async () =>
      (await handle.status()).steps.find(({ retryAt, status }) => retryAt || status === 'failed'),
    );
    await handle.cancel();

    expect(step.action).toContain(`rate limit on ${program}`);
    expect(Date.parse(step.retryAt!) / HOUR_MS).toBeCloseTo(reset.getTime() / HOUR_MS, 1);
    keep(program, 'quota', folder, step.spool);
  });

  test('is stopped at the budget, and goes on when it is raised', async () => {
    const folder = using(program, world.project({ '.tenuto/config.yaml': TEN_CENTS_A_REQUEST }));
    let isRaised = false;
    services.script = async () => {
      // No model answers at once.
      await sleep(400);
      return isRaised ? { text: 'Done.' } : { call: vendor.shell(`echo ${services.asks.length}`) };
    };
    const budgetUsd = program === 'claude' ? 0.008 : 0.5;
    const handle = await folder.start(`${program}:"Count the zebras"`, { budgetUsd });
    expect((await handle.nextQuestion())?.name).toBe('budget');
    const { usage } = await handle.status();
    expect(usage.costUsd / budgetUsd).toBeLessThan(1.3);
    // Those that were broken off are counted too.
    expect(usage.inputTokens).toBeGreaterThanOrEqual((services.asks.length - 1) * TOKENS.input);
    isRaised = true;
    await handle.answer({ text: '5' });

    expect(await handle.result()).toMatchObject({ error: null, output: 'Done.' });
    expect(services.asks.at(-1)!.text).toMatch(/Count the zebras.*echo 1/s);
  });

  test('fails the run when its key is refused', async () => {
    const folder = using(program);
    const error =
      program === 'gemini'
        ? { status: 400, message: 'API key not valid.' }
        : { status: 401, message: 'Incorrect API key provided.' };
    answers({ error });
    const run = await folder.run(`${program}:"Work" (if failed)~> Bash:"echo handled"`);

    expect(run.status).toBe('failed');
    expect(run.error!.message).toContain('is logged in');
    keep(program, 'refused', folder, run.steps[0].spool);
  });
});

const SPEND_CAP = {
  status: 429,
  code: 'enforced_spend_limit_reached',
  message: 'You have reached your API usage limits: your organization has crossed its monthly threshold.',
};
const NO_CREDIT = {
  status: 429,
  type: 'insufficient_quota',
  message: 'You have no credits remaining.',
  fields: { code: 'credit_balance_exhausted' },
};

test.each([
  ['claude', SPEND_CAP],
  ['codex', NO_CREDIT],
  [
    'gemini',
    {
      status: 429,
      type: 'RESOURCE_EXHAUSTED',
      message: 'Your project has exceeded its monthly spending cap.',
    },
  ],
  ['qwen', NO_CREDIT],
  ['opencode', NO_CREDIT],
])('%s fails the run when the money is gone', async (program, error) => {
  const key =
    program === 'claude' ? { ANTHROPIC_API_KEY: services.key, CLAUDE_CODE_OAUTH_TOKEN: undefined } : {};
  const folder = using(program, world.project()).withEnv(key);
  services.script = () => ({ error });
  const handle = await folder.start(`${program}:"Work"`);
  const step = await until(async () =>
    (await handle.status()).steps.find(({ retryAt, status }) => retryAt || status === 'failed'),
  );
  if (step.retryAt) await handle.cancel();
  expect([step.status, step.retryAt && step.action]).toEqual(['failed', undefined]);
});

test.each(['codex', 'gemini'])('%s is not left to sit out a rate limit unseen', async (program) => {
  const folder = using(program, world.project());
  answers({
    error: { status: 429, message: 'Too busy. Please retry in 120s.', headers: { 'retry-after': '120' } },
  });
  const handle = await folder.start(`${program}:"Work"`);
  const step = await until(async () => (await handle.status()).steps.find(({ retryAt }) => retryAt));
  await handle.cancel();
  expect(step.action).toContain(`rate limit on ${program}`);
});

describe('claude', () => {
  test('stops at the budget, and goes on when it is raised', async () => {
    const folder = using('claude');
    answers({ call: VENDORS.claude.shell('true') }, { text: 'Done.' });
    const handle = await folder.start('claude:"Work"', { budgetUsd: 0.001 });
    await handle.nextQuestion();
    expect(services.asks).toHaveLength(1);
    await handle.answer({ text: '1' });
    const run = await handle.result();

    expect(run).toMatchObject({ output: 'Done.', usage: { inputTokens: 2 * TOKENS.input } });
    keep('claude', 'budget', folder, run.steps[0].spool);
  });

  test('falls back to the next model when the API limits one', async () => {
    const folder = using(
      'claude',
      world.project({ '.tenuto/config.yaml': 'fallbackModels: [opus, sonnet]' }),
    ).withEnv({
      CLAUDE_CODE_OAUTH_TOKEN: undefined,
      ANTHROPIC_API_KEY: world.model.key,
    });
    services.script = ({ model }) =>
      model.includes('opus')
        ? { error: { status: 429, headers: { 'retry-after': '50' } } }
        : { text: 'Done.' };
    const run = await folder.run('claude(model=opus):"Work"');

    expect(run.steps[0]).toMatchObject({ status: 'passed', model: 'claude-sonnet-5-6' });
    expect(services.asks.filter(({ model }) => model.includes('opus'))).toHaveLength(1);
  });
});
