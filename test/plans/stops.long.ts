import type { RunHandle } from '../../index';
import { until, useWorld } from '../support/world';
import { asked, hire, repository, task } from './support';

const world = useWorld();

const question = (handle: RunHandle, name: string) =>
  until(async () => (await handle.status()).questions.find((one) => one.name === name));

const TWO_PHASES = { phases: [{ tasks: [task('a')] }, { name: 'Later', tasks: [task('b')] }] };
const STRAYED = { deviation: 'major', deviation_reason: 'I used a queue' };

test('nothing starts before the endorsement and its cooldown', async () => {
  const repo = repository(world, { shop: { ...TWO_PHASES, cooldown: '1h', verify: 'echo check' } });
  const { code, stderr } = await repo.tenuto('plan', 'run', '--headless');
  expect(code).toBe(4);
  expect(stderr).toMatch(
    /- a: Build a\. \(builder, sonnet\).*- echo check.*Nothing is pushed, or merged into trunk/s,
  );
  expect((await repo.tenuto('plan', 'status')).stdout).toMatch(/Waiting for you\n\n\? endorse/);
  expect((await repo.tenuto('plan', 'clean')).stderr).toContain('shop is running');

  await repo.tenuto('approve', 'last');
  const { handle, overview } = await repo.client().plans.run();
  expect(overview).toBeUndefined();
  await until(async () => (await handle.status()).steps.some(({ name }) => name === '@wait'));
  await handle.cancel();
  expect(repo.branches()).toEqual(['trunk']);
  expect(world.model.requests).toEqual([]);
});

test('phase mode asks deferred decisions and stops after a phase; an approval lapses with its commit', async () => {
  hire(world);
  const decisions = [{ question: 'Which store?', options: ['SQLite', 'Postgres'], affects: 'b' }];
  const repo = repository(world, { shop: { ...TWO_PHASES, decisions } });
  const { handle } = await repo.client().plans.run('shop', { endorsed: true });
  const gate = await question(handle, 'next-phase');
  expect(gate.prompt).toContain(
    `plan/shop is at ${repo.git('rev-parse', '--short=8', 'plan/shop')}. Go on to Later?`,
  );
  expect(asked(world, 'work', 'b')).toEqual([]);

  const moved = repo.git('commit-tree', 'plan/shop^{tree}', '-p', 'plan/shop', '-m', 'By hand');
  repo.git('branch', '--force', 'plan/shop', moved);
  await repo.tenuto('approve', handle.id);
  await until(async () => (await handle.status()).questions[0]?.prompt.includes(moved.slice(0, 8)));
  await repo.tenuto('approve', handle.id);
  await until(async () => (await handle.status()).questions[0]?.prompt === 'Which store?');
  await repo.tenuto('answer', handle.id, 'Postgres');

  expect((await handle.result()).status).toBe('completed');
  expect(asked(world, 'work', 'b')[0]!.prompt).toContain('Which store? Postgres');
  expect((await repo.client().plans.status()).phases[0]!.approvedCommit).toBe(moved);
});

test('deviation mode stops only the task that strayed, and a rejection blocks it', async () => {
  hire(world, { report: (id) => (id === 'a' ? STRAYED : undefined) });
  const repo = repository(world, { shop: { tasks: [task('a'), task('b')] } });
  const { handle } = await repo.client().plans.run('shop', { endorsed: true, mode: 'deviation' });
  await until(async () => (await repo.task('b')).state === 'merged');
  expect((await until(async () => (await handle.status()).questions[0])).prompt).toContain('I used a queue');
  await repo.tenuto('reject', handle.id, '-m', 'No queues');
  expect((await handle.result()).status).toBe('failed');
  expect(await repo.task('a')).toMatchObject({
    state: 'blocked',
    reason: expect.stringContaining('No queues'),
  });
  expect(repo.merges('shop')).toEqual(['b']);
});

test('work that changes after its deviation was shown is judged and asked about again', async () => {
  hire(world, { report: () => STRAYED });
  const repo = repository(world, { shop: { tasks: [task('a')] } });
  const { handle } = await repo.client().plans.run('shop', { endorsed: true, mode: 'deviation' });
  await until(async () => (await handle.status()).questions[0]);
  repo.git('-C', (await repo.task('a')).worktree!, 'commit', '--allow-empty', '--message=By hand');
  const changed = repo.git('rev-parse', '--short=8', 'task/shop/a');
  await repo.tenuto('approve', handle.id);
  await until(async () => (await handle.status()).questions[0]?.prompt.includes(changed));
  expect(asked(world, 'evaluate')).toHaveLength(2);
  await repo.tenuto('approve', handle.id);
  expect((await handle.result()).status).toBe('completed');
});

test('autonomous mode records what it decided, and the review has three rounds at most', async () => {
  hire(world, { report: (id) => (id === 'a' ? STRAYED : undefined), findings: () => ['Two parsers'] });
  const decisions = [{ question: 'Which store?', options: ['SQLite', 'Postgres'] }];
  const repo = repository(world, { shop: { ...TWO_PHASES, decisions, merge: true } });
  expect((await repo.tenuto('plan', 'run', '--yes', '--mode', 'autonomous')).code).toBe(0);
  expect(asked(world, 'review')).toHaveLength(3);
  expect(repo.merges('shop')).toEqual(['a', 'b', '_review-1', '_review-2']);
  expect((await repo.client().plans.status()).items.map(({ text }) => text)).toEqual([
    expect.stringContaining('the recommendation was taken: SQLite'),
    'Left the plan: I used a queue',
    expect.stringContaining('found: Two parsers'),
    'plan/shop was not merged: the integration review has not passed it',
  ]);
});

test('the branch is pushed and merged where the plan asks for it', async () => {
  hire(world);
  const repo = repository(world, { shop: { push: true, merge: true, tasks: [task('a')] } });
  const remote = world.folder().path;
  repo.git('init', '--quiet', '--bare', remote);
  repo.git('remote', 'add', 'origin', remote);
  expect((await repo.tenuto('plan', 'run', '--yes')).stdout).toContain(
    'It was pushed to origin. It was merged into trunk.',
  );
  expect(repo.git('-C', remote, 'rev-parse', 'plan/shop')).toBe(repo.git('rev-parse', 'trunk'));
  await repo.tenuto('plan', 'clean');
  expect(repo.branches()).toEqual(['trunk']);
  expect((await repo.json('plan', 'ready')).merged).toEqual(['a']);
});

test('running agents message each other, and the evaluator hears none of it', async () => {
  hire(world, {
    async work(id) {
      await until(() => asked(world, 'work').length === 2);
      if (id === 'a') return { tools: [{ name: 'message', input: { to: 'b', text: 'I named it Cart' } }] };
      await until(() => world.model.requests.some(({ turn }) => turn === 2));
    },
  });
  const repo = repository(world, { shop: { tasks: [task('a'), task('b')] } });
  expect((await repo.tenuto('plan', 'run', '--yes')).code).toBe(0);
  const heard = JSON.stringify(
    world.model.requests.find(({ prompt, turn }) => turn === 2 && prompt.includes('the task b'))!.toolResults,
  );
  expect(heard).toContain('I named it Cart');
  expect(JSON.stringify(asked(world, 'evaluate'))).not.toContain('Cart');
});

test("a project's plan-task flow replaces the cycle, and its merge is still verified", async () => {
  hire(world);
  const repo = repository(world, {
    'workflows/plan-task.flow': 'tenuto:brief():task -> Bash:"echo {task.prompt} > {task.id}.txt"',
    shop: { max_fixes: 0, tasks: [task('a'), task('b', { verify: 'test -e missing' })] },
  });
  expect((await repo.tenuto('plan', 'run', '--yes')).code).toBe(1);
  expect(repo.merges('shop')).toEqual(['a']);
  expect(repo.git('show', 'plan/shop:a.txt')).toBe('Build a.');
  expect((await repo.task('b')).reason).toContain('`test -e missing` failed');
  expect(asked(world, 'work')).toEqual([]);
});

test('a set-up that fails, or a conflict that is left, blocks the task with its reason', async () => {
  hire(world, {
    work: async (id) => (await until(() => asked(world, 'work').length === 2)) && `echo ${id} > README.md`,
  });
  const repo = repository(world, {
    shop: {
      setup: 'case $PWD in *shop-c-*) echo no network; exit 3; esac',
      tasks: [task('a'), task('b'), task('c')],
    },
  });
  await repo.tenuto('plan', 'run', '--yes');
  const [merged] = repo.merges('shop');
  expect(repo.git('show', 'plan/shop:README.md')).toBe(merged);
  expect((await repo.task(merged === 'a' ? 'b' : 'a')).reason).toContain(
    'the integrator did not resolve the conflicts in README.md',
  );
  expect((await repo.task('c')).reason).toMatch(/the set-up .* failed:\nno network/);
});
