import { fails, run } from './run';

test('the first to pass wins, and the losers have ended before the next step starts', async () => {
  expect(await run('race() => [a || [b -> c]]:first -> next', { mocks: { a: 'A' } })).toMatchObject({
    path: 'a b:cancelled next',
    timeline: '+a +b -a -b +next -next',
    vars: { first: 'A' },
  });
});

test('a failure does not win', async () => {
  const { status, vars } = await run('race() => [a || b]:first', { mocks: { a: fails(), b: 'B' } });
  expect([status, vars]).toEqual(['completed', { first: 'B' }]);
});

test('it fails when every branch does', async () => {
  const mocks = { a: fails('down'), b: fails('slow') };
  expect((await run('race() => [a || b] -> next', { mocks })).error).toEqual({ step: 'a', message: 'down' });
  expect((await run('race() => [a || b] (all failed)~> cache', { mocks })).path).toBe(
    'a:failed b:failed cache',
  );
});

test("only the winner's captures are kept", async () => {
  const { vars } = await run('race() => [ [a:"Go":x -> @wait("1h")] || b:"Go":y ]', { mocks: { y: 'B' } });
  expect(vars).toEqual({ y: 'B' });
});

test('timers, questions, items and inner races are cancelled too', async () => {
  const flow = `race() => [
    a || @wait("1h") || @review || race() => [b || c] || each([1, 2], as=n, limit=1) => [d]
  ]`;
  expect((await run(flow)).path).toBe(
    'a @wait:cancelled @review:cancelled b:cancelled c:cancelled d:cancelled',
  );
});

test('a loser that cannot be cancelled starts nothing more', async () => {
  const cancellable = <T>(work: () => Promise<T>) => ({ result: work(), cancel() {} });
  const flow = 'race() => [a || [b -> c] || d(retry=3)] -> next';
  expect((await run(flow, { effects: { cancellable }, mocks: { d: fails() } })).path).toBe(
    'a b d:failed next',
  );
});

test('@fail in a branch ends the race and the run', async () => {
  const flow = 'race() => [ @wait("2h") || [@wait("1h") -> @fail:"Too slow"] ] -> next';
  expect(await run(flow)).toMatchObject({
    path: '@wait:cancelled @wait @fail:failed',
    error: { step: '@fail', message: 'Too slow' },
  });
});
