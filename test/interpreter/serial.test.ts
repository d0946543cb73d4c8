import { run } from './run';

const ORDERED =
  'Bash:"x":all -> each({all}, after=needs) => [ @wait({item.time}) -> @notify:"{item.id}" -> Bash:"y":id ]';

test('with `after`, an item starts when those that it names have ended, and no later', async () => {
  const all = [
    { id: 'last', time: 1, needs: ['slow', 'second'] },
    { id: 'slow', time: 10 },
    { id: 'second', time: 1, needs: ['first'] },
    { id: 'first', time: 1 },
  ];
  expect((await run(ORDERED, { mocks: { all } })).notifications).toEqual(['first', 'second', 'slow', 'last']);
});

test.each([
  [
    [{ id: 'a', needs: ['b'] }, { id: 'b', needs: ['a'] }, { id: 'c' }],
    'these items wait for each other: a, b',
  ],
  [[{ id: 'a', needs: ['z'] }], 'a waits for z, which is no item'],
  [[{ id: 'a' }, { id: 'a' }], 'with `after`, no two items may have the same `id`'],
])('items that cannot be ordered start nothing: %j', async (all, message) => {
  expect(await run(ORDERED, { mocks: { all } })).toMatchObject({ path: 'Bash', error: { message } });
});

test('one item at a time is inside `serial`, also after one has failed there', async () => {
  const { timeline } = await run('each([1, 2]) => [ a -> serial() => [ b -> c ] ]', {
    mocks: { c: { $calls: [{ $fail: 'no' }, 'ok'] } },
  });
  expect(timeline.replace(/[+-]a /g, '')).toBe('+b -b +c -c +b -b +c -c');
});

test('with `carry`, each item has the output of the one before, up to the first failure', async () => {
  const flow = 'each(["a", "b", "c"], carry=before) => [ Bash:"x" -> @value:"{before}{item}" ]';
  expect((await run(flow)).output).toBe('abc');
  expect((await run(flow, { mocks: { Bash: { $calls: ['ok', { $fail: 'red' }] } } })).path).toBe(
    'Bash @value Bash:failed',
  );
  await expect(run('each(["a"], carry=before, limit=2) => [ Bash:"x" ]')).rejects.toThrow(
    'one after another',
  );
});
