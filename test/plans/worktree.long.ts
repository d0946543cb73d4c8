import { useWorld } from '../support/world';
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
