import { calls, fails, run } from './run';

test('@wait sleeps and @notify sends, and the output passes through both', async () => {
  const sleep = jest.fn(async () => {});
  const flow = 'a:"Go":x -> @wait("10m") -> @notify:"Got {x}"';
  expect(await run(flow, { mocks: { x: 'A' }, effects: { sleep } })).toMatchObject({
    output: 'A',
    notifications: ['Got A'],
  });
  expect(sleep).toHaveBeenCalledWith(expect.anything(), 600_000);
});

test('@stop completes the run with the output before it', async () => {
  expect(await run('a -> [ (if passed)~> @stop ] -> b', { mocks: { a: 'A' } })).toMatchObject({
    status: 'completed',
    path: 'a @stop',
    output: 'A',
  });
});

test('@stop can answer a failure', async () => {
  expect(await run('a -> [ (if failed)~> @stop ] -> b', { mocks: { a: fails() } })).toMatchObject({
    status: 'completed',
    error: null,
  });
});

test('@fail fails the run, past every choice', async () => {
  const flow = '[ a:"Go":x -> @fail:"Bad {x}" ] (if failed)~> recover';
  expect(await run(flow, { mocks: { x: 'A' } })).toMatchObject({
    status: 'failed',
    path: 'a @fail:failed',
    error: { step: '@fail', message: 'Bad A' },
  });
});

describe('inside a branch', () => {
  test.each([
    ['@stop', 'completed'],
    ['@fail:"No"', 'failed'],
  ])('%s lets its siblings end, and nothing follows', async (step, status) => {
    const ending = await run(`[${step} || [a -> b:"Go":x]] -> c`, { mocks: { x: 'B' } });
    expect(ending).toMatchObject({ status, vars: { x: 'B' } });
    expect(ending.steps.slice(1).map(({ node }) => node.name)).toEqual(['a', 'b']);
  });

  test.each([
    ['[@stop || @fail:"red"]', '@fail'],
    ['[@stop || a] (any failed)~> recover', 'a'],
    ['each([1, 2], as=n) => [ (if n == 1)~> a || (else)~> @stop ]', 'a'],
  ])('@stop hides no failure in %s', async (flow, step) => {
    expect(await run(flow, { mocks: { a: fails() } })).toMatchObject({
      status: 'failed',
      error: { step, message: 'red' },
    });
  });

  test('@stop keeps further items from starting', async () => {
    const flow = 'each([1, 2, 3], as=n, limit=1) => [ a:"Go":x (if x == "enough")~> @stop ] -> b';
    expect((await run(flow, { mocks: { x: calls('more', 'enough') } })).path).toBe('a a @stop');
  });
});

test('@value gives its fields as an object, and keeps their types', async () => {
  const { output } = await run('Bash:"x":found -> @value(count={found.count}, note="{found.count} left")', {
    mocks: { found: { count: 2 } },
  });
  expect(output).toEqual({ count: 2, note: '2 left' });
});
