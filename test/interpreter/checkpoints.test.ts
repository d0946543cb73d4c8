import { fails, run } from './run';

test('the person is shown the prompt and the output before it', async () => {
  const { questions } = await run('a:"Go":x -> b -> @review(timeout=2h):"Ship {x}?"', {
    mocks: { x: 'A', b: 'B' },
  });
  expect(questions).toMatchObject([
    { kind: 'approval', prompt: 'Ship A?', context: 'B', canRetry: true, timeoutMs: 7_200_000 },
  ]);
});

test('the note is captured, and the output passes through', async () => {
  const flow = 'a -> @first:"Ok?":one -> @second:"Ok?":two';
  expect(await run(flow, { mocks: { a: 'A', one: 'fine' } })).toMatchObject({
    output: 'A',
    vars: { one: 'fine', two: '' },
  });
});

test('a rejection ends the run as rejected, also past an arm for approval', async () => {
  expect(
    await run('@review (if approved)~> ship', { mocks: { '@review': fails('not today') } }),
  ).toMatchObject({
    status: 'rejected',
    path: '@review:rejected',
    error: { step: '@review', message: 'rejected: not today' },
  });
});

test('a handled rejection captures its note', async () => {
  const flow = '@review:"Ok?":note (if note.rejected)~> use:"{note}"';
  expect((await run(flow, { mocks: { note: fails('too long') } })).prompts('use')).toEqual(['too long']);
});

test('two open questions keep their own answers', async () => {
  const flow = '[@review:"Legal?":legal || @review:"Safe?":safe]';
  const { vars, questions } = await run(flow, { mocks: { legal: 'L', safe: 'S' } });
  expect(vars).toEqual({ legal: 'L', safe: 'S' });
  expect(questions[0].execution.id).not.toBe(questions[1].execution.id);
});
