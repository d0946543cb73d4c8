import { check, messageOf } from './project';

const lines = (...all: string[]) => all.join('\n');

test('with no `expect` a test passes, however its flow ends', async () => {
  expect(await check('mocks: {a: {$fail: red}}', 'a -> b')).toMatchObject({ passed: true, path: ['a'] });
});

test('the status is expected to be completed', async () => {
  expect(await messageOf('mocks: {a: {$fail: red}}\nexpect: {path: [a]}', 'a')).toBe(
    lines('status is failed, not completed', '  │ a: red'),
  );
  expect(await messageOf('expect: {status: rejected}', 'a')).toBe('status is completed, not rejected');
});

test('a wrong path is shown as a difference, without its long start', async () => {
  expect(
    await messageOf('expect: {path: [a, b, c, d, e, ship, z]}', 'a -> b -> c -> d -> e -> fix -> z'),
  ).toBe(
    lines(
      'path differs (- expected, + actual):',
      '    …',
      '    b',
      '    c',
      '    d',
      '    e',
      '  - ship',
      '  + fix',
      '    z',
    ),
  );
});

test.each([
  ['"3"', '3', ['  - 3', '  + "3"']],
  ['"a "', 'a', ['  - "a"', '  + "a "']],
  ['{n: 1, m: 2}', '{m: 2, n: 3}', ['    {', '      "m": 2,', '  -   "n": 3', '  +   "n": 1', '    }']],
  ['"one\\ntwo"', '"one\\nthree"', ['    one', '  - three', '  + two']],
])('the variable %s is not %s', async (actual, expected, difference) => {
  expect(await messageOf(`mocks: {x: ${actual}}\nexpect: {vars: {x: ${expected}}}`, 'a:"Go":x')).toBe(
    lines('vars.x differs (- expected, + actual):', ...difference),
  );
});

test('a variable that was never captured is empty text', async () => {
  expect(await messageOf('expect: {vars: {x: ""}}', 'a (if failed)~> b:"Go":x')).toBeNull();
});

test('prompts are those of agents, commands, questions and notifications', async () => {
  const flow = 'a:"Go":x -> @review:"Ship?" -> Bash(stdin="in"):"echo {x}" -> @notify:"Sent {x}"';
  const prompts = '{x: Go, "@review": [X, "Ship?"], Bash: [echo X, in], "@notify": Sent X}';
  expect(await messageOf(`mocks: {x: X}\nexpect: {prompts: ${prompts}}`, flow)).toBeNull();
});

test('only the last prompt counts, and it is shown when it lacks the text', async () => {
  expect(
    await messageOf(
      'expect: {prompts: {a: [first, second]}}',
      'a:"first" -> a(context=none):"second\n\nend"',
    ),
  ).toBe(lines('prompts.a does not contain "first":', '  │ second', '  │', '  │ end'));
  expect(await messageOf('expect: {prompts: {b: Go}}', 'a (if failed)~> b:"Go"')).toBe(
    'prompts.b: the step did not run',
  );
});

test("the run's output and error can be expected", async () => {
  const frontMatter = (expectation: string) => `mocks: {a: A}\nexpect: {${expectation}}`;
  expect(
    await messageOf(frontMatter('status: failed, output: A, error: keys'), 'a -> @fail:"No keys"'),
  ).toBeNull();
  expect(await messageOf(frontMatter('output: B, error: keys'), 'a')).toBe(
    lines('error: the run ended without one', 'output differs (- expected, + actual):', '  - "B"', '  + "A"'),
  );
});
