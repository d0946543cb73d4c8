import { run } from './run';

test('`using` picks the runner, model and effort while the flow runs', async () => {
  const flow = 'Bash:"x":all -> each({all}, as=who) => [ Plan(using={who}, model=haiku):"Look" ]';
  const all = ['codex', { model: 'opus', effort: 'high' }, ''];
  const { agents } = await run(flow, { mocks: { all } });
  expect(agents.map(({ agent, step }) => [agent.runner, agent.readOnly, step.model, step.effort])).toEqual([
    ['codex', true, 'haiku', undefined],
    [undefined, true, 'opus', 'high'],
    [undefined, true, 'haiku', undefined],
  ]);
});

test.each([
  ['Plan(using={x})', [1], 'got a list of 1'],
  ['Plan(using={x})', { effort: 'huge' }, '`huge` is no effort'],
  ['@wait({x})', 'soon', '`@wait` needs a number, 0 or more'],
  ['each([1], limit={x}) => [ a ]', 0, '`limit` needs a number, 1 or more'],
])('%s fails on %j', async (step, x, message) => {
  expect((await run(`Bash:"x":x -> ${step}`, { mocks: { x } })).error?.message).toContain(message);
});

test('a list in `choices` gives a choice for each item', async () => {
  const { questions } = await run('Bash:"x":x -> @ask-human(choices=[{x}, "c"]):"?"', {
    mocks: { x: ['a', 'b'] },
  });
  expect(questions[0].choices).toEqual(['a', 'b', 'c']);
});
