import Anthropic from '@anthropic-ai/sdk';
import { sampleOf, startModelService, type ModelService } from './model-service';

let model: ModelService;

beforeEach(async () => {
  model = await startModelService(() => 'Hello 🎻', { contextTokens: 1000 });
});
afterEach(() => model.close());

const user = (content: unknown) => ({ role: 'user', content });
const assistant = (content: unknown) => ({ role: 'assistant', content });
const tool = (name: string) => ({ name, input_schema: { type: 'object' } });
const format = (schema: object) => ({ output_config: { format: { type: 'json_schema', schema } } });
const call = { type: 'tool_use', id: 'toolu_1', name: 'read', input: {} };
const result = { type: 'tool_result', tool_use_id: 'toolu_1', content: 'text' };
const cached = { type: 'text', text: 'Hi', cache_control: { type: 'ephemeral' } };

const client = (apiKey = model.key) =>
  new Anthropic({ baseURL: model.url, apiKey, authToken: null, maxRetries: 0 });
const request = (fields: object = {}) =>
  ({
    model: 'claude-sonnet-5-6',
    max_tokens: 1000,
    messages: [user('Hi')],
    ...fields,
  }) as Anthropic.MessageCreateParamsNonStreaming;
const send = (fields?: object) => client().messages.stream(request(fields)).finalMessage();

test('a streamed reply equals a plain one', async () => {
  const { content } = await client().messages.create(request());
  expect(content).toMatchObject([{ type: 'thinking' }, { type: 'text', text: 'Hello 🎻' }]);
  expect((await send()).content).toEqual(content);
});

describe('a conversation with a tool call', () => {
  async function secondTurn() {
    model.script = ({ turn }) =>
      turn === 1 ? { tools: [{ name: 'read', input: { path: 'a/long/path.ts' } }] } : 'Read.';
    const fields = { system: 'Be brief.', tools: [tool('read')] };
    const { content, stop_reason } = await send(fields);
    expect([stop_reason, content[1]]).toMatchObject(['tool_use', { input: { path: 'a/long/path.ts' } }]);
    const answer = { ...result, tool_use_id: (content[1] as Anthropic.ToolUseBlock).id };
    return { ...fields, messages: [user('Hi'), assistant(content), user([answer])] };
  }

  test('goes on, and is logged', async () => {
    await send(await secondTurn());
    expect(model.requests[1]).toMatchObject({
      prompt: 'Hi',
      system: 'Be brief.',
      turn: 2,
      toolResults: [{ content: 'text', isError: false }],
      status: 200,
    });
  });

  test.each([
    ['Be brief.', 'Be long.'],
    ['"input_schema"', '"description":"New","input_schema"'],
    ['"Hi"', '"Ho"'],
    ['Let me think', 'Let us think'],
  ])('is refused when %s changes', async (before, after) => {
    const edited = JSON.parse(JSON.stringify(await secondTurn()).replace(before, after));
    await expect(send(edited)).rejects.toThrow(
      'messages.1.content.0: Invalid `signature` in `thinking` block',
    );
  });
});

test.each([
  [{ temperature: 0 }, '`temperature` is not supported'],
  [{ tool_choice: { type: 'any' } }, 'tool_choice: type'],
  [{ thinking: { type: 'disabled' } }, '"thinking.type.disabled" is not supported'],
  [{ thinking: { type: 'enabled', budget_tokens: 1024 } }, '"thinking.type.enabled" is not supported'],
  [{ max_tokens: 128_001 }, 'max_tokens: 128001 > 128000'],
  [{ effort: 'low' }, 'effort: Extra inputs are not permitted'],
  [format({ type: 'object' }), "'additionalProperties' must be explicitly set to false"],
  [format({ oneOf: [] }), "'oneOf' is not supported"],
  [format({ type: 'array', items: { $ref: '#' } }), 'Recursive schemas are not supported'],
  [{ tools: [tool('a.b')] }, 'tools.0.custom.name: String should match pattern'],
  [{ tools: [tool('a'), tool('a')] }, 'Tool names must be unique'],
  [{ messages: [] }, 'at least one message is required'],
  [{ messages: [user('')] }, 'all messages must have non-empty content'],
  [{ messages: [user(' \n')] }, 'must contain non-whitespace text'],
  [{ messages: [user('Hi'), assistant('{')] }, 'does not support assistant message prefill'],
  [{ messages: [user('Hi'), assistant([call]), user([cached, result])] }, 'without `tool_result` blocks'],
  [{ messages: [user([result])] }, 'unexpected `tool_use_id`'],
  [{ messages: [user(Array(5).fill(cached))] }, 'A maximum of 4 blocks with cache_control'],
  [{ messages: [user('🎻'.slice(0, 1))] }, 'no low surrogate in string'],
  [{ messages: [user('long '.repeat(1000))] }, 'prompt is too long: 1261 tokens > 1000 maximum'],
])('refuses bad request %#', async (fields, message) => {
  await expect(send(fields)).rejects.toMatchObject({
    status: 400,
    error: { error: { type: 'invalid_request_error', message: expect.stringContaining(message) } },
  });
});

test('refuses a wrong key and an unknown model', async () => {
  await expect(client('sk-wrong').messages.create(request())).rejects.toThrow(Anthropic.AuthenticationError);
  await expect(send({ model: 'sonnet' })).rejects.toThrow(Anthropic.NotFoundError);
  expect(model.requests.map(({ status }) => status)).toEqual([401, 404]);
});

test('fails as scripted', async () => {
  model.script = () => ({ error: { status: 429, headers: { 'retry-after': '7' } } });
  const limited = await send().catch((error) => error);
  expect([limited.type, limited.headers.get('retry-after')]).toEqual(['rate_limit_error', '7']);

  model.script = () => ({ breakStream: 'error' });
  await expect(send()).rejects.toMatchObject({ status: undefined, type: 'overloaded_error' });

  model.script = () => ({ breakStream: 'close' });
  await expect(send()).rejects.toThrow(Anthropic.AnthropicError);

  model.script = () => ({ text: 'Half', breakStream: 'stall' });
  const stalled = client().messages.stream(request());
  stalled.on('text', () => stalled.abort());
  await expect(stalled.finalMessage()).rejects.toThrow(Anthropic.APIUserAbortError);
});

test('sampleOf fits a schema', () => {
  const properties = {
    ok: { type: 'boolean' },
    verdict: { enum: ['go', 'rework'] },
    scores: { type: 'array', items: { type: 'number' } },
    note: { anyOf: [{ type: 'string' }, { type: 'null' }] },
  };
  expect(sampleOf({ type: 'object', properties })).toEqual({
    ok: true,
    verdict: 'go',
    scores: [1, 1],
    note: 'sample',
  });
});
