import { fails, run } from './run';

async function decide(condition: string, x: unknown) {
  const flow = `Bash:"get":x -> (if ${condition})~> yes -> (else)~> no`;
  const { path, error, decisions } = await run(flow, { mocks: { x } });
  expect(decisions).toEqual([]);
  return error ?? path.endsWith('yes');
}

test.each(['', ' \n', false, null, 0, [], 'false', 'null', '0', '[]'].map((x) => [x]))(
  '%j is false',
  async (x) => {
    expect([await decide('x', x), await decide('!x', x)]).toEqual([false, true]);
  },
);

test.each(['no', 'failed', true, -1, [0], {}].map((x) => [x]))('%j is true', async (x) => {
  expect(await decide('x', x)).toBe(true);
});

test.each([
  ['x == 3', '3\n', true],
  ['x == "3"', 3, true],
  ['x == "1.1"', '1.10', false],
  ['x == true', 'true', true],
  ['x != "go"', 'go', false],
  ['x > 9', '10', true],
  ['x >= 7', 7, true],
  ['x < 7', 7, false],
  ['x <= 7', 7, true],
  ['x.a == x.b', { a: { n: [1] }, b: { n: [1] } }, true],
  ['x.a == x.b', { a: { n: [1] }, b: { n: [1], m: 2 } }, false],
  ['x.length > 1', ['a', 'b'], true],
  ['x contains "err"', 'an error', true],
  ["x.contains('a')", ['ab'], false],
  ["x.includes('ab')", ['ab'], true],
  ['x.a and not x.b', { a: 1, b: 0 }, true],
  ['x.a or x.b', { a: 0, b: '' }, false],
  ['x and x[0] == 1', [], false],
  ['x.passed', { passed: false }, false],
  ['x.passed', 'not done yet: 3 failed', true],
  ['x.success', fails(), false],
  ['x.failed', fails(), true],
  ['x.failed', '{"failed": 2}', true],
])('(if %s) of %j is %s', async (condition, x, holds) => {
  expect(await decide(condition, x)).toBe(holds);
});

test.each([
  ['all success', {}, true],
  ['all success', { a: fails() }, false],
  ['any success', { a: fails() }, true],
  ['any success', { a: fails(), b: fails() }, false],
  ['any failed', {}, false],
  ['any failed', { b: fails() }, true],
  ['all failed', { b: fails() }, false],
  ['all failed', { a: fails(), b: fails() }, true],
])('(%s) with %j is %s', async (condition, mocks, holds) => {
  const { status, steps } = await run(`[a || b] -> (${condition})~> yes -> (else)~> no`, { mocks });
  expect([status, steps.at(-1)?.node.name]).toEqual(['completed', holds ? 'yes' : 'no']);
});

test('`available` asks the worker', async () => {
  const flow = '(if available codex)~> codex:"Go" -> (else)~> Explore';
  expect((await run(flow)).path).toBe('codex');
  expect((await run(flow, { available: { codex: false } })).path).toBe('Explore');
  expect((await run('(if available nobody)~> a -> (else)~> b')).path).toBe('b');
});

describe('a model', () => {
  test('decides the whole choice in one call, given the output and the variables named', async () => {
    const flow = 'plan:"Plan":steps -> scan -> (if "it is safe")~> a -> (if steps look too risky)~> b';
    const { path, decisions } = await run(flow, {
      mocks: { steps: 'drop the table', scan: 'no findings' },
      conditions: { 'it is safe': false, 'steps look too risky': true },
    });
    expect(path).toBe('plan scan b');
    expect(decisions).toMatchObject([
      {
        questions: [{ question: 'it is safe' }, { question: 'steps look too risky' }],
        exclusive: false,
        evidence: 'no findings\n\n## steps\ndrop the table',
      },
    ]);
  });

  test('is not asked when its answer cannot matter', async () => {
    const { path, decisions } = await run('test -> (if failed)~> (if "it is flaky")~> again');
    expect([path, decisions]).toEqual(['test', []]);
  });
});

describe('a condition that cannot be decided', () => {
  test.each([
    ['x > 3', 'many', 'the text "many" is not a number'],
    ['x > 3', '', 'empty text is not a number'],
    ['!x.ok', { fine: true }, '`x` has no field `ok`: it is an object with `fine`'],
  ])('(if %s) of %j fails the run, and takes no else', async (condition, x, why) => {
    expect(await decide(condition, x)).toEqual({
      step: `(if ${condition})`,
      message: `cannot be decided: ${why}`,
    });
  });

  test('uses up no more passes, and no arm handles it', async () => {
    const flow = '@try -> fix -> [ check (if "not done")~> @try ] -> (if failed)~> shrug';
    expect(await run(flow, { conditions: { 'not done': fails('the model is down') } })).toMatchObject({
      status: 'failed',
      path: 'fix check',
      error: { step: '(if "not done")', message: 'cannot be decided: the model is down' },
    });
  });
});
