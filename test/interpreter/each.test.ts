import { calls, fails, run } from './run';

const over = (list: unknown, body: string, setup = {}) =>
  run(`Bash:"ls":list -> each({list}, as=item, limit=2) => ${body}`, { mocks: { list, ...setup } });

test.each([
  [
    [1, { a: 2 }],
    ['1', '{"a":2}'],
  ],
  ['["a", "b"]', ['a', 'b']],
  ['a\r\n\r\n b \n  \n', ['a', ' b ']],
  ['42', ['42']],
  ['{"a":1}\n{"a":2}', ['{"a":1}', '{"a":2}']],
  ['', []],
])('%j has the items %j', async (list, items) => {
  expect((await over(list, '[ use:"{item}" ]')).prompts('use')).toEqual(items);
});

test.each([[{ files: [] }], ['{\n"files": []\n}']])('%j has no items', async (list) => {
  expect((await over(list, '[ use ]')).error).toEqual({
    step: 'each',
    message: '`each` needs a list or lines of text, and got an object with `files`',
  });
});

test('a list that would exhaust the worker is refused before any item runs', async () => {
  const { error, prompts } = await over('x\n'.repeat(1_000_001), '[ use ]');
  expect([error?.message, prompts('use')]).toEqual([
    '`each` takes at most 1000000 items, and got 1000001',
    [],
  ]);
});

test('at most `limit` items run at once', async () => {
  expect((await over([1, 2, 3], '[ a ]')).timeline).toBe('+Bash -Bash +a +a -a +a -a -a');
});

test('the limit is 8 by default', async () => {
  const { timeline } = await run('each([1, 2, 3, 4, 5, 6, 7, 8, 9], as=n) => [ a ]');
  expect(timeline.split(' ').indexOf('-a')).toBe(8);
});

test('results keep item order, whichever ends first', async () => {
  const body = '[ [ (if item == "slow")~> @wait("1h") ] -> use ]:results';
  const { vars } = await over(['slow', 'fast'], body, { use: calls('ended first', 'ended last') });
  expect(vars.results).toEqual(['ended last', 'ended first']);
});

test('a failed item does not stop the others, and fails the block', async () => {
  expect(await over([1, 2, 3], '[ a ]:results -> next', { a: calls(fails(), 'ok') })).toMatchObject({
    status: 'failed',
    path: 'Bash a:failed a a',
    vars: { results: ['red', 'ok', 'ok'] },
  });
});

test.each([
  [[1, 2], 'Bash a:failed a some'],
  [[], 'Bash none'],
])('a choice can ask about the items of %j', async (list, path) => {
  const choice = '(any failed)~> some -> (all failed)~> every -> (all success)~> none';
  expect((await over(list, `[ a ] -> ${choice}`, { a: calls(fails(), 'ok') })).path).toBe(path);
});

test('captures belong to their own item', async () => {
  const body = '[ a:"Go":x -> @wait("1m") -> use:"{item}{x}" ]';
  const { prompts, vars } = await over([1, 2], body, { x: calls('A', 'B') });
  expect([prompts('use'), vars]).toEqual([['1A', '2B'], { list: [1, 2] }]);
});

test('an agent that names no variable is given its item', async () => {
  expect((await over(['a.ts'], '[ use:"Go" ]')).prompts('use')).toEqual([
    '<previous_step>\na.ts\n</previous_step>\n\nGo',
  ]);
});

test('blocks nest', async () => {
  const { prompts } = await over([[1, 2], [3]], '[ each({item}, as=n) => [ use:"{n} of {item}" ] ]');
  expect(prompts('use')).toEqual(['1 of [1,2]', '2 of [1,2]', '3 of [3]']);
});

test('with `flat`, an item gives any number of results', async () => {
  const flow = 'each([1, 2, 3], flat=true) => [ Bash:"x":out -> @value:"{out}" ]';
  expect((await run(flow, { mocks: { out: { $calls: [['a', 'b'], '', 'c'] } } })).output).toEqual([
    'a',
    'b',
    'c',
  ]);
});
