import { parse } from 'yaml';
import { CLI, until, useWorld } from '../support/world';
import { hire, ownPart, repository } from './support';

const world = useWorld();

function draft(needs: string) {
  const blank = { role: 'builder', model: '', reason: '', criteria: ['It is there'], verify: [], files: [] };
  const tasks = [
    {
      ...blank,
      id: 'cart',
      title: 'Add a cart',
      prompt: 'Build the cart.\nKeep it small: one file.',
      depends_on: [],
    },
    { ...blank, id: 'pay', title: 'Take payment', prompt: 'Build payment.', depends_on: [needs] },
  ];
  const decisions = [
    { question: 'Which store?', options: ['SQLite', 'Postgres'], affects: ['cart'] },
    { question: 'Which provider?', options: ['A fake', 'A bank'], affects: ['pay'] },
  ];
  return {
    json: {
      name: 'Check out',
      goal: 'Let people pay',
      setup: '',
      verify: ['true'],
      phases: [{ name: 'All', tasks }],
      decisions,
    },
  };
}

test('prepare mends a bad draft, asks each decision, and writes a plan that is ready', async () => {
  world.model.script = () => draft(world.model.requests.length === 1 ? 'cartt' : 'cart');
  const repo = repository(world, { 'goal.md': 'Let people pay by card.' });
  const preparing = repo.spawn(process.execPath, [CLI, 'plan', 'prepare', 'goal.md']);
  for (const [question, answer] of [
    ['Which store?', 'Postgres'],
    ['Which provider?', 'Decide later'],
  ] as const) {
    await until(() => preparing.output.stderr.includes(question));
    await repo.tenuto('answer', 'last', answer);
  }
  const { code, stdout, stderr } = await preparing.ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'plans/Check-out/plan.yaml\n' });
  expect(stderr).toContain('tenuto plan run');

  const prompts = world.model.requests.map((request) => ownPart(request).prompt);
  expect(prompts).toEqual([
    expect.stringContaining('Let people pay by card.'),
    expect.stringContaining('pay depends on `cartt`, which is no task; did you mean `cart`?'),
    expect.stringMatching(/<answers>.*"answer": ?"Postgres"/s),
  ]);
  const written = parse(repo.read(stdout.trim()));
  expect(written.decisions.map(({ answer }: { answer?: string }) => answer)).toEqual(['Postgres', undefined]);
  expect(Object.keys(written.phases[0].tasks[0]).sort()).toEqual([
    'criteria',
    'id',
    'prompt',
    'role',
    'title',
  ]);
  expect((await repo.tenuto('plan', 'ready')).stdout).toContain(
    'All: ready with warnings\n  warning: a decision is deferred: Which provider?',
  );
});

test('the flow `feature` prepares a plan and hands over to its run', async () => {
  hire(world);
  const crew = world.model.script;
  world.model.script = (request) =>
    request.prompt.includes('Write a development plan') ? draft('cart') : crew(request);
  const repo = repository(world);
  const first = await repo.tenuto(
    'run',
    'feature',
    '-p',
    'GOAL=Let people pay',
    '-p',
    'MODE=autonomous',
    '--headless',
  );
  expect(first).toMatchObject({ code: 4, stderr: expect.stringContaining('2 of 2 tasks will run') });
  await repo.tenuto('approve', 'last');
  expect((await repo.tenuto('watch', 'last')).code).toBe(0);
  expect(repo.merges('Check-out')).toEqual(['cart', 'pay']);
});
