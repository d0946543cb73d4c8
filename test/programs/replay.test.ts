import { PROGRAMS } from '../../dsl/programs';
import { type Folder, isRunning, until, useWorld } from '../support/world';
import { recording } from './recordings';
import { type Cue, sessionOf, stage, valueOf } from './stage';

const world = useWorld();

const WROTE = 'Wrote hello.txt. The quota reached notice is in docs.';

async function logOf(handle) {
  let text = '';
  for await (const entry of handle.logs()) text += entry.text;
  return text;
}

/** A take whose text is changed wherever it occurs. */
const edited = (take: Cue, from: string | RegExp, to: string): Cue => ({
  ...take,
  stdout: take.stdout.map((line) => line.replaceAll(from, to)),
});

/** Held back where its shell command ends. */
const inMidCommand = (take: Cue): Cue => ({
  ...take,
  pausesAt: take.stdout.findLastIndex((line) => line.includes('"tool_result"')),
});

describe.each(Object.keys(PROGRAMS))('%s', (program) => {
  test('gives its reply, its usage and a readable log, and talk of a quota is an answer', async () => {
    const { folder, calls } = stage(world, recording(program, 'edit'));
    const handle = await folder.start(`${program}:"Write hello.txt"`);
    const run = await handle.result();

    // Three requests of 600 new, 400 cached and 50 output tokens. An unknown model counts as the dearest.
    const costUsd = program === 'claude' ? 0.00522 : 0.0267;
    expect(run).toMatchObject({ output: WROTE, usage: { inputTokens: 3000, outputTokens: 150, costUsd } });
    expect(calls()[0].prompt).toMatch(/one step of a workflow.*Write hello\.txt$/s);
    const log = await logOf(handle);
    expect(log).toMatch(
      /^I will write the file\.\n→ .*hello\.txt\n.*→ .*cat hello\.txt.*\n {2}hello\nWrote hello/s,
    );
    expect(log).not.toContain('"type"');
  });

  test('runs a built-in agent, and repairs its reply in the same session', async () => {
    const takes = recording(program, 'repair');
    const { folder, calls } = stage(world, takes);
    const run = await folder
      .withEnv({ TENUTO_RUNNER: program })
      .run('Explore(output={count: number}):"Count":found');

    // Claude Code asks its model once more by itself.
    const requests = program === 'claude' ? 3 : 2;
    expect(run).toMatchObject({ vars: { found: { count: 3 } }, usage: { inputTokens: requests * 1000 } });
    expect(calls()[1].args).toContain(sessionOf(takes[0]));
    expect(calls()[1].prompt).toMatch(/^That reply cannot be used/);
  });

  test('is resumed after it was killed, and its command is ended', async () => {
    const [killed, resumed] = recording(program, 'killed');
    const { folder, calls } = stage(world, [{ ...killed, startsCommand: true }, resumed]);
    const run = await folder.run(`${program}:"Count"`);

    expect(run.output).toBe('Finished.');
    expect(calls()[1].args).toContain(sessionOf(killed));
    expect(calls()[1].prompt).toMatch(/^You were interrupted/);
    expect(isRunning(calls()[0].commandPid!)).toBe(false);
  });

  test('a refused key fails the run, even with exit code 0', async () => {
    const { folder } = stage(world, [{ ...recording(program, 'refused')[0], code: 0 }]);
    const run = await folder.run(`${program}:"Work" (if failed)~> Bash:"echo handled"`);
    expect(run.error?.message).toMatch(/API key.*is logged in/s);
  });

  test('a quota notice is a wait, and holds the next step too', async () => {
    const notice = edited(recording(program, 'quota')[0], /(?<="resetsAt":)\d+/g, '4102444800');
    const { folder, calls } = stage(world, [notice]);
    const client = folder.client();
    const waitOf = async () => {
      const handle = await client.start({ text: `${program}(model=held):"Work"` });
      const step = await until(async () => (await handle.status()).steps.find(({ retryAt }) => retryAt));
      await handle.cancel({ wait: false });
      return step;
    };
    const [first, second] = [await waitOf(), await waitOf()];

    expect(first.action).toMatch(new RegExp(`^rate limit on ${program}: .*(limit|quota)`, 'i'));
    expect(second.action).toBe(first.action);
    expect(calls()).toHaveLength(1);
  });
});

describe('limits', () => {
  const [edit] = recording('claude', 'edit');
  const limitedUntil = (seconds: number) =>
    edited(recording('claude', 'quota')[0], /(?<="resetsAt":)\d+/g, String(seconds));

  test('the step goes on at the stated time', async () => {
    const reset = Math.ceil(Date.now() / 1000) + 2;
    const { folder, calls } = stage(world, [limitedUntil(reset), edit]);
    expect((await folder.run('claude(model=fable):"Write"')).output).toBe(WROTE);
    expect(calls()[1].at).toBeGreaterThanOrEqual(reset * 1000);
    expect(calls()[1].prompt).toBe(calls()[0].prompt);
  });

  test('claude falls back along fallbackModels', async () => {
    const project = world.project({ '.tenuto/config.yaml': 'fallbackModels: [opus, sonnet, haiku]' });
    const { folder, calls } = stage(world, [limitedUntil(4102444800), edit], project);
    const run = await folder.run('claude(model=opus):"Write"');

    expect(calls().map((call) => valueOf('--model', call))).toEqual(['opus', 'sonnet']);
    expect(run.steps[0]).toMatchObject({ status: 'passed', model: 'claude-sonnet-5-6' });
  });
});

describe('money', () => {
  test('claude is given its share of what is left, and goes on when the budget is raised', async () => {
    const { folder, calls } = stage(world, recording('claude', 'budget'));
    const handle = await folder.start('claude:"Work"', { budgetUsd: 0.001 });
    expect((await handle.nextQuestion())?.name).toBe('budget');
    await handle.answer({ text: '1' });

    expect(await handle.result()).toMatchObject({ output: 'Done.', usage: { costUsd: 0.00348 } });
    expect(calls().map((call) => Number(valueOf('--max-budget-usd', call)))).toEqual([
      0.001,
      expect.closeTo(0.38, 1),
    ]);
  });

  test('a final reply that uses up the share of claude is the output', async () => {
    const over = edited(
      recording('claude', 'edit')[0],
      '"subtype":"success"',
      '"subtype":"error_max_budget_usd"',
    );
    const { folder, calls } = stage(world, [over, recording('claude', 'budget')[1]]);
    expect((await folder.run('claude:"Write"')).output).toBe(WROTE);
    expect(calls()).toHaveLength(1);
  });

  test('a step that is cancelled while it waits for a limit counts what it spent before', async () => {
    const [edit] = recording('claude', 'edit');
    const quota = edited(recording('claude', 'quota')[0], /(?<="resetsAt":)\d+/g, '4102444800');
    const worked = edit.stdout.slice(0, inMidCommand(edit).pausesAt! + 1);
    const { folder } = stage(world, [{ ...quota, stdout: [...worked, ...quota.stdout] }]);
    const handle = await folder.start('claude(model=spent):"Work"');
    await until(async () => (await handle.status()).steps[0]?.retryAt);
    expect((await handle.cancel()).usage.costUsd).toBeCloseTo(0.00348, 5);
  });

  test('a program that takes no budget is stopped between requests', async () => {
    const [edit] = recording('qwen', 'edit');
    const pausesAt = edit.stdout.findIndex((line) => line.includes('"tool_result"')) + 1;
    const { folder, calls } = stage(world, [{ ...edit, pausesAt }]);
    const handle = await folder.start('qwen:"Work"', { budgetUsd: 0.001 });

    expect((await handle.nextQuestion())?.name).toBe('budget');
    expect(isRunning(calls()[0].pid)).toBe(false);
    await handle.cancel();
  });

  test.each(Object.keys(PROGRAMS))('%s is not free when its usage is malformed', async (program) => {
    const counts = /(?<="(\w*tokens|\w*Tokens|input|output|cached|cost|costUSD)":)[\d.e-]+/g;
    const takes = ['-7', '"many"'].map((count) => edited(recording(program, 'edit')[0], counts, count));
    const run = await stage(world, takes).folder.run(`${program}:"a" -> ${program}:"b"`);
    expect(run.output).toBe(WROTE);
    for (const { costUsd } of run.steps) expect(costUsd).toBeGreaterThan(0.01);
  });

  test('a cancelled step ends its processes, and what it spent is counted', async () => {
    const { folder, calls } = stage(world, [
      { ...inMidCommand(recording('claude', 'edit')[0]), startsCommand: true },
    ]);
    const handle = await folder.start('claude:"Work"');
    await until(async () => (await handle.status()).steps[0]?.action?.includes('cat hello.txt'));
    const run = await handle.cancel();

    expect(run.usage).toMatchObject({ inputTokens: 2000, costUsd: 0.00348 });
    expect([calls()[0].pid, calls()[0].commandPid!].filter(isRunning)).toEqual([]);
  });
});

describe('a program that misbehaves', () => {
  const [edit] = recording('codex', 'edit');
  let impatient: Folder;
  beforeAll(() => {
    impatient = world.project({ '.tenuto/config.yaml': 'stallSeconds: 2' });
  });

  test('one that stalls is resumed, and one that never exits is ended', async () => {
    const stalled = { ...edit, pausesAt: edit.stdout.length - 1 };
    const { folder, calls } = stage(world, [stalled, { ...edit, code: undefined }], impatient);

    expect((await folder.run('codex:"Write"')).output).toBe(WROTE);
    expect(calls()[1].args).toContain(sessionOf(edit));
    expect(calls().map(({ pid }) => isRunning(pid))).toEqual([false, false]);
  });

  test('a silent command is given longer than a silent model', async () => {
    const pausesAt = edit.stdout.findLastIndex((line) => line.includes('command_execution'));
    const busy = stage(world, [{ ...edit, pausesAt }], impatient);
    const handle = await busy.folder.start('codex:"Write"');
    await until(async () => (await handle.status()).steps[0]?.action?.includes('cat hello'));
    // This one falls silent later, and is given up first.
    await stage(world, [{ ...edit, pausesAt: 1 }, edit], impatient).folder.run('codex:"Write"');
    busy.go();

    expect((await handle.result()).output).toBe(WROTE);
    expect(busy.calls()).toHaveLength(1);
  });

  test('exit code 0 with no result fails the step, and retry= resumes the session', async () => {
    const { folder, calls } = stage(world, [{ ...edit, stdout: edit.stdout.slice(0, -1), stderr: [] }, edit]);

    expect((await folder.run('codex(retry=1):"Write"')).output).toBe(WROTE);
    expect(calls()[1].prompt).toContain('That attempt failed: codex: it exited with code 0 and no result');
    expect(calls()[1].args).toContain(sessionOf(edit));
  });

  test('one that lost its session starts the task again', async () => {
    const lost = {
      stdout: [],
      stderr: ['Error: thread/resume failed: no rollout found for thread id 1'],
      code: 1,
    };
    const { folder, calls } = stage(world, [recording('codex', 'killed')[0], lost, edit]);

    expect((await folder.run('codex:"Write"')).output).toBe(WROTE);
    expect(calls()[2].args).not.toContain('resume');
    expect(calls()[2].prompt).toBe(calls()[0].prompt);
  });

  test('one that keeps dying fails the step', async () => {
    const { folder, calls } = stage(world, Array(9).fill(recording('codex', 'killed')[0]));
    expect((await folder.run('codex:"Write"')).error?.message).toContain('exited with code 137');
    expect(calls()).toHaveLength(6);
  });
});

test('a new worker attaches to the running program, and repeats nothing', async () => {
  const { folder, calls, go } = stage(world, [inMidCommand(recording('claude', 'edit')[0])], world.project());
  const handle = await folder.start('claude:"Write"');
  const live = await until(async () =>
    (await handle.status()).steps.find(({ action }) => action?.includes('cat hello')),
  );
  expect(live.costUsd).toBeCloseTo(0.00348);

  const { workerPid } = await folder.client().services.up();
  process.kill(workerPid!, 'SIGKILL');
  await until(() => !isRunning(workerPid!));
  await folder.client().services.up();
  go();

  expect(await handle.result()).toMatchObject({ output: WROTE, usage: { inputTokens: 3000 } });
  expect(calls()).toHaveLength(1);
  expect((await logOf(handle)).match(/I will write|cat hello|Wrote hello/g)).toHaveLength(3);
});

describe('what a program is given', () => {
  test('its own login, and no other secret or line of .env', async () => {
    const key = 'sk-made-up-key-of-some-length';
    const base = world.folder({
      '.env': `CODEX_API_KEY=${key}\nDATABASE_URL=db\nNAMED=yes\nGEMINI_API_KEY=other`,
    });
    const { folder, calls } = stage(world, [edited(recording('codex', 'edit')[0], 'in docs', key)], base);
    const run = await folder.withEnv({ DEPLOY_TOKEN: 'token' }).run('codex(env=[NAMED]):"Write"');

    const { CODEX_API_KEY, NAMED, DATABASE_URL, GEMINI_API_KEY, DEPLOY_TOKEN } = calls()[0].env;
    expect([CODEX_API_KEY, NAMED]).toEqual([key, 'yes']);
    expect([DATABASE_URL, GEMINI_API_KEY, DEPLOY_TOKEN]).toEqual([undefined, undefined, undefined]);
    expect(run.output).toMatch(/notice is \[secret\]\.$/);
  });

  test('a 1 MB prompt, on stdin', async () => {
    const { folder, calls } = stage(
      world,
      recording('gemini', 'edit'),
      world.folder({ big: 'é'.repeat(1e6) }),
    );
    await folder.run('Bash:"cat big":big -> gemini:"{big}"');
    expect(calls()[0].prompt.endsWith(`\n${'é'.repeat(1e6)}`)).toBe(true);
  });

  test("no Claude model, if it is another vendor's", async () => {
    const { folder, calls } = stage(world, Array(2).fill(recording('gemini', 'edit')[0]));
    await folder.withEnv({ TENUTO_RUNNER: 'gemini' }).run('Plan(model=opus):"a" -> Plan(model=flash):"b"');
    expect(calls().map((call) => valueOf('--model', call))).toEqual([undefined, 'flash']);
  });

  test('the changes to review, since a reviewer has no shell', async () => {
    const { folder, calls } = stage(world, recording('claude', 'edit'));
    const setUp =
      'git init -q; echo old > a; git add a; git -c user.name=a -c user.email=a@a commit -qm a; echo new > a; touch b';
    await folder.run(`Bash:"${setUp}" -> code-reviewer:"Review"`);
    expect(calls()[0].prompt).toMatch(/\?\? b\n.*-old\n\+new/s);
  });

  test('with no key, claude decides conditions, with the fast model and no tools', async () => {
    const verdict = JSON.stringify(JSON.stringify({ reason: 'Green.', condition_1: true })).slice(1, -1);
    const { folder, calls } = stage(world, [edited(recording('claude', 'edit')[0], WROTE, verdict)]);

    expect((await folder.run('Bash:"echo green" (if "it is green")~> Bash:"echo ship"')).output).toBe('ship');
    expect([valueOf('--model', calls()[0]), valueOf('--tools', calls()[0])]).toEqual(['haiku', '']);
  });
});

test('a program that is not installed stops the run before it starts', async () => {
  const { code, stderr } = await world
    .folder({ 'f.flow': 'Bash:"true" -> codex:"Work"' })
    .tenuto('run', 'f.flow');
  expect(code).toBe(2);
  expect(stderr).toContain('npm install -g @openai/codex');
});
