import { fails, run } from './run';

const THREE = '[ a:"Go":x || b:"Go":x || [ c:"Go":x -> d:"Go":y ] ]:won';

async function contest(flow: string, setup: Record<string, unknown> = {}) {
  let opened = 0;
  const openWorktree = async () => ({
    passed: true,
    output: { branch: `w${++opened}`, cwd: '.', origin: '.' },
  });
  const merged: string[] = [];
  const mergeWorktree = async ({ checkout }) => (merged.push(checkout.branch), { passed: true, output: '' });
  return {
    ...(await run(flow, {
      ...setup,
      effects: { openWorktree, mergeWorktree, ...(setup.effects as object) },
    })),
    merged,
  };
}

test('the output and the captures are those of the branch that the agent picks', async () => {
  const result = await contest(`best(by="speed") => ${THREE}`, { mocks: { b: 'B', best: 2 } });
  expect(result).toMatchObject({ merged: ['w2'], output: 'B', path: 'a b c d best' });
  expect(result.vars).toEqual({ x: 'B', won: 'B' });
  expect(result.agents.at(-1)).toMatchObject({
    agent: { readOnly: true },
    execution: { checkout: undefined },
  });
  expect(result.prompts('best')[0]).toMatch(/Branch 1.*Branch 2.*Branch 3.*speed/s);
});

test.each(['"speed"', 'human'])('with one that passes, nobody is asked: by=%s', async (by) => {
  const result = await contest(`best(by=${by}) => ${THREE}`, { mocks: { a: fails(), d: fails() } });
  expect(result).toMatchObject({ merged: ['w2'], questions: [] });
  expect(result.agents).toHaveLength(4);
});

test.each([
  [
    { x: fails() },
    'no branch passed, so nothing was merged\nbranch 1 (a): red\nbranch 2 (b): red\nbranch 3 (c): red',
  ],
  [{ best: fails() }, 'nothing was merged, since the branches could not be compared: red'],
  [{ a: fails(), best: 1 }, '`1` is none of the branches that passed: 2, 3'],
])('nothing is merged with the mocks %j', async (mocks, message) => {
  expect(await contest(`best() => ${THREE} -> next`, { mocks })).toMatchObject({
    merged: [],
    error: { step: 'best', message },
  });
});

test('a person picks among those that passed, and silence picks none', async () => {
  const flow = `best(by=human, timeout=1h) => ${THREE}`;
  expect(
    await contest(flow, { mocks: { a: fails(), best: 3 }, unattended: true, fallback: 'skip' }),
  ).toMatchObject({
    merged: ['w3'],
    questions: [{ choices: ['2', '3'] }],
  });
  expect(await contest(flow, { mocks: { best: { $timeout: true } } })).toMatchObject({
    merged: [],
    status: 'rejected',
  });
});

test("a loop's limit and @fail end only their own branch", async () => {
  const flow = 'best() => [ [ @try(max=2) -> a (if failed)~> @try ] || @fail:"no" || b ] -> next';
  expect(await contest(flow, { mocks: { a: fails() } })).toMatchObject({
    merged: ['w3'],
    status: 'completed',
  });
});

test('a branch whose condition does not hold gets no worktree', async () => {
  const flow = 'best() => [ (if available codex)~> a || (if available qwen)~> b ]';
  expect(await contest(flow, { available: { codex: false } })).toMatchObject({
    merged: ['w1'],
    path: 'b best',
  });
  expect(await contest(flow, { available: { codex: false, qwen: false } })).toMatchObject({
    merged: [],
    status: 'failed',
  });
});

test('each pass and each item has a contest of its own', async () => {
  const { merged } = await contest(
    'each([1, 2], limit=1) => [ @try -> best() => [ a || b ] -> check (if failed)~> @try ]',
    {
      mocks: { check: { $calls: [fails(), 'ok'] }, best: { $calls: [1, 2] } },
    },
  );
  expect(merged).toEqual(['w1', 'w4', 'w6']);
});

/** Agents of these runners fail as with a wrong key. The usual runner is `usual`. */
function loggedOut(...runners: string[]) {
  return async ({ agent, step }) =>
    runners.includes(agent.runner ?? 'usual')
      ? { passed: false, output: '', error: 'not logged in', fatal: true }
      : { passed: true, output: step.name === 'best' ? { winner: '3' } : '' };
}

test('a program that is logged out only loses, and one that passed compares in its place', async () => {
  const result = await contest('best() => [ claude:"Go" || codex:"Go" || gemini:"Go" ] -> Bash:"true"', {
    effects: { agent: loggedOut('claude', 'usual') },
  });
  expect(result).toMatchObject({ merged: ['w3'], path: 'claude:failed codex gemini best:failed best Bash' });
  expect(result.agents.at(-1)!.agent).toMatchObject({ runner: 'codex', readOnly: true });
});

test('if every program is logged out, no loop tries again', async () => {
  const result = await contest('@try -> best() => [ claude:"Go" || codex:"Go" ] -> (if failed)~> @try', {
    effects: { agent: loggedOut('claude', 'codex') },
  });
  expect(result.path).toBe('claude:failed codex:failed');
  expect(result.error!.message).toMatch(/claude\): not logged in\n.*codex\): not logged in/);
});

test('all work in the block has a time limit', async () => {
  const { agents, commands } = await contest('best() => [ a(timeout=9h) || [ b -> @call:other ] ] -> next', {
    flows: { other: 'Bash:"true"' },
  });
  const steps = [...agents.map(({ step }) => step), commands[0]!.execution.node];
  expect(steps.map(({ timeoutMs }) => timeoutMs && timeoutMs / 3_600_000)).toEqual([9, 2, 0.5, undefined, 2]);
});
