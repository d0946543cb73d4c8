import { sampleOf } from '../support/model-service';
import { gate, isRunning, until, useWorld } from '../support/world';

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

/** What the service would bill for Sonnet's replies of up to 10,000 tokens each. */
function billed() {
  return world.model.requests.reduce((sum, { body }) => sum + Math.min(10_000, body.max_tokens) / 100_000, 0);
}

const fanOut = (count: number, step = 'Plan') =>
  `Bash:"seq ${count}":items -> each({items}, as=n, limit=${count}) => [ ${step} ]`;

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
    prompt: expect.stringContaining('spent $0.31 of its $0.30'),
    default: '0.62',
  });
  expect(billed()).toBeLessThan(0.311);

  expect(await handle.answer({ text: '0.2' })).toEqual({
    taken: false,
    reason: 'the new budget must be a number above $0.31',
  });
  await handle.answer({ text: '$5' });
  expect(await handle.result()).toMatchObject({ status: 'completed', budgetUsd: 5 });
  expect((await handle.result()).usage.costUsd).toBeCloseTo(billed(), 6);
});

test.each([
  ['in one history', undefined],
  ['across rollovers', 150],
])('a fan-out passes its budget by less than one request, and asks once, %s', async (_, maxHistoryEvents) => {
  spend(Infinity);
  const flow = fanOut(Number(process.env.AGENTS ?? 20), 'Plan (if "broken")~> Plan');
  const handle = await world.folder().start(flow, { budgetUsd: 1, maxHistoryEvents });
  await handle.nextQuestion();
  await handle.answer({ decision: 'reject' });
  const run = await handle.result();

  expect(run).toMatchObject({
    status: 'rejected',
    error: { message: "stopped at the run's budget of $1.00" },
  });
  expect(run.usage.costUsd).toBeCloseTo(billed(), 6);
  expect(billed()).toBeGreaterThanOrEqual(1 - 1e-6);
  expect(billed()).toBeLessThan(1.1);
});

test('web searches are reserved too', async () => {
  const usage = {
    input_tokens: 0,
    output_tokens: 100,
    server_tool_use: { web_search_requests: 10 } as never,
  };
  world.model.script = () => ({ tools: LOOK, usage });
  const handle = await world.folder().start(fanOut(10, 'general-purpose'), { budgetUsd: 0.5 });
  expect((await handle.nextQuestion())?.prompt).toContain('spent $0.51 of');
  await handle.cancel();
});

test('fifty agents on the default budget have their requests under way together', async () => {
  const all = gate();
  world.model.script = () => {
    if (world.model.requests.length === 50) all.open();
    return all.opened.then(() => 'Done.');
  };
  expect((await world.folder().run(fanOut(50, 'general-purpose(model=opus)'))).status).toBe('completed');
  expect(world.model.requests).toHaveLength(50);
});

test("an agent that is not using its slice does not hold up another's work", async () => {
  world.model.script = ({ prompt, turn }) => {
    if (prompt === 'slow')
      return turn === 1 ? { tools: [{ name: 'ask_human', input: { question: 'Well?' } }] } : 'Done.';
    return {
      usage: { input_tokens: 0, output_tokens: 1000 },
      ...(turn < 28 ? { tools: LOOK } : { text: 'Done.' }),
    };
  };
  const handle = await world.folder().start('Plan:"slow" || Plan:"busy"', { budgetUsd: 0.3 });
  await until(async () => (await handle.status()).steps[1]?.status === 'passed');
  await handle.answer({ text: 'Yes.' });
  expect((await handle.result()).status).toBe('completed');
});

describe('a reply that the budget clips', () => {
  const LONG = { input_tokens: 0, output_tokens: 60_000 };

  test('is asked about, and then continued, however often that happens', async () => {
    world.model.script = ({ turn }) => (turn <= 12 ? { text: `${turn % 10}`, usage: LONG } : '.');
    const handle = await world.folder().start('Plan', { budgetUsd: 0.02 });
    for (let raises = 2, question; (question = await handle.nextQuestion()); raises++)
      await handle.answer({ question: question.id, text: String(0.02 * raises) });
    expect(await handle.result()).toMatchObject({ status: 'completed', output: '123456789012.' });
    expect(world.model.requests[0].body.max_tokens).toBe(2000);
  });

  test('is asked for again with more room, with no question while the run has money', async () => {
    world.model.script = ({ body, turn }) =>
      turn === 1 ? { json: sampleOf(body.output_config!.format!.schema), usage: LONG } : 'A piece.';
    const run = await world.folder().run('Plan(output={count: number}):found', { budgetUsd: 1.2 });
    expect(run).toMatchObject({ status: 'completed', vars: { found: { count: 1 } } });
    const [first, second] = world.model.requests.map(({ body }) => body);
    expect([first.max_tokens < 60_000, second.max_tokens]).toEqual([true, 64_000]);
    expect(second.messages).toEqual(first.messages);
  });

  test('does not become the notes of a compaction', async () => {
    world.model.script = ({ body, prompt }) => {
      if (!body.tools) return { text: body.max_tokens < 60_000 ? 'Half.' : 'Whole.', usage: LONG };
      return prompt.includes('notes_on_work') ? prompt : { tools: LOOK };
    };
    const project = world.project({ '.tenuto/config.yaml': 'compactAtTokens: 1' });
    const handle = await project.start('Plan', { budgetUsd: 0.3 });
    await handle.nextQuestion();
    await handle.answer({ text: '10' });
    expect((await handle.result()).output).toContain('Whole.');
  });
});

describe('usage that is not reported is estimated', () => {
  const TEXT = 'word '.repeat(8000);
  /** The text is 10,000 tokens. */
  const expectOneRequest = (costUsd: number) => expect(costUsd).toBeCloseTo(0.105, 2);

  test('when it is missing or malformed', async () => {
    const counts = [null, -5, '12', 'NaN', 0, 1e308].map((count) => ({
      input_tokens: count,
      output_tokens: count,
    }));
    const usages = [undefined, null, {}, 'none', ...counts];
    world.model.script = ({ prompt }) => ({ text: TEXT, rawUsage: { usage: usages[Number(prompt)] } });
    const run = await world.folder().run(usages.map((_, index) => `Plan:"${index}"`).join(' || '));
    expect(world.model.requests).toHaveLength(usages.length);
    for (const { costUsd } of run.steps) expectOneRequest(costUsd);
  });

  test('for replies that break off, until they have used the budget up', async () => {
    world.model.script = () => ({ text: TEXT, breakStream: 'close' });
    const handle = await world.folder().start('Plan', { budgetUsd: 0.2 });
    expect((await handle.nextQuestion())?.name).toBe('budget');
    expect(world.model.requests).toHaveLength(2);
    await handle.cancel();
  });

  test('for a turn that then fails for good', async () => {
    world.model.script = () =>
      world.model.requests.length === 1 ? { text: TEXT, breakStream: 'error' } : { error: { status: 400 } };
    const run = await world.folder().run('Plan');
    expect(run.status).toBe('failed');
    expectOneRequest(run.usage.costUsd);
  });

  async function halfWay(folder = world.folder()) {
    world.model.script = () =>
      world.model.requests.length === 1
        ? { text: `${TEXT}end`, breakStream: 'stall' }
        : { text: 'Done.', usage: { input_tokens: 1 } };
    const handle = await folder.start('Plan');
    await until(async () => (await folder.tenuto('logs', handle.id)).stdout.includes('word end'));
    return handle;
  }

  test('for a step that is cancelled', async () => {
    expectOneRequest((await (await halfWay()).cancel()).usage.costUsd);
  });

  test('for a worker that dies', async () => {
    const project = world.project();
    const handle = await halfWay(project);
    const { workerPid } = await project.client().services.up();
    process.kill(workerPid!, 'SIGKILL');
    await until(() => !isRunning(workerPid!));
    await project.client().services.up();
    expectOneRequest((await handle.result()).usage.costUsd);
  });
});

test("a step's own budget stops that step alone", async () => {
  spend(Infinity);
  const handle = await world.folder().start('Plan(budget=0.2) (if failed)~> Bash:"echo handled"');
  expect((await handle.nextQuestion())?.prompt).toMatch(/^The step Plan has spent \$0.2[01] of its \$0.20/);
  await handle.answer({ decision: 'reject' });
  expect(await handle.result()).toMatchObject({ status: 'completed', output: 'handled' });
  // The last request may be a smallest one, which goes over.
  expect(billed()).toBeLessThan(0.215);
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

test('after all that, the cost report agrees with the runs', async () => {
  const client = world.folder().client();
  const runs = await Promise.all(
    (await client.list()).map(async ({ id }) => (await client.find(id)).status()),
  );
  const { total, today } = await client.cost();
  expect(total.costUsd).toBeCloseTo(
    runs.reduce((usd, { usage }) => usd + usage.costUsd, 0),
    5,
  );
  expect(today.spentUsd).toBeCloseTo(total.costUsd, 5);
});
