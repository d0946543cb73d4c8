import type Anthropic from '@anthropic-ai/sdk';
import { textOf } from '../../activities/models/conversation';
import { withoutEchoes } from '../../activities/models/echo';
import { Meter } from '../../activities/models/meter';
import { apiOf, openai } from '../../activities/models/openai';
import type { Completion } from '../../activities/models/provider';
import type { Endpoint } from '../../project/settings/types';
import { type ChatReply, type ChatService, startChatService } from './chat-service';

let chat: ChatService;

const READ = { name: 'read', input_schema: { type: 'object' as const, properties: {} } };
const CALL = { tools: ['a', 'b'].map((path) => ({ name: 'read', input: { path } })) };
const RESPONSES = { api: 'responses' } as const;
const attached = (type: string, media_type: string) =>
  ({ type, source: { type: 'base64', media_type, data: 'AAAA' } }) as Anthropic.ImageBlockParam;
const IMAGE = attached('image', 'image/png');
const PDF = attached('document', 'application/pdf');

const inOrder = (...replies: (string | ChatReply)[]) =>
  (chat.script = () => replies.shift() ?? 'One too many.');
const refusals = () => chat.requests.flatMap(({ error }) => error ?? []);
const lastSent = () => JSON.stringify(chat.requests.at(-1)?.body);

/** A conversation that is stored as JSON between its turns. Each call is answered with `result`. */
function conversation(model: string, endpoint: Partial<Endpoint> = {}, result: unknown = 'Contents.') {
  const messages: Anthropic.MessageParam[] = [{ role: 'user', content: 'Go.' }];
  async function turn(changes: Partial<Completion> = {}, elsewhere: Partial<Endpoint> = {}) {
    const meter = new Meter(0, () => undefined);
    const provider = openai(
      { variables: { KEY: chat.key, PLACEHOLDER: 'x' } },
      {
        url: `${chat.url}/open`,
        ...endpoint,
        ...elsewhere,
      },
    );
    const reply = await provider.complete({
      ...{ model, system: 'Work.', tools: [READ], messages, maxTokens: provider.maxTokens, meter },
      ...{ onText() {}, onProgress() {}, stallMs: 60_000, signal: new AbortController().signal },
      ...changes,
    });
    const results = reply.content.flatMap((block) =>
      block.type === 'tool_use' ? { type: 'tool_result', tool_use_id: block.id, content: result } : [],
    );
    messages.push(
      { role: 'assistant', content: JSON.parse(JSON.stringify(reply.content)) },
      { role: 'user', content: results.length > 0 ? (results as never) : 'Go on.' },
    );
    return { ...reply, text: textOf(reply.content), tokens: meter.tokens() };
  }
  return { messages, turn };
}

beforeAll(async () => void (chat = await startChatService()));
beforeEach(() => {
  chat.requests.length = 0;
  chat.script = ({ turn }) => (turn < 4 ? CALL : 'Done.');
});
afterAll(() => chat.close());

describe('reasoning', () => {
  const REASONERS: [string, Partial<Endpoint>, string][] = [
    ['deepseek-4', {}, '"reasoning_content":"Step 3"'],
    ['gemini-3', {}, 'sig-3'],
    ['router-1', {}, '"signature":"second"'],
    ['magistral-1', {}, '"thinking":[{"type":"text","text":"Step 3"}]'],
    ['gpt-reasoner', RESPONSES, '"id":"rs_3"'],
  ];

  test.each(REASONERS)('goes back to %s as it came', async (model, endpoint, sent) => {
    const { turn } = conversation(model, endpoint);
    for (let count = 0; count < 3; count++) expect((await turn()).stopReason).toBe('tool_use');
    expect(await turn()).toMatchObject({ text: 'Done.', stopReason: 'end_turn' });
    expect(refusals()).toEqual([]);
    expect(lastSent()).toContain(sent);
  });

  test.each(REASONERS)('of %s goes to no other service', async (model, endpoint) => {
    const { turn } = conversation(model, endpoint);
    await turn();
    await turn({ model: 'gpt-other' }, { url: `${chat.url}/v1`, keyVariable: 'KEY' });
    expect(refusals()).toEqual([]);
    expect(lastSent()).not.toMatch(/Step 1|sig-1|rs_1|fc_1/);
  });

  test.each([
    ['a gateway that will not take it back', 'one-way-1', {}, 'one-way-1'],
    ['a model that cannot decrypt it', 'gpt-reasoner', RESPONSES, 'gpt-other'],
  ])('is left out for %s', async (_, first, endpoint, model) => {
    const { turn } = conversation(first, endpoint);
    await turn();
    expect((await turn({ model })).stopReason).toBe('tool_use');
    expect(refusals()).toHaveLength(1);
  });

  test.each(['deepseek-4', 'gemini-3'])(
    'that %s wants and never gave starts a new conversation',
    async (model) => {
      const { turn } = conversation('gpt-other');
      await turn();
      await expect(turn({ model })).rejects.toMatchObject({ kind: 'too-long' });
    },
  );

  test('in tags is no part of the answer', async () => {
    inOrder('<think>\nHm.\n</think>\n\nUse <think> tags.', 'Done.');
    const { turn } = conversation('gpt-local');
    expect((await turn()).text).toBe('Use <think> tags.');
    await turn();
    expect(lastSent()).toContain('Hm.');
  });

  test.each([
    ['Hm.\n</think>\n\nDone.', 'Done.'],
    ['Let me see.</think>Done.', 'Done.'],
    ['</think>{"a": 1}', '{"a": 1}'],
    ['<think>\nHm, and so', ''],
  ])('with one tag, as in %j, is no part of it either', async (text, answer) => {
    inOrder(text);
    expect((await conversation('gpt-local').turn()).text).toBe(answer);
  });

  test.each([
    ['gpt-local', 'A lone `</think>` leaks, and so does </think>\nhere.'],
    ['gpt-local', 'It printed:\n```\nHm.\n</think>\n```'],
    ['gpt-local', 'Write <think>\nHm.\n</think>\nfirst.'],
    ['gpt-local', '{"sample": "Hm.</think>Done."}'],
    ['deepseek-4', 'It printed:\n</think>\nDone.'],
  ])('is not seen where %s only speaks of the tag: %j', async (model, text) => {
    inOrder(text);
    expect((await conversation(model).turn()).text).toBe(text);
  });

  test('is paid for where only the total has it', async () => {
    inOrder({ text: 'Done.', usage: { prompt_tokens: 20, completion_tokens: 400, total_tokens: 1020 } });
    expect((await conversation('gemini-3').turn()).tokens).toMatchObject({ input: 20, output: 1000 });
  });
});

describe('the Responses API', () => {
  test.each<[Endpoint, string]>([
    [{ url: 'https://api.openai.com/v1' }, 'responses'],
    [{ url: 'https://eu.api.openai.com/v1/' }, 'responses'],
    [{ url: 'https://api.openai.com/v1', api: 'chat' }, 'chat'],
    [{ url: 'https://api.openai.com.example/v1' }, 'chat'],
  ])('%j speaks %s', (endpoint, api) => expect(apiOf(endpoint)).toBe(api));

  test('is used where chat completions point to it, unless the endpoint says otherwise', async () => {
    const { turn } = conversation('gpt-reasoner');
    await turn();
    await turn({ effort: 'high' });
    expect(chat.requests.at(-1)?.responses).toMatchObject({ reasoning: { effort: 'high' } });
    expect(lastSent()).toContain('rs_1');
    await expect(turn({}, { api: 'chat' })).rejects.toThrow('use /v1/responses');
  });

  test('is used to keep an effort, which is dropped only if it is out of reach, and then with a warning', async () => {
    const ask = (endpoint = {}) => conversation('gpt-optional', endpoint).turn({ effort: 'high' });
    const dropped = { stopReason: 'tool_use', warning: expect.stringContaining('effort=high') };
    expect(await ask()).not.toHaveProperty('warning');
    expect(chat.requests.at(-1)?.responses).toMatchObject({ reasoning: { effort: 'high' } });
    expect(await ask({ api: 'chat' })).toMatchObject(dropped);
    chat.script = ({ responses }) => (responses ? { error: { status: 404, message: 'No route' } } : CALL);
    expect(await ask()).toMatchObject(dropped);
  });

  test('takes a schema, a limit, images and PDFs, and counts the cache', async () => {
    const prompt_tokens_details = { cached_tokens: 600, cache_write_tokens: 300 };
    const usage = { prompt_tokens: 1000, completion_tokens: 70, total_tokens: 1070, prompt_tokens_details };
    inOrder(CALL, { text: '{}', usage });
    const { turn } = conversation('gpt-reasoner', { ...RESPONSES, schemaWithTools: true }, [IMAGE, PDF]);
    const schema = { type: 'object', additionalProperties: false };
    await turn();
    const { tokens } = await turn({ schema, maxTokens: 2000 });
    expect(tokens).toMatchObject({ input: 100, cacheRead: 600, cacheWrite: 300, output: 70 });
    const { input, ...rest } = chat.requests[1].responses!;
    expect(rest).toMatchObject({ max_output_tokens: 2000, text: { format: { schema } } });
    expect(input.at(-1)).toMatchObject({ output: [{ type: 'input_image' }, { type: 'input_file' }] });
  });

  test('serves a model that does not reason', async () => {
    const { turn } = conversation('gpt-plain', RESPONSES);
    await turn({ effort: 'low' });
    expect((await turn({ effort: 'low' })).stopReason).toBe('tool_use');
  });

  test('commentary is sent back, and is no part of the answer', async () => {
    inOrder({ commentary: 'Let me see.', text: '42' }, 'Done.');
    const { turn } = conversation('gpt-reasoner', RESPONSES);
    expect((await turn()).text).toBe('42');
    await turn();
    expect(lastSent()).toContain('"phase":"commentary"');
  });

  test('a reply that ends in its reasoning does not spoil the next request', async () => {
    inOrder({}, 'Done.');
    const { turn } = conversation('gpt-reasoner', RESPONSES);
    await turn();
    await turn();
    expect(refusals()).toEqual([]);
  });
});

test('the Messages API is not sent the reasoning of an endpoint', async () => {
  const { turn, messages } = conversation('deepseek-4');
  await turn();
  const own = { type: 'redacted_thinking' as const, data: 'EmwKAhgB' };
  const sent = JSON.stringify(withoutEchoes([...messages, { role: 'assistant', content: [own] }]));
  expect(JSON.stringify(messages)).toContain('Step 1');
  expect(sent).not.toContain('Step 1');
  expect(sent).toMatch(/tool_use.*tool_result.*EmwKAhgB/);
});

describe.each([{}, RESPONSES])('with %j', (endpoint) => {
  const first = (reply: ChatReply) => (inOrder(reply), conversation('gpt-large', endpoint).turn());

  test.each<[ChatReply, object]>([
    [
      { text: 'Half', finish: 'length' },
      { stopReason: 'max_tokens', text: 'Half' },
    ],
    [{ finish: 'length' }, { stopReason: 'max_tokens', text: '' }],
    [
      { text: 'Half', finish: 'content_filter' },
      { stopReason: 'refusal', refusal: { category: 'content_filter' } },
    ],
    [{ refusal: 'I cannot.' }, { stopReason: 'refusal', refusal: { explanation: 'I cannot.' } }],
    [{ tools: [{ name: 'read', input: '{"path": ' }] }, { fault: expect.stringContaining('JSON object') }],
    [{ tools: [{ name: 'read', input: '[1]' }] }, { fault: expect.stringContaining('JSON object') }],
    [{ tools: [{ name: '', input: {} }] }, { fault: expect.stringContaining('named no tool') }],
    [{ tools: [{ name: 'call read', input: {} }] }, { fault: expect.stringContaining('named no tool') }],
    [{ text: ' \n' }, { fault: expect.stringContaining('empty') }],
    [{ text: 'And so on. '.repeat(2000) }, { fault: expect.stringContaining('repeated') }],
    [{ text: '0, '.repeat(4000) }, { stopReason: 'end_turn' }],
  ])('reply %# is read for what it is', async (reply, expected) => {
    const read = await first(reply);
    expect(read).toMatchObject(expected);
    expect(read.fault !== undefined).toBe('fault' in expected);
  });

  test.each<[ChatReply, string]>([
    [{ text: 'Half', breakStream: 'close' }, 'temporary'],
    [{ text: 'Half', breakStream: 'error' }, 'temporary'],
    [{ streamError: { code: 'context_length_exceeded', message: 'Shorten it' } }, 'too-long'],
    [{ streamError: { code: 'rate_limit_exceeded', message: 'Slow down' } }, 'limited'],
    [{ streamError: { code: 'insufficient_quota', message: 'Pay' } }, 'fatal'],
    [{ streamError: { code: 'invalid_prompt', message: 'Flagged' } }, 'invalid'],
    [{ streamError: { code: 402, message: 'Insufficient credits' } }, 'fatal'],
  ])('%j is %s', (reply, kind) => expect(first(reply)).rejects.toMatchObject({ kind }));

  test('a call that the end of the context cuts off has the conversation compacted', async () => {
    inOrder(CALL, { tools: [{ name: 'read', input: '{"pa' }], finish: 'length' });
    const { turn } = conversation('gpt-large', endpoint);
    await turn();
    expect((await turn()).stopReason).toBe('model_context_window_exceeded');
  });
});

describe('errors', () => {
  const failWith = (status: number, body: unknown) => {
    chat.script = () => ({ error: { status, message: '', body } });
    return conversation('gpt-large').turn();
  };
  const google = (code: number, message: string, details?: object[]) => [
    { error: { code, message, details } },
  ];

  test.each<[string, number, (message: string) => unknown, string]>([
    [
      'Gemini',
      400,
      (message) => google(400, message),
      'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).',
    ],
    [
      'llama.cpp',
      400,
      (message) => ({ error: { code: 400, message } }),
      'request (1210 tokens) exceeds the available context size (1024 tokens), try increasing it',
    ],
    ['llama.cpp', 500, (message) => ({ error: { code: 500, message } }), 'Context size has been exceeded.'],
    ['Ollama', 500, (message) => ({ error: { message } }), 'no user query found in messages'],
    ['Ollama', 400, (error) => ({ error }), 'prompt too long; exceeded max context length by 12 tokens'],
    [
      'LM Studio',
      400,
      (error) => ({ error }),
      'The number of tokens to keep from the initial prompt is greater than the context length',
    ],
    [
      'vLLM',
      400,
      (message) => ({ object: 'error', message, code: 400 }),
      "This model's maximum context length is 32768 tokens. However, your request has 66511 input tokens.",
    ],
    [
      'Groq',
      400,
      (message) => ({ error: { message } }),
      'Please reduce the length of the messages or completion.',
    ],
    ['Kimi', 400, (message) => ({ error: { message } }), 'Your request exceeded model token limit: 262144'],
    [
      'OpenRouter',
      400,
      (raw) => ({ error: { message: 'Provider returned error', metadata: { raw } } }),
      'prompt is too long',
    ],
  ])('%s says that the context is full (%#)', async (_, status, body, message) => {
    await expect(failWith(status, body(message))).rejects.toMatchObject({
      kind: 'too-long',
      message: expect.stringContaining(message),
    });
    expect(chat.requests).toHaveLength(1);
  });

  test.each<[number, unknown, string, string]>([
    [400, google(400, 'Unknown name "x"'), 'invalid', 'Unknown name "x"'],
    [400, google(400, 'API key not valid. Please pass a valid API key.'), 'fatal', 'refused the key'],
    [422, { detail: [{ msg: 'Field required' }] }, 'invalid', 'Field required'],
    [422, { object: 'error', message: { detail: [{ msg: 'Extra inputs' }] } }, 'invalid', 'Extra inputs'],
    [500, { error: { code: 500, message: 'tools param requires --jinja flag' } }, 'invalid', '--jinja'],
    [503, { error: { code: 503, message: 'Loading model' } }, 'temporary', 'Loading model'],
    [
      200,
      { object: 'chat.completion', choices: [{ message: { content: 'Hi' } }] },
      'fatal',
      'does not stream',
    ],
    [200, { object: 'response', error: null, output: [] }, 'fatal', 'does not stream'],
    [
      200,
      { error: 'Unexpected endpoint or method. (POST /chat/completions)' },
      'fatal',
      'Unexpected endpoint',
    ],
  ])('%d %j is %s', (status, body, kind, words) =>
    expect(failWith(status, body)).rejects.toMatchObject({ kind, message: expect.stringContaining(words) }),
  );

  test('a placeholder for a key does not garble what the service says', async () => {
    chat.script = () => ({ error: { status: 400, message: 'The context size is exceeded' } });
    await expect(conversation('gpt-large').turn({}, { keyVariable: 'PLACEHOLDER' })).rejects.toMatchObject({
      kind: 'too-long',
    });
  });

  test('Gemini states its wait in the body', () =>
    expect(failWith(429, google(429, 'Quota exceeded', [{}, { retryDelay: '41.5s' }]))).rejects.toMatchObject(
      {
        kind: 'limited',
        retryAfterMs: 41_500,
      },
    ));

  test.each<[number, object]>([
    [500, { message: "error parsing tool call: raw='the context window', err=EOF" }],
    [500, { message: 'Failed to parse input at pos 12: <tool_call>' }],
    [400, { code: 'tool_use_failed', message: 'Failed to call a function' }],
  ])("a call that the server cannot parse is the model's fault: %d %j", async (status, error) => {
    expect((await failWith(status, { error })).fault).toContain('tool call');
  });

  test.each<[string, object]>([
    ['function_call_filter: MALFORMED_FUNCTION_CALL', { fault: expect.stringContaining('tool call') }],
    ['model_length', { stopReason: 'model_context_window_exceeded' }],
    ['content_filter: RECITATION', { stopReason: 'refusal' }],
    ['insufficient_system_resource', { kind: 'temporary' }],
    ['error', { kind: 'temporary' }],
    ['abort', { kind: 'temporary' }],
    ['network_error', { kind: 'temporary' }],
    ['model_context_window_exceeded', { stopReason: 'model_context_window_exceeded' }],
    ['sensitive', { stopReason: 'refusal' }],
    ['SAFETY', { stopReason: 'refusal' }],
    ['max_tokens', { stopReason: 'max_tokens' }],
    ['FINISH_REASON_MAX_TOKENS', { stopReason: 'max_tokens' }],
    ['PROHIBITED_CONTENT', { stopReason: 'refusal' }],
    ['UNEXPECTED_TOOL_CALL', { fault: expect.stringContaining('UNEXPECTED_TOOL_CALL') }],
    ['something_new', { fault: expect.stringContaining('something_new') }],
  ])('half a reply that ends with %s is no answer', async (finish, expected) => {
    inOrder({ text: 'Half', finish });
    expect(
      await conversation('gpt-large')
        .turn()
        .catch((error) => error),
    ).toMatchObject(expected);
  });

  test.each([
    'eos',
    'eos_token',
    'end_turn',
    'STOP',
    'normal',
    'matched_stop',
    'stop_word',
    'FINISH_REASON_STOP',
    'endTurn',
    'toolUse',
    'finished',
  ])('a reply that ends with %s is whole', async (finish) => {
    inOrder({ text: 'Done.', finish });
    expect(await conversation('gpt-large').turn()).toMatchObject({ text: 'Done.', stopReason: 'end_turn' });
  });

  test('roles alternate for a service that insists', async () => {
    const { turn, messages } = conversation('magistral-1', {}, [IMAGE]);
    await turn();
    messages.push({ role: 'user', content: 'One.' }, { role: 'user', content: 'Two.' });
    expect((await turn()).stopReason).toBe('tool_use');
    expect(lastSent()).toMatch(/image_url.*One\..*Two\./);
  });
});

describe('Ollama', () => {
  const counted = (prompt_tokens: number) => ({
    ...CALL,
    usage: { prompt_tokens, completion_tokens: 10, total_tokens: prompt_tokens + 10 },
  });

  test('is seen to drop the start of a conversation, when its count stops growing', async () => {
    inOrder(counted(3500), counted(3800), counted(3850));
    const { turn } = conversation('ollama-1', {}, 'word '.repeat(100));
    await turn();
    await turn();
    await expect(turn()).rejects.toMatchObject({ kind: 'too-long' });
    expect(refusals()).toEqual([]);
  });

  test('is seen to cut a prompt, and no other service is suspected of it', async () => {
    chat.script = () => counted(4096);
    const system = 'word '.repeat(6000);
    await expect(conversation('ollama-1').turn({ system })).rejects.toMatchObject({ kind: 'too-long' });
    expect((await conversation('gpt-large').turn({ system })).stopReason).toBe('tool_use');
  });

  test('may count less after a new message, and may not know an effort', async () => {
    inOrder({ ...counted(3500), tools: [], text: 'Done.' }, counted(900));
    const { turn } = conversation('ollama-1');
    await turn();
    expect((await turn({ effort: 'xhigh' })).stopReason).toBe('tool_use');
  });
});

describe('a reply without end', () => {
  const endless = (delta: (count: number) => object) => {
    inOrder({ endless: delta });
    return conversation('gpt-local').turn();
  };

  test.each([
    { content: '\n'.repeat(50) },
    { reasoning_content: 'But wait, let me check that again. ' },
    { tool_calls: [{ index: 0, function: { arguments: 'ha '.repeat(20) } }] },
  ])('is broken off when it repeats %j', async (delta) => {
    const { fault, tokens } = await endless(() => delta);
    expect(fault).toContain('repeated');
    expect(tokens.output).toBeGreaterThan(3000);
  });

  test('fails the step when it does not', () =>
    expect(endless((count) => ({ content: `${count} `.repeat(200) }))).rejects.toMatchObject({
      kind: 'invalid',
      message: expect.stringContaining('did not end'),
    }));
});
