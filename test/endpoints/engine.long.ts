import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { startWarnings } from '../../project/preflight';
import { compileText } from '../../project/flows';
import { sampleOf } from '../support/model-service';
import { until, useWorld } from '../support/world';
import { type ChatReply, type ChatService, startChatService } from './chat-service';

const world = useWorld();

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const LOOK = { tools: [{ name: 'read', input: { file_path: 'dot.png' } }] };

let chat: ChatService;

const folder = (files = {}) =>
  world.folder(files).withEnv({ CHAT_KEY: chat.key, ANTHROPIC_API_KEY: undefined });
const inOrder = (...replies: (string | ChatReply)[]) =>
  (chat.script = () => replies.shift() ?? 'One too many.');

function configure(settings = {}) {
  const keyed = { url: `${chat.url}/v1`, keyVariable: 'CHAT_KEY' };
  const endpoints = {
    local: { url: `${chat.url}/open`, model: 'gpt-small' },
    paid: { ...keyed, model: 'gpt-large', price: { input: 1, output: 10, cacheRead: 0.1 } },
    unpriced: { ...keyed, model: 'gpt-new' },
    bare: keyed,
    reasoner: { ...keyed, api: 'responses', model: 'gpt-reasoner', price: { input: 1, output: 10 } },
  };
  writeFileSync(join(world.root, 'project/.tenuto/config.yaml'), stringify({ endpoints, ...settings }));
}

beforeAll(async () => void (chat = await startChatService()));
beforeEach(() => {
  configure();
  chat.requests.length = 0;
  chat.script = () => 'Done.';
});
afterAll(() => chat.close());

test.each(['local', 'reasoner'])('a step continues its conversation with %s', async (endpoint) => {
  inOrder(LOOK, 'A dot.', 'Still a dot.');
  const run = await folder({ 'dot.png': PIXEL }).run(
    `${endpoint}:"Look":seen -> ${endpoint}(continue=seen):"Again"`,
  );
  expect(run).toMatchObject({ error: null, output: 'Still a dot.' });
  expect(JSON.stringify(chat.requests.at(-1))).toMatch(/Look.*dot\.png.*A dot\..*Again/s);
});

test('an endpoint is an agent with the same tools, and sees images', async () => {
  const tools = [
    ...LOOK.tools,
    { name: 'write', input: { file_path: 'note.txt', content: 'héllo' } },
    { name: 'bash', input: { command: 'cat note.txt; exit 3' } },
  ];
  inOrder({ text: 'Looking.', tools }, 'All done.');
  const here = folder({ 'dot.png': PIXEL });
  const run = await here.run('local:"Take a note"');

  expect(run).toMatchObject({ output: 'All done.', steps: [{ model: 'gpt-small' }] });
  expect(here.read('note.txt')).toBe('héllo');
  expect(chat.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
  expect(chat.requests[1].body.messages.slice(-2)).toEqual([
    { role: 'tool', tool_call_id: 'call_1_2', content: expect.stringMatching(/^Error: héllo/) },
    {
      role: 'user',
      content: [{ type: 'image_url', image_url: { url: expect.stringContaining('image/png') } }],
    },
  ]);
  expect((await here.tenuto('logs', run.id)).stdout).toContain('Looking.');
});

test('as the runner it takes built-in agents and conditions, and ignores Claude aliases', async () => {
  configure({ runner: 'paid' });
  chat.script = ({ body }) =>
    body.response_format ? JSON.stringify(sampleOf(body.response_format['json_schema'].schema)) : 'Seen.';
  const run = await folder().run(
    'Explore(model=opus) -> Plan(model=gpt-other, effort=low) (if "it is fine")~> @stop',
  );

  expect(run.status).toBe('completed');
  expect(chat.requests.map(({ body }) => [body.model, body.reasoning_effort, 'tools' in body])).toEqual([
    ['gpt-large', undefined, true],
    ['gpt-other', 'low', true],
    ['gpt-large', undefined, false],
  ]);
  expect(world.model.requests).toEqual([]);
});

test('a shape is enforced, except where that could keep a local model from its tools', async () => {
  inOrder('{"score": 1}', 'Two.', '{"score": 2}');
  const run = await folder().run('paid(output={score: number}):a -> local(output={score: number}):b');
  expect(run.vars).toEqual({ a: { score: 1 }, b: { score: 2 } });
  expect(chat.requests.map(({ body }) => body.response_format?.type)).toEqual([
    'json_schema',
    undefined,
    undefined,
  ]);
});

test('what a service does not support is left out', async () => {
  chat.script = ({ body, turn }) => {
    const refuse = (message: string) => ({ error: { status: 400, message } });
    if (body.response_format) return refuse('This response_format type is unavailable');
    if (JSON.stringify(body).includes('image_url')) return refuse('This model does not support image input');
    return turn === 1 ? LOOK : '{"seen": false}';
  };
  const run = await folder({ 'dot.png': PIXEL }).run('paid(output={seen: boolean})');
  expect(run.output).toEqual({ seen: false });
  expect(chat.requests.at(-1)?.body.messages.at(-1)?.content).toContain('cannot be shown the image');
});

test.each([
  { status: 400, message: 'unknown variant `image_url`, expected `text`' },
  { status: 404, message: 'No endpoints found that support image input' },
  { status: 500, message: 'image input is not supported - hint: provide the mmproj' },
])('a text-only model refuses an image once, with the status $status', async (error) => {
  const list = { tools: [{ name: 'glob', input: { pattern: '*' } }] };
  chat.script = ({ body, turn }) =>
    JSON.stringify(body).includes('data:image') ? { error } : ([LOOK, list, list][turn - 1] ?? 'Done.');
  expect((await folder({ 'dot.png': PIXEL }).run('local')).output).toBe('Done.');
  expect(chat.requests.map(({ turn }) => turn)).toEqual([1, 2, 2, 3, 4]);
});

test('a reply that is cut off goes on, and a call with broken arguments does not run', async () => {
  inOrder(
    { tools: [{ name: 'bash', input: '{"command": "touch x' }] },
    { text: 'First ', finish: 'length' },
    'second.',
  );
  const run = await folder().run('local');
  expect(run.output).toBe('First second.');
  expect(chat.requests[2].body.messages.some(({ role }) => role === 'tool')).toBe(false);
});

test.each([
  { status: 400, code: 'context_length_exceeded', message: 'Please shorten the messages' },
  { status: 429, code: 'rate_limit_exceeded', message: 'Request too large for gpt-small' },
])('a conversation that is too long is compacted ($code)', async (error) => {
  inOrder(
    { tools: [{ name: 'glob', input: { pattern: '*' } }] },
    { error },
    'I listed the files.',
    'Finished.',
  );
  expect((await folder().run('local:"Tidy up"')).output).toBe('Finished.');
  expect(chat.requests[3].body.messages.slice(1)).toEqual([
    { role: 'user', content: expect.stringMatching(/Tidy up.*I listed the files/s) },
  ]);
});

test('on the Responses API, reasoning outlasts a worker, and a compaction starts without it', async () => {
  const tooLong = { code: 'context_length_exceeded', message: 'Your input exceeds the context window' };
  inOrder(LOOK, { breakStream: 'stall' }, { streamError: tooLong }, 'I saw a dot.', LOOK, '{"dots": 1}');
  const here = folder({ 'dot.png': PIXEL });
  const handle = await here.start('reasoner(output={dots: number}):"Count"', { budgetUsd: 1 });
  await until(() => chat.requests.length === 2);
  process.kill((await here.client().services.up()).workerPid!, 'SIGKILL');

  expect((await handle.result()).output).toEqual({ dots: 1 });
  expect(chat.requests.flatMap(({ error }) => error ?? [])).toEqual([]);
  const inputs = chat.requests.map(({ responses }) => responses!.input);
  expect(inputs[2]).toEqual(inputs[1]);
  const round = 'message reasoning function_call function_call_output';
  expect(inputs.map((input) => input.map(({ type }) => type).join(' '))).toEqual([
    ...['message', round, round],
    ...['message', 'message', round],
  ]);
  expect(chat.requests[0].responses?.max_output_tokens).toBeLessThan(100_000);
}, 240_000);

test('a free model that repeats a call is stopped, and a retry goes on with its conversation', async () => {
  const again = { tools: [{ name: 'glob', input: { pattern: '*' } }] };
  chat.script = ({ body }) => (JSON.stringify(body).includes('the agent is stuck') ? 'I give up.' : again);
  expect((await folder().run('local(retry=1)')).output).toBe('I give up.');
  expect(chat.requests).toHaveLength(52);
}, 240_000);

describe('money', () => {
  test('a price counts, a server with no key is free, and an unknown price is the dearest', async () => {
    const usage = {
      prompt_tokens: 1000,
      completion_tokens: 100,
      total_tokens: 1100,
      prompt_tokens_details: { cached_tokens: 600 },
    };
    inOrder({ text: 'a', usage }, 'b', 'c');
    const run = await folder().run('paid -> local -> unpriced');
    expect(run.steps.map(({ costUsd }) => costUsd)).toEqual([0.00146, 0, 0.015]);
    expect(run.usage).toMatchObject({ inputTokens: 3000, outputTokens: 300 });
    const { stdout, stderr } = await folder().tenuto('logs', run.id);
    expect((stdout + stderr).match(/\S+ has no known price/g)).toEqual(['gpt-new has no known price']);
  });

  test('an unknown price can be told before the run starts', () => {
    const { workspace } = folder().client();
    const { compiled } = compileText('paid -> local -> unpriced -> unpriced', 'a.flow', workspace);
    expect(startWarnings(compiled!, { params: {} }, workspace)).toEqual([
      expect.stringMatching(/^gpt-new has no known price/),
    ]);
  });

  test('the reply is limited to what is left, by the name that the service knows', async () => {
    const message =
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
    chat.script = ({ body }) => ('max_tokens' in body ? { error: { status: 400, message } } : 'Done.');
    expect((await folder().run('paid', { budgetUsd: 0.1 })).output).toBe('Done.');
    expect(chat.requests).toHaveLength(2);
    expect(chat.requests[1].body.max_completion_tokens).toBeLessThan(10_000);
  });

  test.each([
    'max_tokens is too large: 50000. This model supports at most 16384 completion tokens',
    "This model's maximum context length is 8192 tokens. However, you requested 51000 tokens (1000 in the messages, 50000 in the completion)",
  ])("a limit above the model's own is left out: %s", async (message) => {
    chat.script = ({ body }) =>
      'max_tokens' in body || 'max_completion_tokens' in body ? { error: { status: 400, message } } : 'Done.';
    expect((await folder().run('paid', { budgetUsd: 1 })).output).toBe('Done.');
  });

  test('counts that are not counts are estimated', async () => {
    const replies = [-5, '12', null, 0, 1e308].map((count) => ({
      text: 'Done.',
      usage: {
        prompt_tokens: count,
        completion_tokens: count,
        prompt_tokens_details: { cached_tokens: count },
      } as never,
    }));
    inOrder(...replies);
    const { steps } = await folder().run(replies.map(() => 'paid:"Work"').join(' -> '));
    for (const { costUsd } of steps) expect(costUsd).toBeCloseTo(0.002, 2);
    expect(Math.min(...steps.map(({ costUsd }) => costUsd))).toBeGreaterThan(0.0005);
  });

  test('a service that counts no tokens still meets the budget', async () => {
    chat.script = () => ({ tools: [{ name: 'glob', input: { pattern: '*' } }], usage: null });
    const handle = await folder().start('unpriced', { budgetUsd: 0.001 });
    expect((await handle.nextQuestion())?.name).toBe('budget');
    expect(chat.requests).toHaveLength(1);
    await handle.cancel();
  });
});

describe('faults', () => {
  test('those that pass are retried', async () => {
    configure({ stallSeconds: 1 });
    const faults: Record<string, ChatReply> = {
      status: { error: { status: 503, message: 'Overloaded' } },
      close: { text: 'Half', breakStream: 'close' },
      error: { text: 'Half', breakStream: 'error' },
      stall: { text: 'Half', breakStream: 'stall' },
      comments: { breakStream: 'comments' },
      empty: { text: 'Half', breakStream: 'empty chunks' },
      headless: { breakStream: 'no headers' },
    };
    const flow = `[${Object.keys(faults)
      .map((name) => `local:"${name}"`)
      .join(' || ')}]:all`;
    chat.script = ({ body }) => {
      const name = String(body.messages[1].content);
      const fault = faults[name];
      delete faults[name];
      return fault ?? 'Whole.';
    };
    expect((await folder().run(flow)).vars.all).toEqual(Array(7).fill('Whole.'));
  });

  test('a rate limit holds every call to that model, and status says why', async () => {
    inOrder({ error: { status: 429, message: 'Slow down', headers: { 'retry-after': '600' } } });
    for (let index = 0; index < 2; index++) {
      const handle = await folder().start('paid(model=gpt-busy)');
      const step = await until(async () => (await handle.status()).steps.find(({ retryAt }) => retryAt));
      expect(step.action).toMatch(/rate limit on gpt-busy.*Slow down/);
      await handle.cancel();
    }
    expect(chat.requests).toHaveLength(1);
  });

  test.each<[string, string, ChatReply, RegExp]>([
    ['an unknown model', 'paid(model=llama)', {}, /does not know the model llama/],
    [
      'no credit',
      'paid',
      { error: { status: 429, code: 'insufficient_quota', message: 'Check your plan' } },
      /Check your plan/,
    ],
    ['a filtered reply', 'paid', { finish: 'content_filter' }, /declined/],
  ])('%s fails at once', async (_, flow, reply, message) => {
    inOrder(reply);
    expect((await folder().run(flow)).error?.message).toMatch(message);
    expect(chat.requests).toHaveLength(1);
  });

  test('a wrong key is named and not shown', async () => {
    const { error } = await folder().withEnv({ CHAT_KEY: 'sk-wrong' }).run('paid');
    expect(error?.message).toMatch(/refused the key.*Check CHAT_KEY/);
    expect(error?.message).not.toContain('sk-wrong');
  });

  test('a missing key or model is reported before the run starts', async () => {
    await expect(world.folder().start('paid')).rejects.toThrow(
      'paid on line 1 cannot run: CHAT_KEY is not set',
    );
    await expect(folder().start('bare(model=gpt-x) ->\nbare(model=opus)')).rejects.toThrow(
      'bare on line 2 cannot run: the endpoint `bare` has no model',
    );
  });
});

test("`check` and the library know the project's endpoints, and the user's", async () => {
  const here = folder({
    'a.flow': 'local -> mine',
    'home/config.yaml': 'endpoints: {mine: {url: "http://127.0.0.1:9"}}',
  });
  expect(await here.withEnv({ TENUTO_HOME: 'home' }).json('check', 'a.flow')).toEqual([]);
  expect(await here.json('check', 'a.flow')).toMatchObject([{ message: expect.stringContaining('mine') }]);
  await expect(here.withEnv({ TENUTO_HOME: 'home' }).client().start('a.flow')).rejects.toThrow(
    '`mine` has no model',
  );
});
