import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until, useWorld } from '../support/world';
import { asked, hire, lines, repository, task } from './support';

const world = useWorld();

const RUN = ['plan', 'run', '--yes', '--mode', 'autonomous'];

test('kill -9 at each point of a merge loses no commit and doubles none', async () => {
  hire(world);
  const repo = repository(world, { shop: { verify: 'true', tasks: ['a', 'b', 'c'].map((id) => task(id)) } });
  const bin = join(world.root, 'deadly');
  mkdirSync(bin);
  // The real git, which takes the worker down the first time that each of these happens.
  const shim = `#!/bin/bash
    PATH=${repo.env.PATH}
    die() { mkdir ${bin}/died-$1 2>/dev/null && kill -9 $PPID; }
    case "$*" in *"update-ref"*plan/shop*[0-9a-f]\\ [0-9a-f]*)
      if die holding-a-lock; then touch ${repo.path}/.git/refs/heads/plan/shop.lock; exit 1; fi
      git "$@"; code=$?; die after-the-move; exit $code
    esac
    git "$@"; code=$?
    case "$*" in
      *"merge --no-ff"*) [ -e "$(git rev-parse --git-dir)/MERGE_HEAD" ] && die in-mid-merge;;
      *commit-tree*) die before-the-move;;
    esac
    exit $code`;
  writeFileSync(join(bin, 'git'), shim, { mode: 0o755 });

  const { code, stderr } = await repo.withEnv({ PATH: `${bin}:${repo.env.PATH}` }).tenuto(...RUN);
  expect({ code, stderr }).toMatchObject({ code: 0 });
  expect(readdirSync(bin).filter((name) => name.startsWith('died-'))).toHaveLength(4);
  expect(repo.merges('shop').sort()).toEqual(['a', 'b', 'c']);
  expect(lines(repo.git('log', '--no-merges', '--format=%s', 'trunk..plan/shop')).sort()).toEqual([
    'Build a.',
    'Build b.',
    'Build c.',
  ]);
  for (const id of ['a', 'b', 'c']) expect(repo.git('show', `plan/shop:${id}.txt`)).toBe(id);
  expect(asked(world, 'work')).toHaveLength(3);
  repo.git('fsck', '--strict');
}, 240_000);

test('merged tasks are skipped with an empty database, and in a clone that has only the branch', async () => {
  hire(world, { gap: (id) => (id === 'b' ? 'Not yet' : undefined) });
  const repo = repository(world, {
    shop: { max_fixes: 0, tasks: [task('a'), task('b'), task('c', { depends_on: 'b' })] },
  });
  expect((await repo.tenuto(...RUN)).code).toBe(1);
  expect(repo.merges('shop')).toEqual(['a']);

  const clone = world.folder();
  repo.git('clone', '--quiet', '.', clone.path);
  repo.git('-C', clone.path, 'branch', 'plan/shop', 'origin/plan/shop');
  expect((await clone.json('plan', 'ready')).merged).toEqual(['a']);

  await repo.client().services.down();
  rmSync(world.tenutoHome, { recursive: true });
  expect(await repo.json('ls')).toEqual([]);
  hire(world);
  world.model.requests.length = 0;
  expect((await repo.tenuto(...RUN)).code).toBe(0);
  expect(repo.merges('shop')).toEqual(['a', 'b', 'c']);
  expect([asked(world, 'work'), asked(world, 'work', 'c')].map(({ length }) => length)).toEqual([1, 1]);
}, 240_000);

test('two plans with the same task ids run at once in one repository', async () => {
  hire(world, {
    async work(id, _, { prompt }) {
      await until(() => asked(world, 'work').length === 4);
      return `echo ${/it for (\w+)\./.exec(prompt)![1]} > ${id}.txt`;
    },
  });
  const list = (name: string) =>
    JSON.stringify([1, 2].map((id) => ({ id, description: `Do it for ${name}.`, role: 'builder' })));
  const repo = repository(world, { 'plans/red.json': list('red'), 'elsewhere/blue.json': list('blue') });
  const runs = await Promise.all(['red', 'elsewhere/blue.json'].map((plan) => repo.tenuto(...RUN, plan)));
  expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  for (const plan of ['red', 'blue']) {
    expect(repo.merges(plan).sort()).toEqual(['1', '2']);
    expect(repo.git('show', `plan/${plan}:1.txt`, `plan/${plan}:2.txt`)).toBe(`${plan}\n${plan}`);
  }
  expect((await repo.tenuto('plan', 'status')).stderr).toContain('say which plan: blue, red');
});

test('a run that continues as new in mid-plan merges each task once', async () => {
  hire(world);
  const repo = repository(world, { shop: { tasks: ['a', 'b', 'c'].map((id) => task(id)) } });
  const { handle } = await repo.client().plans.run('shop', { endorsed: true, maxHistoryEvents: 100 });
  expect((await handle.result()).status).toBe('completed');
  expect(
    (await repo.history(handle.id))[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId,
  ).toBeTruthy();
  expect(repo.merges('shop').sort()).toEqual(['a', 'b', 'c']);
});

test('a plan still has its status when the commit that it began at is gone', async () => {
  hire(world);
  const repo = repository(world, { shop: { tasks: [task('a')] } });
  const base = repo.git('rev-parse', 'HEAD');
  expect((await repo.tenuto(...RUN)).code).toBe(0);
  repo.git('commit', '--amend', '--message=Begin again');
  rmSync(join(repo.path, '.git', 'objects', base.slice(0, 2), base.slice(2)));
  expect(await repo.task('a')).toMatchObject({ state: 'merged' });
});
