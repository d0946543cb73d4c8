import { calls, fails, run } from './run';

const retry = (note = 'shorter') => ({ $retry: note });
const feedback = (attempt: string, note: string) =>
  `<earlier_attempt>\n${attempt}\n</earlier_attempt>\n\nA person reviewed that attempt and asked for another. Their note:\n<message_from_person>\n${note}\n</message_from_person>`;

test('the step before runs again with the note, then the question is asked anew', async () => {
  const flow =
    'plan -> draft(context=none):"Write":text -> @review:"Ship {text}?":note -> use:"{text}, {note}"';
  const { path, prompts } = await run(flow, {
    mocks: { text: calls('v1', 'v2'), note: calls(retry(), 'good') },
  });
  expect(path).toBe('plan draft @review:rejected draft @review use');
  expect(prompts('draft')).toEqual(['Write', `Write\n\n${feedback('v1', 'shorter')}`]);
  expect(prompts('@review')).toEqual(['v1\n\nShip v1?', 'v2\n\nShip v2?']);
  expect(prompts('use')).toEqual(['v2, good']);
});

test('notes add up, and reach no later step', async () => {
  const { prompts } = await run('draft:"Write" -> @review -> use(context=none):"Go"', {
    mocks: { draft: calls('v1', 'v2', 'v3'), '@review': calls(retry('one'), retry('two')) },
  });
  expect(prompts('draft')[2]).toBe(`Write\n\n${feedback('v1', 'one')}\n\n${feedback('v2', 'two')}`);
  expect(prompts('use')).toEqual(['Go']);
});

test.each([
  ['[a || b] -> @review', 'a b @review:rejected a b @review'],
  ['[a -> b] -> @review', 'a b @review:rejected b @review'],
  ['each([1, 2], as=n) => [a] -> @review', 'a a @review:rejected a a @review'],
  ['a (if passed)~> @review', 'a @review:rejected a @review'],
  ['a -> @notify:"Hi" -> @review', 'a @notify @review:rejected a @review'],
  ['a -> [@review || b]', 'a @review:rejected a @review b'],
  ['@call:inner -> @review', 'a b @review:rejected a b @review'],
])('%s takes the path %s', async (flow, path) => {
  expect((await run(flow, { flows: { inner: 'a -> b' }, mocks: { '@review': retry() } })).path).toBe(path);
});

test('captures follow the new attempt', async () => {
  const flow = '[[a:"Go":x || b]:both -> @notify:"Hi"]:outer -> [ (if failed)~> c ]:none -> @review';
  const { vars } = await run(flow, { mocks: { x: calls('v1', 'v2'), b: 'B', '@review': retry() } });
  expect(vars).toEqual({ x: 'v2', both: ['v2', 'B'], outer: ['v2', 'B'], none: '' });
});

test('an approval does not carry over to work that was redone after it', async () => {
  const flow = '[draft -> @legal:"Ok?":note]:text -> @review';
  const mocks = { draft: calls('v1', 'v2'), '@review': retry() };
  expect(await run(flow, { mocks: { ...mocks, note: calls('old', 'new') } })).toMatchObject({
    path: 'draft @legal @review:rejected draft @legal @review',
    vars: { text: 'v2', note: 'new' },
  });
  expect(await run(flow, { mocks: { ...mocks, note: calls('old', fails('no')) } })).toMatchObject({
    status: 'rejected',
    path: 'draft @legal @review:rejected draft @legal:rejected',
  });
});

test('a new attempt that fails is not put up for approval', async () => {
  expect(
    await run('a -> @review -> b', { mocks: { a: calls('ok', fails()), '@review': retry() } }),
  ).toMatchObject({
    status: 'failed',
    path: 'a @review:rejected a:failed',
  });
});

test.each(['a (if failed)~> @review', 'a (if failed)~> @notify:"Red" -> @review'])(
  'in %s the person sees the next failure too',
  async (flow) => {
    const { status, questions } = await run(flow, {
      mocks: { a: calls(fails('one'), fails('two')), '@review': retry() },
    });
    expect(status).toBe('completed');
    expect(questions.map(({ context }) => context)).toEqual(['## a (failed)\none', '## a (failed)\ntwo']);
  },
);

test('with no step before, a retry is not offered and never approves', async () => {
  const ask = async () => ({ decision: 'retry' as const, note: '' });
  expect(await run('@review -> a', { effects: { ask } })).toMatchObject({
    status: 'rejected',
    questions: [{ canRetry: false }],
  });
});
