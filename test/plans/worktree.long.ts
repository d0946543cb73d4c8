import { execFileSync } from 'node:child_process';
import { until, useWorld } from '../support/world';
import { lines, repository } from './support';

const world = useWorld();

test('16 worktrees are made at once, and all merge into the branch that was checked out', async () => {
  const repo = repository(world);
  repo.git('switch', '--quiet', '--create', 'feature');
  const run = await repo.run(`
    Bash:"seq 16":numbers ->
    each({numbers}, as=n, limit=16) => [
      worktree() => [ Bash:"echo {n} > {n}.txt; until [ $(git worktree list | wc -l) = 17 ] || [ -e ${repo.path}/.git/all ]; do sleep 0.1; done; touch ${repo.path}/.git/all" ]
    ]`);
  expect(run).toMatchObject({ status: 'completed' });
  expect(lines(repo.git('log', '--merges', '--first-parent', '--format=%h'))).toHaveLength(16);
  expect(repo.read('16.txt')).toBe('16\n');
  expect(repo.branches()).toEqual(['feature', 'trunk']);
  expect(lines(repo.git('worktree', 'list'))).toHaveLength(1);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('work that fails or conflicts stays in its worktree, and edits in the checkout stay too', async () => {
  const repo = repository(world).write({ 'README.md': 'Unsaved.\n' });
  const failed = await repo.run('worktree(branch="broken") => [ Bash:"echo half > half.txt; exit 1" ]');
  expect(failed.status).toBe('failed');
  expect(
    repo.git(
      '-C',
      repo.git('for-each-ref', '--format=%(worktreepath)', 'refs/heads/broken'),
      'status',
      '--porcelain',
    ),
  ).toBe('?? half.txt');

  const clashing = await repo.run('worktree(branch="clash") => [ Bash:"echo Theirs. > README.md" ]');
  expect(clashing.error!.message).toContain('clash was not merged');
  expect(repo.git('show', 'clash:README.md')).toBe('Theirs.');
  expect(repo.read('README.md')).toBe('Unsaved.\n');
  expect(repo.git('log', '--format=%s')).toBe('Begin');
});

test('outside a repository it says so', async () => {
  const { error } = await world.folder().run('worktree() => [ Bash:"true" ]');
  expect(error!.message).toContain('is not in a git repository');
});

test('a set-up outlives its worker, runs once across a resume, and is not committed', async () => {
  const repo = repository(world);
  const setup = `echo ran >> ${repo.path}/.git/runs; until [ -e ${repo.path}/.git/go ]; do sleep 0.1; done; echo 1 > deps`;
  const handle = await repo.start(
    `worktree(setup={{SETUP}}) => [ Bash:"cat deps ${repo.path}/.git/needed > mine" ]`,
    {
      params: { SETUP: setup },
    },
  );
  await until(() => repo.has('.git/runs'));
  await repo.client().services.down();
  repo.write({ '.git/go': '' });
  expect((await (await repo.client().find(handle.id)).result()).status).toBe('failed');
  repo.write({ '.git/needed': '2\n' });
  expect((await repo.tenuto('resume', handle.id)).code).toBe(0);
  expect([lines(repo.read('.git/runs')).length, repo.read('mine'), repo.has('deps')]).toEqual([
    1,
    '1\n2\n',
    false,
  ]);
});

test('cancel ends a set-up, and a resume runs it again', async () => {
  const repo = repository(world);
  const begun = `${repo.path}/.git/begun`;
  // A sandbox has process ids of its own, so it is known by its command line.
  const sleep = `sleep 600.${process.pid}`;
  const isAsleep = () =>
    execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).split('\n').includes(sleep);
  const handle = await repo.start(
    `worktree(branch="work", setup="touch deps; [ -e ${begun} ] || { touch ${begun}; ${sleep}; }") => [ Bash:"touch mine" ]`,
  );
  await until(isAsleep);
  await handle.cancel();
  expect(isAsleep()).toBe(false);
  expect((await repo.tenuto('resume', handle.id)).code).toBe(0);
  expect(repo.git('ls-files')).toBe('README.md\nmine');
});

test('a block whose folder went missing is merged only once its work is done again', async () => {
  const repo = repository(world);
  const handle = await repo.start(
    `worktree() => [ Bash:"touch mine; mkdir ${repo.path}/.git/once && rm -rf $PWD; true" ]`,
  );
  expect((await handle.result()).error!.message).toContain('went missing');
  expect(await repo.tenuto('resume', handle.id)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--from worktree'),
  });
  expect((await repo.tenuto('resume', handle.id, '--from', 'worktree')).code).toBe(0);
  expect(repo.has('mine')).toBe(true);
});
