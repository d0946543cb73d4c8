import type { AgentRequest } from '../../interpreter';
import { bindingOf, openingOf } from '../../record/continuation';
import { calls, fails, run } from './run';

/** For each agent step, the prompts of its conversation. */
async function conversations(flow: string, setup = {}) {
  const { steps, status } = await run(flow, setup);
  const told = (step?: (typeof steps)[number]): string =>
    step ? told(step.continued) + step.prompt!.split('\n').at(-1) : '';
  expect(status).toBe('completed');
  return steps.filter(({ node }) => node.kind === 'agent').map(told);
}

test.each([
  ['fix:"a":x -> fix(continue=x):"b" -> fix(continue=x):"c" -> fix:"d"', ['a', 'ab', 'abc', 'd']],
  ['fix:"a":x -> fix:"b":x -> fix(continue=x):"c"', ['a', 'b', 'bc']],
  [
    'fix:"a":x -> [ fix(continue=x):"b" || fix(continue=x):"c" ] -> fix(continue=x):"d"',
    ['a', 'ab', 'ac', 'acd'],
  ],
  [
    'fix:"a":x -> each([1, 2]) => [ fix(continue=x):"{item}" ] -> fix(continue=x):"d"',
    ['a', 'a1', 'a2', 'ad'],
  ],
  ['@value:"":no -> [ (if no)~> fix:"a":x ] -> fix(continue=x):"b" -> fix(continue=x):"c"', ['b', 'bc']],
])('%s', async (flow, expected) => {
  expect(await conversations(flow)).toEqual(expected);
});

test('each pass of a loop goes on from the latest', async () => {
  const mocks = { Bash: calls(fails(), fails(), 'ok') };
  const itself = '@try -> fix(continue=x):"a":x -> Bash:"test" (if failed)~> @try';
  expect(await conversations(itself, { mocks })).toEqual(['a', 'aa', 'aaa']);
  const another = 'fix:"a":x -> @try -> Bash:"test" (if failed)~> [ fix(continue=x):"b" -> @try ]';
  expect(await conversations(another, { mocks })).toEqual(['a', 'ab', 'abb']);
});

test('a called flow has conversations of its own', async () => {
  const flows = { inner: 'fix:"b":x' };
  expect(await conversations('fix:"a":x -> @call:inner -> fix(continue=x):"c"', { flows })).toEqual([
    'a',
    'b',
    'ac',
  ]);
});

test('a step that left no conversation, or added nothing to it, is recapped', async () => {
  const heads = [undefined, 'one', 'one'];
  const agent = async ({ prompt }: AgentRequest) => {
    const at = heads.shift();
    return { passed: true, output: prompt.toUpperCase(), conversation: at ? { at, binding: '' } : undefined };
  };
  const step = (prompt: string) => `fix(continue=x, context=none):"${prompt}"`;
  const { agents } = await run(`fix:"a":x -> ${[...'bcdef'].map(step).join(' -> ')}`, { effects: { agent } });
  expect(agents.map(({ continues }) => continues?.head?.at).slice(1, 4)).toEqual([
    undefined,
    'one',
    undefined,
  ]);
  expect(agents[5].continues!.recap.replace(/<.*>|\s/g, '')).toBe('aAcCdDeE');
});

test('a conversation is taken up only by the same agent in the same folder', () => {
  const agent = { runner: 'codex', base: 'Plan' as const, instructions: '', readOnly: true, env: [] };
  const continues = { head: { at: 'head', binding: bindingOf(agent, '/a') }, recap: 'Before.' };
  const opening = (change: object, cwd = '/a') =>
    openingOf('Now.', continues, bindingOf({ ...agent, ...change }, cwd));
  expect(opening({ effort: 'high', schema: {} }).continued?.at).toBe('head');
  for (const other of [opening({}, '/b'), opening({ runner: 'qwen' }), opening({ readOnly: false })])
    expect(other).toEqual({ prompt: expect.stringMatching(/Before\..*Now\./s) });
});

test('a step keeps the skill that its conversation began with, unless it starts another', async () => {
  const { agents } = await run('fix:"/tdd Go":x -> fix(continue=x):"On" -> fix(continue=x):"/review"');
  expect(agents.map(({ slashCommand }) => slashCommand)).toEqual(['/tdd Go', '/tdd Go', '/review']);
});
