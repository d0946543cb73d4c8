import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunHandle } from '../../index';
import { dayOf } from '../../protocol/days';
import { SpendLog } from '../../record/spend-log';
import { repository } from '../plans/support';
import { recording } from '../programs/recordings';
import { stage } from '../programs/stage';
import { sampleOf } from '../support/model-service';
import { gate, isRunning, until, useWorld } from '../support/world';

const world = useWorld();

/** On sonnet, 10,000 tokens out cost ten cents. */
const TEN_CENTS = { input_tokens: 0, output_tokens: 10_000 };
const LOOK = [{ name: 'glob', input: { pattern: '*' } }];

function spend(turns: number) {
  world.model.script = ({ turn }) => ({
    usage: TEN_CENTS,
    ...(turn < turns ? { tools: LOOK } : { text: 'Done.' }),
  });
}

const setCap = (cap: number | string) =>
  writeFileSync(join(world.tenutoHome, 'config.yaml'), `dailyBudget: ${cap}`);

/** Lets the runs spend this much more today, and returns what they have spent. */
async function allow(usd: number) {
  const { spentUsd } = (await world.folder().client().cost()).today;
  rmSync(join(world.tenutoHome, 'spending', 'answers.json'), { force: true });
  setCap(spentUsd + usd);
  return spentUsd;
}

afterEach(async () => {
  const client = world.folder().client();
  for (const { id } of await client.list({ open: true }))
    await (await client.find(id)).cancel({ force: true });
  await client.close();
});

const askerOf = (run: RunHandle) => until(async () => (await run.summary()).waitsForDailyBudget?.askedIn);

test('each request counts once, and the totals are those of the runs, also with no log', async () => {
  const held = gate();
  world.afterTest(held.open);
  world.model.script = async ({ body, turn }) => {
    const schema = body.output_config?.format?.schema;
    if (schema) return { usage: TEN_CENTS, json: sampleOf(schema) };
    if (turn === 2 && JSON.stringify(body.messages).includes('Slowly')) await held.opened;
    return { usage: TEN_CENTS, ...(turn < 2 ? { tools: LOOK } : { text: 'Done.' }) };
  };
  const staged = stage(world, recording('codex', 'edit'), repository(world));
  const folder = staged.folder.withEnv({ ANTHROPIC_API_KEY: world.model.key });
  folder.write({
    'mixed.flow': 'Plan(model=opus) (if it went well)~> Bash:"true" -> Plan:"Again":second',
    'flaky.flow': 'Plan -> Bash:"test -e ok" -> codex:"Write hello.txt"',
  });
  const client = folder.client();
  const mixed = await (await client.start('mixed.flow')).result();
  await (await client.fork(mixed.id, { from: 'second' })).run.result();
  const failed = await (await client.start('flaky.flow')).result();
  folder.write({ ok: '' });
  expect((await (await client.resume(failed.id)).result()).status).toBe('completed');

  // Its agent has not yet reported to it.
  const open = await folder.start('Plan:"Slowly"');
  await until(
    () => world.model.requests.filter(({ body }) => JSON.stringify(body).includes('Slowly')).length === 2,
  );
  await open.pause();
  expect((await folder.tenuto('ls', '--open')).stdout).toMatch(/paused .* \$0\.10/);

  const runs = await Promise.all(
    (await client.list()).map(async ({ id }) => (await client.find(id)).status()),
  );
  const totalUsd = runs.reduce((sum, { usage }) => sum + usage.costUsd, 0);
  const report = await folder.json('cost', '--by', 'day,model');
  const day = dayOf(Date.now());
  expect(report.total.costUsd).toBeCloseTo(totalUsd, 6);
  expect(report.rows).toMatchObject([
    { day, model: 'claude-sonnet-5-6', costUsd: 0.7, guessedUsd: 0 },
    { day, model: 'claude-opus-5-6', costUsd: 0.4, guessedUsd: 0 },
    { day, model: 'codex', costUsd: 0.0267, guessedUsd: 0.0267 },
    { day, model: 'claude-haiku-5-5', costUsd: 0.005 },
  ]);
  expect((await folder.tenuto('cost')).stdout).toMatch(/~\$0\.03 .* codex.*no known price for codex/s);

  held.open();
  await open.unpause();
  await open.result();
  const byFlow = async () => (await client.cost({ by: ['flow'] })).rows.map(({ guessedUsd, ...row }) => row);
  const before = await byFlow();
  expect(before.map(({ flow }) => flow)).toEqual(['mixed', 'flaky', expect.any(String)]);
  rmSync(join(world.tenutoHome, 'spending'), { recursive: true });
  expect(await byFlow()).toEqual(before);
  expect(await byFlow()).toEqual(before);
  expect((await folder.tenuto('cost', '--by', 'model', '--csv')).stdout).toContain(
    'model,inputTokens,outputTokens,costUsd,guessedUsd\nclaude-sonnet-5-6,0,80000,0.8,0\nclaude-opus-5-6,0,20000,0.4,0\n',
  );

  // The server is slow to delete a run, so this is one that it has never had.
  const deleted = { at: Date.now(), run: 'gone-1', flow: 'gone', project: folder.path, model: 'codex' };
  new SpendLog(world.tenutoHome).add({ ...deleted, inputTokens: 0, outputTokens: 1, costUsd: 0.001 });
  expect(await byFlow()).toEqual([...before, expect.objectContaining({ flow: 'gone', costUsd: 0.001 })]);
});

test('at the daily budget all runs wait, and one question is asked', async () => {
  spend(3);
  await allow(0.25);
  const here = world.folder();
  const lifting = world.project({
    '.tenuto/config.yaml': 'dailyBudget: off',
    '.env': 'TENUTO_DAILY_BUDGET=99',
  });
  const runs = await Promise.all([
    here.start('Plan || Plan || Plan', { unattended: true, fallback: 'auto-approve' }),
    here.start('Plan || Plan || Plan'),
    lifting.start('Plan || Plan || Plan'),
  ]);
  const client = here.client();
  const [asker, ...rest] = await Promise.all(runs.map(askerOf));
  expect(rest).toEqual([asker, asker]);
  expect(await client.inbox()).toMatchObject([{ run: asker, name: 'daily-budget' }]);
  expect(world.model.requests).toHaveLength(3);
  const notices = () =>
    here
      .within('../../home/.tenuto')
      .read('notifications.log')
      .match(/needs you/g) ?? [];
  await until(() => notices().length);

  const others = runs.filter(({ id }) => id !== asker);
  const [ls, status, headless] = await Promise.all([
    here.tenuto('ls', '--open'),
    here.tenuto('status', others[0].id),
    here.tenuto('watch', others[0].id, '--headless'),
  ]);
  expect(ls.stdout.match(/waiting for the daily budget/g)).toHaveLength(2);
  expect(status.stdout).toContain(`${asker} asks for more`);
  expect(headless.code).toBe(4);
  expect(notices()).toHaveLength(1);

  await (await client.find(asker)).cancel();
  const next = await until(async () => (await client.inbox())[0]);
  await (await client.find(next.run)).answer({ decision: 'approve' });
  setCap('off');
  for (const run of others)
    expect(await run.result()).toMatchObject({ status: 'completed', usage: { costUsd: 0.9 } });
});

test('a refusal keeps the runs waiting, through a kill and past their timeouts, until the setting is raised', async () => {
  spend(2);
  await allow(0.05);
  const folder = world.folder();
  const run = await folder.start('Plan(timeout=6s)');
  const { id, askedAt } = (await run.nextQuestion())!;
  const { workerPid } = await folder.client().services.up();
  process.kill(workerPid!, 'SIGKILL');
  await until(() => !isRunning(workerPid!));
  expect(await run.answer({ decision: 'reject' })).toEqual({ taken: true, question: id });
  await until(async () => (await run.summary()).waitsForDailyBudget?.isDeclined);
  expect(await run.answer({ decision: 'approve' })).toMatchObject({
    reason: expect.stringContaining('raise dailyBudget'),
  });
  await until(() => Date.now() > Date.parse(askedAt) + 6000);
  expect(await run.status()).toMatchObject({ status: 'waiting', questions: [] });
  expect(world.model.requests).toHaveLength(1);

  await allow(1);
  expect(await run.result()).toMatchObject({ status: 'completed', usage: { costUsd: 0.2 } });
});

test('a program is stopped at the daily budget, and an answer lets it go on', async () => {
  const [edit] = recording('qwen', 'edit');
  const pausesAt = edit.stdout.findIndex((line) => line.includes('"tool_result"')) + 1;
  const { folder, calls } = stage(world, [{ ...edit, pausesAt }, edit]);
  const earlierUsd = await allow(0.001);
  // In a sandbox it is stopped at its next request, which a recording never makes.
  const run = await folder.withEnv({ TENUTO_SANDBOX: 'off' }).start('qwen:"Work"');
  expect((await run.nextQuestion())?.name).toBe('daily-budget');
  expect(calls()).toHaveLength(1);
  await run.answer({ text: '$50' });
  const { status, usage } = await run.result();
  expect(status).toBe('completed');
  const { today } = await folder.client().cost();
  expect(today).toEqual({ spentUsd: expect.closeTo(earlierUsd + usage.costUsd, 6), budgetUsd: 50 });
});

test('the clean-up of a cancelled run waits for the daily budget too, and then goes on', async () => {
  spend(1);
  await allow(0.05);
  const run = await world.folder().start('defer() => [ Plan:"Tidy up" ] -> Plan -> Plan');
  const first = (await run.nextQuestion())!;
  const cancelled = run.cancel();
  await until(async () => {
    const { isCancelling, questions } = await run.summary();
    return isCancelling && questions.some(({ id }) => id !== first.id);
  });
  await run.answer({ text: '500' });
  await cancelled;
  expect(await run.result()).toMatchObject({ status: 'cancelled', usage: { costUsd: 0.2 } });
});
