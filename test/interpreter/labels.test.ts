import type { FlowEvent } from '../../interpreter';
import { tokenFor } from '../../interpreter/large-values';
import { hiding } from '../../protocol/text';
import { calls, fails, run } from './run';

const SECRET = 'a-made-up-secret-that-is-long-enough-to-be-cut-in-two-by-a-label';

/** The item and the text of each step that starts. */
async function labels(flow: string, params: Record<string, string> = {}) {
  const started: { item?: string; text?: string }[] = [];
  const observe = (event: FlowEvent) =>
    event.type === 'step-started' && void started.push({ item: event.execution.item, text: event.text() });
  await run(flow, { params, effects: { observe, hidingSecrets: hiding([SECRET]) } });
  return started;
}

const names = async (list: unknown) =>
  (
    await labels('each({{LIST}}, as=one) => [@value:"x"]', {
      LIST: typeof list === 'string' ? list : JSON.stringify(list),
    })
  ).map(({ item }) => item);

test.each([
  ['lines', 'a.ts\r\nb.ts\n', ['a.ts', 'b.ts']],
  ['plain values', [1, 2.5, true, null, '', ['a', 1]], ['1', '2.5', 'true', 'null', '(empty)', 'a, 1']],
  ['equal values', ['a', 'a #3', 'a', 'a'], ['a', 'a #3', 'a #3 #3', 'a #4']],
  [
    'objects',
    [
      { id: 1, title: 'Log in' },
      { id: 2, title: 'Pay' },
    ],
    ['Log in', 'Pay'],
  ],
  [
    'objects with one title',
    [
      { id: 0, title: 'Pay' },
      { id: 1, title: 'Pay' },
    ],
    ['0', '1'],
  ],
  [
    'objects with no name',
    [
      { file: 'a', line: 1 },
      { file: 'a', line: 2 },
    ],
    ['file: a, line: 1', 'file: a, line: 2'],
  ],
  ['JSON Lines', '{"name":"eu"}\n{"name":"us"}', ['eu', 'us']],
  ['several lines', ['one\n\ttwo'], ['one two']],
  ['a long sentence', ['word '.repeat(50)], [`${'word '.repeat(12).trim()}…`]],
  ['a long path', [`${'deep/'.repeat(30)}cart.ts`], [`deep/deep/deep/deep…ep/${'deep/'.repeat(6)}cart.ts`]],
  ['control characters', ['\x1b[31mred\x1b[0m\x07\x1bc\u202e'], ['red\ufffd\ufffdc\ufffd']],
  ['a secret', [`key ${SECRET}`, { word: `the ${SECRET}` }], ['key [secret]', 'word: the [secret]']],
  [
    'credentials that a command printed',
    [`sk-ant-${'a'.repeat(99)}`, `postgres://app:${'b'.repeat(99)}@db`],
    ['[secret]', 'postgres://app:[secret]@db'],
  ],
])('items are named: %s', async (_, list, expected) => {
  expect(await names(list)).toEqual(expected);
});

test('no name ends in half a character', async () => {
  for (const name of await names(['😀'.repeat(99), `a${'😀'.repeat(99)}b`]))
    expect(name!.isWellFormed()).toBe(true);
});

test('an item within an item has both names, and a step after the block has none', async () => {
  const flow = 'each({{A}}, as=a) => [each({{B}}, as=b) => [@value:"{a}/{b}"]] -> @value:"end"';
  expect(await labels(flow, { A: 'shop', B: 'x\ny' })).toEqual([
    { item: 'shop › x', text: 'shop/x' },
    { item: 'shop › y', text: 'shop/y' },
    {},
  ]);
});

test("a step's text has the values that are at hand", async () => {
  const large = tokenFor({ kind: 'text', hash: '0'.repeat(64), bytes: 99_999, preview: `log ${SECRET}` });
  const flow =
    '@value:"{{O}}":o -> @value:"{o.list[1]} of {o.list.length}, {{KEY}}" -> @value:"{{BIG}}" -> @value:"{o.no} {o.list}"';
  const texts = (await labels(flow, { O: '{"list":["a","b"]}', KEY: SECRET, BIG: large })).map(
    ({ text }) => text,
  );
  expect(texts.slice(1)).toEqual(['b of 2, [secret]', 'log [secret]…', '{o.no} a, b']);
});

describe("a run's error names the items that failed", () => {
  const errorOf = async (flow: string, mocks = {}) =>
    (await run(flow, { params: { L: 'a\nb\nc' }, mocks })).error;

  test('but not one whose failure was handled', async () => {
    const flow = 'each({{L}}, as=x) => [Bash:"try {x}" -> (if failed and x == "a")~> @value:"fine"]';
    expect(await errorOf(flow, { Bash: calls(fails(), 'ok', fails('late')) })).toEqual({
      step: 'Bash',
      message: 'late',
      items: { failed: 1, of: 3, names: ['c'] },
    });
  });

  test.each(['', ', carry=before'])('after @fail%s', async (option) => {
    const flow = `each({{L}}, as=x${option}) => [(if x == "b")~> @fail:"no {x}"]`;
    expect(await errorOf(flow)).toMatchObject({ message: 'no b', items: { failed: 1, of: 3, names: ['b'] } });
  });

  test('within other items', async () => {
    const flow = 'each({{L}}, as=x) => [each({{L}}, as=y) => [(if x != "a" and y == "c")~> Bash:"false"]]';
    expect((await errorOf(flow, { Bash: fails() }))?.items).toEqual({
      failed: 2,
      of: 3,
      names: ['b › c', 'c › c'],
    });
  });

  test('and only ten of many', async () => {
    const params = { L: JSON.stringify([...Array(50).keys()]) };
    const { error } = await run('each({{L}}, as=x) => [Bash:"false"]', { params, mocks: { Bash: fails() } });
    expect(error?.items).toEqual({ failed: 50, of: 50, names: [...'0123456789'] });
  });
});
