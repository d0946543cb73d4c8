import { fails, run } from './run';

test('a sequence starts each step after the last has ended, and gives the last output', async () => {
  expect(await run('a -> b', { mocks: { b: 'B' } })).toMatchObject({
    status: 'completed',
    timeline: '+a -a +b -b',
    output: 'B',
    error: null,
  });
});

test('a failed step ends its sequence and the run', async () => {
  expect(await run('a -> [b -> c] -> d', { mocks: { b: fails('no disk') } })).toMatchObject({
    status: 'failed',
    path: 'a b:failed',
    error: { step: 'b', message: 'no disk' },
  });
});

test('branches start together, and the next step waits for all', async () => {
  expect((await run('[a || b] -> c')).timeline).toBe('+a +b -a -b +c -c');
});

test('every branch runs to its end when one fails', async () => {
  expect(await run('[a || [b -> c]] -> d', { mocks: { a: fails() } })).toMatchObject({
    status: 'failed',
    path: 'a:failed b c',
  });
});

test('outputs and captures follow the source, whichever branch ends first', async () => {
  const { vars, timeline } = await run('[[@wait("1h") -> a:"Go":x] || b:"Go":x]:both', {
    mocks: { a: 'A', b: 'B' },
  });
  expect(timeline).toBe('+@wait +b -b -@wait +a -a');
  expect(vars).toEqual({ both: ['A', 'B'], x: 'B' });
});

test('a failure outranks a rejection beside it', async () => {
  const mocks = { '@review': fails('no') };
  expect((await run('@review || a', { mocks })).status).toBe('rejected');
  expect(await run('@review || a', { mocks: { ...mocks, a: fails() } })).toMatchObject({
    status: 'failed',
    error: { step: 'a', message: 'red' },
  });
});

test.each([
  ['[a -> b]:x', 'B'],
  ['[a -> @review]:x', 'A'],
  ['[a -> @notify:"Done"]:x', 'A'],
  ['[[a -> @review] || b]:x', ['A', 'B']],
  ['a -> [@review || @wait("1s")]:x', ['a note', '']],
  ['a -> [ (if failed)~> b ]:x', ''],
  ['a -> @review -> [ (if rejected)~> b ]:x', ''],
  ['a -> [ (if passed)~> b ]:x', 'B'],
])('%s captures %j', async (flow, x) => {
  expect((await run(flow, { mocks: { a: 'A', b: 'B', '@review': 'a note' } })).vars).toEqual({ x });
});

test('ten thousand steps need no deep stack', async () => {
  const { status, steps } = await run(Array(10_000).fill('a').join(' -> '));
  expect([status, steps.length]).toEqual(['completed', 10_000]);
});
