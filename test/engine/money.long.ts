import { gate, until, useWorld } from '../support/world';

const world = useWorld();

/** On sonnet, 10,000 tokens out cost ten cents. */
const TEN_CENTS = { input_tokens: 0, output_tokens: 10_000 };
const LOOK = [{ name: 'glob', input: { pattern: '*' } }];

/** Agents of `turns` requests, at ten cents each. */
function spend(turns: number) {
  world.model.script = ({ turn }) => ({
    usage: TEN_CENTS,
    ...(turn < turns ? { tools: LOOK } : { text: 'Done.' }),
  });
}

test('tokens and cost are counted for each step and for the run', async () => {
  const usage = {
    input_tokens: 1000,
    cache_creation_input_tokens: 2000,
    cache_read_input_tokens: 200_000,
    output_tokens: 500,
  };
  world.model.script = () => ({ text: 'Done.', usage });
  const run = await world.folder().run('Plan(model=opus) -> Plan(model=haiku) -> Bash:"true"');
  expect(run.steps.map(({ costUsd, model }) => [costUsd, model])).toEqual([
    [0.064, 'claude-opus-5-6'],
    [0.013, 'claude-haiku-5-5'],
    [0, undefined],
  ]);
  expect(run.usage).toEqual({ inputTokens: 406_000, outputTokens: 1000, costUsd: 0.077 });
  expect(run.budgetUsd).toBe(20);
});

test('prices can be set', async () => {
  spend(1);
  const project = world.project({ '.tenuto/config.yaml': 'prices: {sonnet: {input: 1, output: 100}}' });
  expect((await project.run('Plan')).usage.costUsd).toBe(1);
});

test('at the cap the run asks, and goes on with a higher one', async () => {
  spend(6);
  const handle = await world.folder().start('---\nbudget: 0.3\n---\nPlan');
  const question = await handle.nextQuestion();
  expect(question).toMatchObject({
    name: 'budget',
    prompt: expect.stringContaining('spent $0.30 of its $0.30'),
    default: '0.60',
  });
  expect(world.model.requests).toHaveLength(3);

  expect(await handle.answer({ text: '0.2' })).toEqual({
    taken: false,
    reason: 'the new budget must be a number above $0.30',
  });
  await handle.answer({ text: '$5' });
  expect(await handle.result()).toMatchObject({ status: 'completed', budgetUsd: 5, usage: { costUsd: 0.6 } });
});

test('a fan-out overshoots by at most one request for each agent, and asks once', async () => {
  spend(Infinity);
  const handle = await world
    .folder()
    .start('Bash:"seq 50":items -> each({items}, as=item, limit=6) => [ Plan (if "broken")~> Plan ]', {
      budgetUsd: 2,
    });
  await handle.nextQuestion();
  await handle.answer({ decision: 'reject' });
  const run = await handle.result();

  expect(run).toMatchObject({
    status: 'rejected',
    error: { message: "stopped at the run's budget of $2.00" },
  });
  expect(world.model.requests.length).toBeGreaterThanOrEqual(20);
  expect(world.model.requests.length).toBeLessThanOrEqual(26);
  expect(run.usage.costUsd).toBeCloseTo(world.model.requests.length * 0.1);
});

test("an agent that sits on its slice does not hold up another's work", async () => {
  const slow = gate();
  world.model.script = async ({ prompt, turn }) => {
    if (prompt === 'slow')
      return slow.opened.then(() => ({ text: 'Done.', usage: { input_tokens: 0, output_tokens: 0 } }));
    return { usage: TEN_CENTS, ...(turn < 10 ? { tools: LOOK } : { text: 'Done.' }) };
  };
  const handle = await world.folder().start('Plan:"slow" || Plan:"busy"', { budgetUsd: 1.05 });
  await until(async () => (await handle.status()).steps[1]?.status === 'passed');
  slow.open();
  expect(await handle.result()).toMatchObject({ status: 'completed', usage: { costUsd: 1 } });
});

test("a step's own budget stops that step alone", async () => {
  spend(Infinity);
  const handle = await world.folder().start('Plan(budget=0.2) (if failed)~> Bash:"echo handled"');
  expect((await handle.nextQuestion())?.prompt).toMatch(/^The step Plan has spent \$0.20/);
  await handle.answer({ decision: 'reject' });
  expect(await handle.result()).toMatchObject({ status: 'completed', output: 'handled' });
  expect(world.model.requests).toHaveLength(2);
});

describe('a rate limit', () => {
  const limited = (seconds: number) => ({
    error: { status: 429, message: 'Slow down', headers: { 'retry-after': String(seconds) } },
  });

  test('is waited out', async () => {
    world.model.script = () => (world.model.requests.length === 1 ? limited(1) : 'Done.');
    expect((await world.folder().run('Plan')).output).toBe('Done.');
  });

  test('holds all calls to that model, and status says why and how long', async () => {
    world.model.script = ({ body }) => (body.model === 'claude-opus-5-6' ? limited(3600) : 'Done.');
    const project = world.project();
    const isHeld = async (handle) => (await handle.status()).steps.find(({ retryAt }) => retryAt);
    const first = await project.start('Plan(model=opus)');
    await until(() => isHeld(first));
    const second = await project.start('Plan(model=sonnet) -> Plan(model=opus)');
    await until(() => isHeld(second));

    expect(world.model.requests.map(({ body }) => body.model)).toEqual([
      'claude-opus-5-6',
      'claude-sonnet-5-6',
    ]);
    expect((await project.tenuto('status', second.id)).stdout).toMatch(
      /next try in 59m.*rate limit on claude-opus-5-6: Slow down/,
    );
    expect((await second.cancel()).status).toBe('cancelled');
  });

  test('that holds up a condition shows in status too', async () => {
    world.model.script = () => limited(3600);
    const project = world.project();
    const handle = await project.start('Bash:"true" -> (if "safe")~> Bash:"true"');
    await until(async () => (await handle.status()).deciding[0]?.retryAt);
    expect((await project.tenuto('status', handle.id)).stdout).toMatch(
      /deciding a condition, next try in .*Slow down/,
    );
  });

  test('falls back along the chain, and the step records who answered', async () => {
    world.model.script = ({ body }) => (body.model === 'claude-haiku-5-5' ? 'Done.' : limited(3600));
    const project = world.project({ '.tenuto/config.yaml': 'fallbackModels: [opus, sonnet, haiku]' });
    const run = await project.run('Plan(model=opus) -> Plan');
    expect(run.steps.map(({ model }) => model)).toEqual(['claude-haiku-5-5', 'claude-haiku-5-5']);
    expect(world.model.requests).toHaveLength(4);
  });
});
