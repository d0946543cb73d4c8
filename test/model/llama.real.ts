import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { useWorld } from '../support/world';
import { CONTEXT_TOKENS, eventsOf, type Llama, startLlama, wordsOf } from './llama';

// The model is tiny. These tests assert the protocol and the engine's behaviour, and not that an answer is right.

const world = useWorld();

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

let llama: Llama;

const folder = (files = {}) =>
  world.folder(files).withEnv({ ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined });
const statuses = () => llama.exchanges.map(({ status }) => status);
const sent = (index: number) => JSON.stringify(llama.exchanges.at(index)?.body);

beforeAll(async () => {
  llama = await startLlama();
  const endpoint = { url: llama.url, model: 'small' };
  const endpoints = { chat: endpoint, responses: { ...endpoint, api: 'responses' } };
  writeFileSync(join(world.root, 'project/.tenuto/config.yaml'), stringify({ endpoints, runner: 'chat' }));
});
beforeEach(() => void (llama.exchanges.length = 0));
afterAll(() => llama.close());

describe.each(['chat', 'responses'])('on the endpoint %s', (runner) => {
  const read = (file: string) => `${runner}(tools=[Read]):"Read ${file}"`;

  test("a step gives the model's words, and the server's count of tokens", async () => {
    const run = await folder().run(`${runner}(tools=[]):"What is the capital of France?"`);
    expect(run.status).toBe('completed');
    expect(run.output).toBe(llama.exchanges.map(wordsOf).join('').trim());
    const counts = llama.exchanges.map((exchange) => {
      const { usage, response } = eventsOf(exchange).at(-1)!;
      return usage?.prompt_tokens ?? response!.usage.input_tokens;
    });
    expect(run.usage).toMatchObject({ inputTokens: counts.reduce((sum, count) => sum + count), costUsd: 0 });
  });

  test('a tool call runs, and the server takes its result', async () => {
    const run = await folder({ 'note.txt': 'heron' }).run(read('note.txt'));
    expect(run.status).toBe('completed');
    expect(sent(0)).not.toContain('heron');
    expect(sent(1)).toContain('heron');
    expect(new Set(statuses())).toEqual(new Set([200]));
  });

  test('an image that the server refuses is left out', async () => {
    await folder({ 'dot.png': PIXEL }).run(read('dot.png'));
    expect(statuses().slice(0, 3)).toEqual([200, expect.any(Number), 200]);
    expect(sent(1)).toContain('base64');
    expect(sent(2)).not.toContain('base64');
  });

  test('a prompt that is larger than the context fails the step at once', async () => {
    const run = await folder().run(`${runner}(tools=[]):"${'word '.repeat(CONTEXT_TOKENS)}"`);
    expect(run.error?.message).toContain("too long for the model's context");
    expect(statuses()).toEqual([400]);
  });
});

test('a declared shape comes back as data', async () => {
  const run = await folder().run('chat(tools=[], output={isBlue: boolean}):"Is the sky blue?"');
  expect(run.output).toEqual({ isBlue: expect.any(Boolean) });
});

test("a reply never passes without its shape, though llama.cpp's Responses API does not enforce one", async () => {
  const run = await folder().run('responses(tools=[], output={isBlue: boolean}):"Is the sky blue?"');
  if (run.status === 'completed') expect(run.output).toEqual({ isBlue: expect.any(Boolean) });
  else expect(run.error?.message).toContain('does not have the shape');
  expect(llama.exchanges.length).toBeLessThanOrEqual(3);
});

test("a model's condition takes the branch that the model chose", async () => {
  const here = folder();
  const run = await here.run('Bash:"echo The tests passed" (if "it is good news")~> Bash:"touch taken"');
  expect(run.status).toBe('completed');
  expect(llama.exchanges[0].body.response_format?.type).toBe('json_schema');
  expect(here.has('taken')).toBe(/:\s*true/.test(llama.exchanges.map(wordsOf).join('')));
});

test('a conversation that outgrows the context is compacted, and the step ends', async () => {
  // Long words make the transcript, which is cut by its characters, quick to read.
  const text = `${'responsibilities '.repeat(64)}\n`.repeat(24);
  const run = await folder({ 'note.txt': text }).run('chat(tools=[Read]):"Read note.txt"');
  expect(statuses().slice(0, 2)).toEqual([200, 400]);
  expect(llama.exchanges[1].reply).toContain('exceed_context_size_error');
  const resumed = llama.exchanges.find(
    ({ body }) => body.tools && /notes_on_work/.test(body.messages[1].content),
  );
  expect(resumed?.status).toBe(200);
  expect(run.error?.message ?? 'completed').toMatch(/completed|stuck|turns in a row/);
});

test('a reply that never ends is asked for only so often', async () => {
  const run = await folder().run('chat(tools=[], context=none):"Name ten birds."');
  expect(run.error?.message ?? 'completed').toMatch(/completed|turns in a row/);
  expect(llama.exchanges.length).toBeLessThanOrEqual(11);
});

test.each(['worker', 'server'])(
  'when the %s dies in mid-reply, only that request is made again',
  async (who) => {
    const here = folder();
    const { workerPid } = await here.client().services.up();
    const frozen = llama.freezeInMidReply();
    const handle = await here.start(
      'Bash:"echo >> ran" -> chat(tools=[], context=none):"What is a heron? Answer in one sentence."',
    );
    await frozen;
    if (who === 'worker') process.kill(workerPid!, 'SIGKILL');
    else await llama.crash();
    llama.thaw();

    const run = await handle.result();
    const [broken, ...rest] = llama.exchanges;
    expect(broken.reply).not.toContain('[DONE]');
    expect(rest[0].body).toEqual(broken.body);
    expect(run.output).toBe(rest.map(wordsOf).join('').trim());
    expect(here.read('ran')).toBe('\n');
  },
);
