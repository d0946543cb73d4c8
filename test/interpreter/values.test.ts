import fc from 'fast-check';
import { fails, run } from './run';

const use = (placeholder: string, x: unknown) =>
  run(`Bash:"get":x -> use:"<${placeholder}>"`, { mocks: { x } });

test.each([
  ['{x}', ['a', 1], '["a",1]'],
  ['{x}', { a: null }, '{"a":null}'],
  ['{x}', 0, '0'],
  ['{x}', false, 'false'],
  ['{x}', '{ "kept": "as it is" }', '{ "kept": "as it is" }'],
  ['{x.a[1].b}', { a: [0, { b: 'deep' }] }, 'deep'],
  ['{x.a[1]}', '{"a": [1, 2]}', '2'],
  ['{x.a}', { a: null }, 'null'],
  ['{x.length}', [1, 2, 3], '3'],
  ['{x.length}', '[1, 2, 3]', '3'],
  ['{x.length}', 'añ🎻', '3'],
  ['{x.length}', '{"a":1}', '7'],
  ['{x.length}', { length: 'own' }, 'own'],
])('%s of %j is %s', async (placeholder, x, text) => {
  expect((await use(placeholder, x)).prompts('use')).toEqual([`<${text}>`]);
});

test.each([
  ['{x.total}', { count: 3, ok: true }, '`x` has no field `total`: it is an object with `count`, `ok`'],
  ['{x.a[2]}', { a: [1, 2] }, '`x.a` has no item 2: it is a list of 2'],
  ['{x.a}', 'prose', '`x` has no field `a`: it is the text "prose"'],
  ['{x[0]}', '', '`x` has no item 0: it is empty text'],
  ['{x.constructor}', {}, '`x` has no field `constructor`: it is an empty object'],
])('%s of %j fails the step that uses it', async (placeholder, x, message) => {
  expect(await use(placeholder, x)).toMatchObject({ agents: [], error: { step: 'use', message } });
});

test('a missing field is a failure that an arm can handle', async () => {
  const { status, path } = await run('Bash:"get":x -> use:"{x.a}" (if failed)~> report');
  expect([status, path]).toEqual(['completed', 'Bash use:failed report']);
});

test('nothing is truncated', async () => {
  const x = 'x'.repeat(3_000_000);
  expect((await use('{x}', x)).prompts('use')[0]).toHaveLength(x.length + 2);
});

test('a variable holds its latest value', async () => {
  const { prompts } = await run('a:"1":x -> b:"2":x -> use:"{x}"', { mocks: { a: 'A', b: 'B' } });
  expect(prompts('use')).toEqual(['B']);
});

test('a variable from an arm that did not run is empty, and so are its parts', async () => {
  const { prompts } = await run('a -> [ (if failed)~> b:"Go":x ] -> use:"<{x}|{x.a}|{x.length}>"');
  expect(prompts('use')).toEqual(['<||0>']);
});

test("a failed step's variable holds its output and its error", async () => {
  const flow = 'Bash:"lint":x (if failed)~> use:"{x}"';
  const { prompts } = await run(flow, { mocks: { x: { $fail: 'exit 1', $output: '3 problems' } } });
  expect(prompts('use')).toEqual(['3 problems\nexit 1']);
});

test('the JSON that a failed command printed can still be indexed', async () => {
  const flow = 'Bash:"lint":x (if failed)~> use:"{x.errors[0]}"';
  const { prompts } = await run(flow, { mocks: { x: { ...fails(), $output: '{"errors": ["unused"]}' } } });
  expect(prompts('use')).toEqual(['unused']);
});

test('JSON text is parsed once, however many items index it', async () => {
  const json = JSON.stringify({ owner: 'me', files: Array(50).fill('a.ts') });
  const parse = jest.spyOn(JSON, 'parse');
  await run('Bash:"get":x -> each({x.files}, as=file) => [ use:"{x.owner}" ]', { mocks: { x: json } });
  const parses = parse.mock.calls.filter(([text]) => text === json).length;
  parse.mockRestore();
  expect(parses).toBe(1);
});

test('a given parameter wins over a default, even when it is empty', async () => {
  const flow = '$LIMIT := "{{LIMIT:10}}"\nuse:"<{{A:a}}|{{B:b}}|$LIMIT>"';
  expect((await run(flow, { params: { A: '' } })).prompts('use')).toEqual(['<|b|10>']);
});

test('any text reaches a command as a value, and a prompt as text', async () => {
  const pieces = fc.constantFrom(
    '"',
    "'",
    '`',
    '$(id)',
    '\n',
    '\\',
    '{x}',
    '{{A}}',
    '$&',
    ' -> ',
    '1',
    'é🎻',
  );
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: pieces }), async (x) => {
      const flow = 'get:"Get":x -> Bash(stdin="{x}"):"echo {x}" -> use:"<{x}>"';
      const { commands, prompts } = await run(flow, { mocks: { x } });
      expect(commands).toMatchObject([{ values: [x], stdin: x }]);
      expect(prompts('use')).toEqual([`<${x}>`]);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('a list reaches a command as JSON', async () => {
  const { commands } = await run('get:"Get":x -> Bash:"echo {x}"', { mocks: { x: ['a', 'b'] } });
  expect(commands[0].values).toEqual(['["a","b"]']);
});

test('a NUL fails the command that could not carry it', async () => {
  expect((await run('get:"Get":x -> Bash:"echo {x}"', { mocks: { x: 'a\0b' } })).error).toEqual({
    step: 'Bash',
    message: 'a value holds a NUL character, which a command line cannot carry; pass it with `stdin=`',
  });
});

test('an argument that is one placeholder keeps its type', async () => {
  const flow = 'get:"Get":x -> mcp:db:put(rows="{x}", note="got {x}", limit=3)';
  const { activities } = await run(flow, { mocks: { x: [1] } });
  expect(activities[0].arguments).toEqual({ rows: [1], note: 'got [1]', limit: 3 });
});
