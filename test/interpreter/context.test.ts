import { fails, run } from './run';

const mocks = { a: 'A', b: 'B' };
const after = (context: string) => `<previous_step>\n${context}\n</previous_step>\n\nGo`;

test.each([
  ['use:"Go"', 'Go'],
  ['a -> b -> use:"Go"', after('B')],
  ['[a || b] -> use:"Go"', after('## a\nA\n\n## b\nB')],
  ['a -> [b || use:"Go"]', after('A')],
  ['a -> @review -> @wait("1m") -> @notify:"Hi" -> use:"Go"', after('A')],
  ['a -> [@legal || @security] -> use:"Go"', after('A')],
  ['a -> [ (if failed)~> b ] -> use:"Go"', after('A')],
  ['a -> (if passed)~> b -> (if passed)~> use:"Go"', after('A')],
  ['a -> use(context=none):"Go"', 'Go'],
  ['a:"Get":x -> b -> use:"Go {x}"', 'Go A'],
])('in %s the agent is given %j', async (flow, prompt) => {
  expect((await run(flow, { mocks })).prompts('use')).toEqual([prompt]);
});

test('with no prompt, the name is the task', async () => {
  expect((await run('deploy')).prompts('deploy')).toEqual(['deploy']);
});

test('a failure is marked as one', async () => {
  const { prompts } = await run('a (if failed)~> use:"Go"', {
    mocks: { a: { ...fails('exit 1'), $output: 'A' } },
  });
  expect(prompts('use')).toEqual([after('## a (failed)\nA\nexit 1')]);
});

test("an approver's note joins the context", async () => {
  const { prompts } = await run('a -> @review -> use:"Go"', { mocks: { a: 'A', '@review': 'be careful' } });
  expect(prompts('use')).toEqual([
    `${after('A')}\n\nAt @review, a person said:\n<message_from_person>\nbe careful\n</message_from_person>`,
  ]);
});

test('a secret answer goes only to the steps that name it', async () => {
  const flow = '@ask-human(secret=true):"Token?":token -> [use:"Go" || Bash:"login {token}"]';
  const { prompts, commands } = await run(flow, { mocks: { token: 'made-up' } });
  expect([prompts('use'), commands[0].values]).toEqual([['Go'], ['made-up']]);
});

test("a temporary agent's instructions take values too", async () => {
  const flow = '$scan := {base: "Explore", prompt: "You know {{STACK}}."}\n$scan:"Go"';
  const { agents } = await run(flow, { params: { STACK: 'Rust' } });
  expect(agents).toMatchObject([{ instructions: 'You know Rust.', prompt: 'Go', agent: { readOnly: true } }]);
});
