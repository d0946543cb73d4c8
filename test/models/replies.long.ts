import type { Reply } from '../support/model-service';
import { until, useWorld } from '../support/world';
import { glob, read } from '../tools/calls';

const world = useWorld();

const text = (words: string) => ({ type: 'text', text: words, citations: null });
const call = { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'tenuto' } };
const found = { type: 'web_search_tool_result', tool_use_id: call.id, content: [] };
const fetched = [
  { ...call, name: 'web_fetch' },
  { type: 'web_fetch_tool_result', tool_use_id: call.id, content: { type: 'web_fetch_tool_result_error' } },
];

function run(replies: Reply[], flow = 'general-purpose', settings = '') {
  const rest = [...replies];
  world.model.script = () => rest.shift() ?? 'One request too many.';
  return world.project({ '.tenuto/config.yaml': settings }).run(flow);
}

test.each<[string, Reply[], string]>([
  [
    'a search',
    [{ blocks: [text('I will look.'), call, found, ...['It is ', 'held', '.', '\n\n', 'Long.'].map(text)] }],
    'It is held.\n\nLong.',
  ],
  ['a fetch', [{ blocks: [call, found, text('Now the page.'), ...fetched, text('Held.')] }], 'Held.'],
  [
    'a pause',
    [
      { blocks: [text('I will look.'), call], stopReason: 'pause_turn' },
      { blocks: [found, text('Once more.'), call, found, text('Held.')] },
    ],
    'Held.',
  ],
  [
    'a reply that is cut off, and then paused',
    [
      { blocks: [text('I will look.'), call, found, text('One.'), text('\n\n')], stopReason: 'max_tokens' },
      { blocks: [text('Once more.'), call], stopReason: 'pause_turn' },
      { blocks: [found, text('Two.')] },
    ],
    'One.\n\nTwo.',
  ],
  [
    'a search that is cut off',
    [{ blocks: [text('I will look.'), call], stopReason: 'max_tokens' }, { text: 'Held.' }],
    'Held.',
  ],
  ['replies with no words', [{}, { blocks: [text(' \n')] }, { text: 'Held.' }], 'Held.'],
  [
    'a cut-off call that follows a search which waited',
    [
      { blocks: [call], tools: [glob('*')] },
      { blocks: [found], tools: [glob('*')], stopReason: 'max_tokens' },
      { blocks: [found] },
      { text: 'Held.' },
    ],
    'Held.',
  ],
  [
    'a search that waits, and that the service never runs',
    [{ blocks: [call], tools: [glob('*')] }, {}, {}, { text: 'Notes.' }, { text: 'Held.' }],
    'Held.',
  ],
  ['a last search with no words after it', [{ blocks: [text('Held.'), call, found] }], 'Held.'],
])('the answer after %s', async (_, replies, output) => {
  expect(await run(replies)).toMatchObject({ status: 'completed', output });
});

test('words that must wait for a search arrive once, before the agent does anything more', async () => {
  const folder = world.project({ 'api/CLAUDE.md': 'Never use tabs.', 'api/a.txt': 'A' });
  const unheard = { blocks: [found], tools: [{ name: 'write', input: { file_path: 'b', content: 'B' } }] };
  const replies: Reply[] = [
    { blocks: [call], tools: [read('api/a.txt')] },
    unheard,
    { blocks: [call], stopReason: 'pause_turn' },
    { blocks: [found], text: 'Too soon.' },
    { text: 'Held.' },
  ];
  world.model.script = async ({ turn }) => {
    if (turn === 1 || turn === 3) await (await starting).tell(`Message ${turn}`);
    return replies[turn - 1];
  };
  const starting = folder.start('general-purpose');
  expect(await (await starting).result()).toMatchObject({ status: 'completed', output: 'Held.' });
  const heard = world.model.requests.map(({ body }) =>
    JSON.stringify(body.messages)
      .match(/Message \d|Never use tabs/g)
      ?.join(),
  );
  const first = 'Message 1,Never use tabs';
  expect(heard).toEqual([undefined, undefined, first, first, `${first},Message 3`]);
  expect(folder.has('b')).toBe(false);
});

test('a retry goes on from a search that waits', async () => {
  const error = { status: 400, message: 'Not now' };
  const replies = [{ blocks: [call], tools: [glob('*')] }, { stopReason: 'refusal' as const }, { error }];
  const rest = [{ blocks: [found] }, { text: 'Held.' }];
  expect((await run([...replies, ...rest], 'general-purpose(retry=2)')).output).toBe('Held.');
  expect(JSON.stringify(world.model.requests.at(-1)!.body).match(/That attempt failed/g)).toHaveLength(1);
});

test('a declared shape is read from what follows the search, with no repair', async () => {
  const blocks = [text('{"sure": false}'), call, found, text('{"sure"'), text(': true}')];
  const result = await run([{ blocks }], 'general-purpose(output={sure: boolean})');
  expect(result.output).toEqual({ sure: true });
  expect(world.model.requests).toHaveLength(1);
});

test('every reading of the conversation is paid for, but its size counts only one', async () => {
  const searches = Array.from({ length: 9 }, () => [call, found]).flat();
  const replies = [{ blocks: searches, tools: [glob('*')] }, { text: 'Held.' }];
  const { output, usage } = await run(replies, 'general-purpose', 'compactAtTokens: 10000');
  expect(usage.inputTokens).toBeGreaterThan(10_000);
  expect(world.model.requests.map(({ turn }) => turn)).toEqual([1, 2]);
  expect(output).toBe('Held.');
});

test('pages that a search brings in do count toward the size', async () => {
  const large = { ...found, content: [{ type: 'web_search_result', encrypted_content: 'x'.repeat(60_000) }] };
  const replies = [{ blocks: [call, large], tools: [glob('*')] }, { text: 'Notes.' }, { text: 'Held.' }];
  expect((await run(replies, 'general-purpose', 'compactAtTokens: 10000')).output).toBe('Held.');
});

test.each([
  { status: 429, code: 'enforced_spend_limit_reached', message: 'Over the threshold.' },
  { status: 429, code: 'contract_spend_limit_reached', message: 'Over the contract.' },
  { status: 400, message: 'You have reached your specified workspace API usage limits.' },
  { status: 400, message: 'Your credit balance is too low to access the Anthropic API.' },
  { status: 429, message: 'Budget has been exceeded! Current cost: 11, Max budget: 10' },
])('no money ends the run, whatever `retry=` says: $message', async (error) => {
  const result = await run([{ error }], 'general-purpose(retry=1)');
  expect(result).toMatchObject({
    status: 'failed',
    error: { message: expect.stringContaining(error.message) },
  });
  expect(world.model.requests).toHaveLength(1);
});

test('a spend limit that says when it ends is waited out', async () => {
  const error = { status: 429, message: 'Workspace spend limit reached', headers: { 'retry-after': '0.01' } };
  expect((await run([{ error }, { text: 'Held.' }])).output).toBe('Held.');
});

const refusal: Reply = {
  stopReason: 'refusal',
  refusal: { category: 'cyber', explanation: 'It is malware.' },
};

test('a refusal says why', async () => {
  expect((await run([refusal])).error?.message).toContain('declined to do this (cyber): It is malware.');
});

test('the work is not replaced by notes that are empty, or that the model declined to write', async () => {
  const replies = [{ tools: [glob('*')], usage: { input_tokens: 20_000 } }, {}, refusal];
  const { error } = await run(replies, 'general-purpose', 'compactAtTokens: 10000');
  expect(error?.message).toContain('It is malware.');
  expect(world.model.requests.at(-1)!.prompt).toContain('Called glob');
});

test('notes that are cut off are asked for again: shorter, and then on less of the work', async () => {
  const replies: Reply[] = [
    { text: 'Early. ' + 'word '.repeat(1000), tools: [glob('*')], usage: { input_tokens: 20_000 } },
    { text: 'Half '.repeat(1000), stopReason: 'max_tokens' },
    { text: 'Half', stopReason: 'model_context_window_exceeded' },
    { text: 'Whole notes.' },
    { text: 'Held.' },
  ];
  expect((await run(replies, 'general-purpose', 'compactAtTokens: 10000')).output).toBe('Held.');
  const [, , shorter, onLess, resumed] = world.model.requests.map(({ prompt }) => prompt);
  expect(shorter).toMatch(/Early[^]*at most 500 words/);
  expect(onLess).not.toContain('Early');
  expect(resumed).toContain('Whole notes.');
});

test('a step that is cancelled while it waits to retry still counts its broken attempts', async () => {
  const broken: Reply = { text: 'Half', breakStream: 'close', usage: { input_tokens: 50_000 } };
  const limit = { status: 503, message: 'Come back later', headers: { 'retry-after': '600' } };
  world.model.script = () => (world.model.requests.length === 1 ? broken : { error: limit });
  const handle = await world.project().start('general-purpose');
  await until(async () => (await handle.status()).steps.some(({ action }) => action?.includes('Come back')));
  await handle.cancel();
  expect(await handle.result()).toMatchObject({ status: 'cancelled', usage: { inputTokens: 50_000 } });
});
