import { messageOf } from './project';

test.each([
  ['mock: {}', 'front matter: unknown key `mock`; did you mean `mocks`?'],
  ['expect: {paht: [a]}', 'expect: unknown key `paht`; did you mean `path`?'],
  [
    'expect: {steps: [a]}',
    'expect: unknown key `steps`; choose from `status`, `path`, `vars`, `prompts`, `conversations`, `winners`, `output`, `error`',
  ],
  [
    'expect: {status: passed}',
    'expect.status: cannot be `passed`; choose from `completed`, `failed`, `rejected`',
  ],
  ['expect: {path: a}', 'expect.path: must be a list of step names'],
  ['expect: {prompts: {a: {has: x}}}', 'expect.prompts.a: must be text, or a list of texts'],
  ['expect:', 'expect: must be a map'],
  ['mocks: [a]', 'mocks: must be a map'],
  ['mocks: {a: {$fails: x}}', 'mocks.a: unknown key `$fails`; did you mean `$fail`?'],
  ['mocks: {a: {$calls: [ok, {$timeout: false}]}}', 'mocks.a.$calls.1.$timeout: must be true'],
  ['mocks: {a: {$calls: []}}', 'mocks.a.$calls: must not be empty'],
  ['mocks: {a: {$calls: [ok], $fail: x}}', 'mocks.a: `$fail` and `$calls` cannot go together'],
  ['conditions: {safe: yes}', 'conditions.safe: must be true or false'],
  ['unattended: yes', 'unattended: must be true or false'],
  ['fallback: skp', 'fallback: cannot be `skp`; did you mean `skip`?'],
  ['params: {A: {default: 1}}', 'params.A: must be a value; put JSON in quotes'],
])('%s is refused', async (frontMatter, message) => {
  expect(await messageOf(frontMatter, 'a')).toBe(message);
});

test('every fault is reported at once', async () => {
  expect(await messageOf('mock: {}\nexpcet: {}\navailable: {codex: no}', 'a')).toBe(
    [
      'available.codex: must be true or false',
      'front matter: unknown key `mock`; did you mean `mocks`?',
      'front matter: unknown key `expcet`; did you mean `expect`?',
    ].join('\n'),
  );
});

test("a flow's own keys and empty sections are accepted", async () => {
  expect(
    await messageOf('name: x\ndescription: y\nmodel: opus\nbudget: 1\nmocks:\nexpect: {}', 'a'),
  ).toBeNull();
});

describe('a name that the flow does not have', () => {
  const FLOW =
    '[build:"Go":log || lint]:both -> (if "it is safe")~> deploy -> (if available codex)~> @wait("1s")';

  test.each([
    ['mocks: {biuld: x}', 'mocks: found no agent, command or question for `biuld`; did you mean `build`?'],
    [
      'mocks: {"@wait": x}',
      'mocks: found no agent, command or question for `@wait`; choose from `log`, `build`, `lint`, `deploy`',
    ],
    ['mocks: {both: x}', 'mocks: `both` is not the output of one step; name the steps that it comes from'],
    [
      'conditions: {"it is save": true}',
      'conditions: no model is asked `it is save`; did you mean `it is safe`?',
    ],
    ['available: {gemini: true}', 'available: no condition asks for the agent `gemini`; choose from `codex`'],
    ['expect: {vars: {logs: x}}', 'expect.vars: nothing captures `logs`; did you mean `log`?'],
    [
      'expect: {prompts: {deplyo: x}}',
      'expect.prompts: found no agent, command or question for `deplyo`; did you mean `deploy`?',
    ],
  ])('%s', async (frontMatter, message) => {
    expect(await messageOf(frontMatter, FLOW)).toBe(message);
  });
});
