import { check, messageOf } from './project';

test("a mock goes by a step's variable, else by its name", async () => {
  const { vars } = await check('mocks: {x: X, a: A}', 'a:"Go":x -> a:"Go":y');
  expect(vars).toEqual({ x: 'X', y: 'A' });
});

test('"@checkpoint" is for every checkpoint that has no mock of its own', async () => {
  const { vars } = await check('mocks: {"@checkpoint": any, "@b": own}', '@a:"?":x -> @b:"?":y');
  expect(vars).toEqual({ x: 'any', y: 'own' });
});

test('calls are counted in the order of the path, and the last one repeats', async () => {
  const { vars } = await check('mocks: {a: {$calls: [1, 2, 3]}}', '[[b -> a] || a || [a -> a]]:all');
  expect(vars.all).toEqual([1, 2, 3]);
});

test('`$output` gives an object whose keys start with a dollar', async () => {
  expect((await check('mocks: {x: {$output: {$ref: a}}}', 'a:"Go":x')).vars).toEqual({ x: { $ref: 'a' } });
});

test('a step that times out fails, after the others have had their turn', async () => {
  const flow = 'race() => [ a(timeout=1h) || [@wait("1m") -> b] ]';
  const { steps } = await check('mocks: {a: {$timeout: true}}', flow);
  expect(steps.map(({ status }) => status)).toEqual(['cancelled', 'passed', 'passed']);
  expect((await check('mocks: {a: {$timeout: true}}', 'a')).ending?.error).toEqual({
    step: 'a',
    message: 'timed out',
  });
});

test('timers fire in the order of their time', async () => {
  const flow = 'race() => [ [@wait("2h") -> a] || [@wait("50m") -> @wait("50m") -> b] ]';
  expect((await check('', flow)).path).toEqual(['@wait', '@wait', '@wait', 'b']);
});

test('a mock of a call stands for the whole flow', async () => {
  const flow = 'a:"Go":x -> @call:inner(FILE="{x}"):out';
  const inner = { 'inner.flow': 'b:"{{FILE}}" -> c' };
  expect(await check('mocks: {x: a.ts, out: O}\nexpect: {prompts: {out: a.ts}}', flow, inner)).toMatchObject({
    passed: true,
    path: ['a', '@call:inner'],
    vars: { out: 'O' },
  });
  expect((await check('mocks: {"@call:inner": {$fail: red}}', flow, inner)).ending?.status).toBe('failed');
  expect(await check('mocks: {c: C}', flow, inner)).toMatchObject({
    path: ['a', 'b', 'c'],
    vars: { out: 'C' },
  });
});

test.each([
  ['a:"Go":x', '(output of a)'],
  ['Bash:"ls":x', '(output of Bash)'],
  [
    'a(output={verdict: "go"|"stop", notes: [string], score: number, ok: boolean}):"Go":x',
    { verdict: 'go', notes: ['(output of a)'], score: 1, ok: true },
  ],
  ['a:"Go":x -> b:"{x[1].title}"', [{ title: '(output of a)' }, { title: '(output of a)' }]],
  ['a:"Go":x (if x.score > 7)~> b', { score: 1 }],
  ['@review:"Ok?":x', ''],
  ['@ask-human(choices=["eu", "us"]):"Where?":x', 'eu'],
  ['@ask-human(choices=["eu", "us"], default="us"):"Where?":x', 'us'],
  ['@ask-human(fields={size: number}):"Size?":x', { size: 1 }],
])('with no mock, %s gives %j', async (flow, x) => {
  expect(await check('expect: {}', flow)).toMatchObject({ message: null, vars: { x } });
});

test.each([
  ['{$retry: again}', 'a:"Go":x', '`$retry` answers a checkpoint, and a is none'],
  ['{$retry: again}', '@review:"Ok?":x', 'there is no step before @review that can run again'],
  [
    '{$timeout: true}',
    '@review(fallback=skip):"Ok?":x',
    '@review has no `timeout`, so it would wait for ever; `unattended: true` tests a fallback',
  ],
  ['false', '@review:"Ok?":x', 'a plain value approves, with that note; to reject, write `{$fail: "why"}`'],
  [
    'asia',
    '@ask-human(choices=["eu", "us"]):"Where?":x',
    '@ask-human does not offer `asia`; choose from `eu`, `us`',
  ],
  ['{size: big}', '@ask-human(fields={size: number}):"Size?":x', '`size` of the answer must be a number'],
])('%s could not happen in %s', async (mock, flow, message) => {
  expect(await messageOf(`mocks: {x: ${mock}}`, flow)).toBe(`mocks.x: ${message}`);
});

describe('conditions', () => {
  const ROUTE = 'a -> route() => [ (if "a bug")~> fix || (if "a wish")~> plan ]';

  test('with no answer fail the test, which names the keys and keeps the path so far', async () => {
    expect(await check('', ROUTE)).toMatchObject({
      passed: false,
      path: ['a'],
      message: [
        'a model would decide this, so answer it under `conditions`:',
        '  "a bug": true  # or false',
        '  "a wish": true  # or false',
      ].join('\n'),
    });
  });

  test('can be answered call by call', async () => {
    const flow = '@again -> a (if it needs work)~> @again -> b';
    expect((await check('conditions: {it needs work: {$calls: [true, false]}}', flow)).path).toEqual([
      'a',
      'a',
      'b',
    ]);
  });

  test('of a route cannot both hold', async () => {
    expect(await messageOf('conditions: {a bug: true, a wish: true}', ROUTE)).toBe(
      'conditions: a route takes one arm, but "a bug" and "a wish" are true',
    );
  });
});
