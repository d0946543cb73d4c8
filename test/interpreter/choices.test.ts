import { fails, run } from './run';

test('all conditions are decided before any arm runs', async () => {
  const flow = 'get:"Get":x -> [ (if x == 1)~> [set:"Set":x] || (if x == 2)~> late ]';
  expect((await run(flow, { mocks: { get: 1, set: 2 } })).path).toBe('get set');
});

test('arms that hold run one after the other, until one fails', async () => {
  const flow = 'get:"Get":x -> [ (if x)~> a || (if x)~> b || (if x)~> c ] -> d';
  expect((await run(flow)).timeline).toBe('+get -get +a -a +b -b +c -c +d -d');
  expect((await run(flow, { mocks: { b: fails() } })).path).toBe('get a b:failed');
});

test('an agent states a verdict only when a condition asks for its status', async () => {
  const { agents } = await run('a -> b (if passed)~> c');
  expect(agents.map(({ step }) => step.verdict ?? false)).toEqual([false, true, false]);
});

describe('when `test` fails', () => {
  const ending = async (flow: string) => {
    const { status, path } = await run(flow, { mocks: { test: fails() }, conditions: { big: true } });
    return `${status}: ${path.replace('test:failed', 'test')}`;
  };

  test.each([
    ['test (if failed)~> fix', 'completed: test fix'],
    ['test (if !passed)~> fix', 'completed: test fix'],
    ['test -> (if passed)~> ship -> (else)~> fix', 'completed: test fix'],
    ['test -> [[ (if failed)~> fix ]] -> next', 'completed: test fix next'],
    ['test (if passed):ok~>', 'completed: test'],
    ['test (if passed):ok~> (if failed)~> fix', 'completed: test fix'],
    ['test:"Go":x (if x.failed)~> fix', 'completed: test fix'],
    ['[test -> never] (if failed)~> fix', 'completed: test fix'],
    ['[test:"Go":x || lint] (if x.failed)~> fix', 'completed: test lint fix'],
    ['[test || lint] (any failed):bad~> (if bad)~> fix', 'completed: test lint fix'],
    ['test -> (if failed)~> fix -> (if "big")~> tell', 'completed: test fix tell'],
    ['test (if failed)~> [a || b]', 'completed: test a b'],
    ['test -> [ (if failed)~> @notify:"Red" ] -> next', 'completed: test @notify next'],
    ['a -> [ (if passed)~> test ] -> [ (if failed)~> fix ]', 'completed: a test fix'],
  ])('%s handles it', async (flow, expected) => {
    expect(await ending(flow)).toBe(expected);
  });

  test.each([
    'test (if passed)~> ship',
    'test -> [ (if passed)~> ship ] -> next',
    'test -> (if "big")~> tell -> (else)~> fix',
    'test:"Go":x (if x contains "red")~> fix',
    'test -> @notify:"Done" (if failed)~> fix',
    'test -> [ (if "big")~> tell ] -> [ (if failed)~> fix ]',
    'test -> [ (if passed)~> ship ]:x -> [ (if failed)~> fix ]',
  ])('%s does not', async (flow) => {
    expect(await ending(flow)).toBe('failed: test');
  });

  test("another step's status does not handle it", async () => {
    expect(await ending('a:"Go":x -> test (if x.passed)~> next')).toBe('failed: a test');
  });
});
