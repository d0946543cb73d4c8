import { calls, fails, run } from './run';

test('a loop has five passes, and one more fails the run and names it', async () => {
  const flow = '[ @try -> test (if failed)~> @try ] -> (if failed)~> shrug';
  expect(await run(flow, { mocks: { test: fails() } })).toMatchObject({
    status: 'failed',
    path: Array(5).fill('test:failed').join(' '),
    error: { step: '@try', message: 'the loop @try reached its limit of 5 passes\n## test (failed)\nred' },
  });
});

test('the last pass may succeed', async () => {
  const flow = '@try(max=2) -> test (if failed)~> @try -> ship';
  expect((await run(flow, { mocks: { test: calls(fails(), 'ok') } })).path).toBe('test:failed test ship');
});

test('prose never ends a loop', async () => {
  const flow = '@try -> test (if failed)~> @try -> ship';
  const mocks = {
    test: calls({ ...fails('Not done yet'), $output: 'passed, success, done' }, 'failed 0 tests'),
  };
  expect((await run(flow, { mocks })).path).toBe('test:failed test ship');
});

describe('after a jump', () => {
  const mocks = { goal: 'G', test: calls(fails(), 'ok'), why: 'a typo' };
  const failure = '<previous_pass>\n## test (failed)\nred\n</previous_pass>\n\n';

  test('the step after the label is given the failure, even if it names a variable', async () => {
    const flow =
      'plan:"Plan":goal -> @try -> fix:"Fix {goal}" -> tidy:"Tidy {goal}" -> test (if failed)~> @try';
    const { prompts } = await run(flow, { mocks });
    expect(prompts('fix')).toEqual(['Fix G', `${failure}Fix G`]);
    expect(prompts('tidy')).toEqual(['Tidy G', 'Tidy G']);
  });

  test('so is every branch, unless it has context=none', async () => {
    const flow = '@try -> [a:"A" || b(context=none):"B"] -> test (if failed)~> @try';
    const { prompts } = await run(flow, { mocks });
    expect([prompts('a')[1], prompts('b')[1]]).toEqual([`${failure}A`, 'B']);
  });

  test('so is every item', async () => {
    const flow =
      'plan:"Plan":goal -> @try -> each({goal}, as=part) => [ fix:"Fix {part}" ] -> test (if failed)~> @try';
    expect((await run(flow, { mocks })).prompts('fix')).toEqual([
      'Fix G',
      '<previous_pass>\n## test (failed)\nred\n\n## part\nG\n</previous_pass>\n\nFix G',
    ]);
  });

  test('the failure outlasts the steps on the way back', async () => {
    const { prompts } = await run('@try -> fix:"Fix" -> test (if failed)~> why -> @try', { mocks });
    expect(prompts('fix')[1]).toBe(
      '<previous_pass>\n## test (failed)\nred\n\n## why\na typo\n</previous_pass>\n\nFix',
    );
  });
});

test('a variable captured later in the loop is empty at first, then its latest value', async () => {
  const flow = '@try -> fix(context=none):"<{log}>" -> Bash:"test":log (if failed)~> @try';
  const { prompts } = await run(flow, { mocks: { log: calls(fails('one'), fails('two'), 'ok') } });
  expect(prompts('fix')).toEqual(['<>', '<one>', '<two>']);
});

test('a jump leaves the brackets that it is in, and the later arms', async () => {
  const flow = '@try -> get:"Get":x -> [ (if x == 1)~> @try || (if x > 0)~> more ] -> end';
  expect((await run(flow, { mocks: { x: calls(1, 2) } })).path).toBe('get get more end');
});

test('a label that pauses does so on every pass', async () => {
  const flow = '@review -> test (if failed)~> @review';
  expect((await run(flow, { mocks: { test: calls(fails(), 'ok') } })).path).toBe(
    '@review test:failed @review test',
  );
});

test("a rejection can send the work back, with the person's note", async () => {
  const flow = '@again -> draft:"Write" -> @review (if rejected)~> @again -> publish';
  const { path, prompts } = await run(flow, {
    mocks: { draft: 'D', '@review': calls(fails('too long'), '') },
  });
  expect(path).toBe('draft @review:rejected draft @review publish');
  expect(prompts('draft')[1]).toBe(
    '<previous_pass>\n## draft\nD\n\n## @review (failed)\nrejected\n</previous_pass>\n\nWrite\n\n' +
      'At @review, a person said:\n<message_from_person>\ntoo long\n</message_from_person>',
  );
});

test('each item has its own passes', async () => {
  const flow = 'each(["a", "b"], as=file) => [ @try(max=2) -> test (if failed)~> @try ]';
  const { status, path } = await run(flow, { mocks: { test: calls(fails(), 'ok', fails(), 'ok') } });
  expect([status, path]).toEqual(['completed', 'test:failed test test:failed test']);
});
