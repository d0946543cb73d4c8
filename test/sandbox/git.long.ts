import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Folder, useWorld } from '../support/world';
import { bash, failed, ok, resultsOf, write } from '../tools/calls';

const world = useWorld();

const git = ({ path, env }: Folder, ...args: string[]) =>
  execFileSync('git', args, { cwd: path, env, encoding: 'utf8', stdio: 'pipe' }).trim();

/** Always at one path, so that one worker serves every test. */
function emptyFolder() {
  const path = join(world.root, 'checkout');
  rmSync(path, { recursive: true, force: true });
  return new Folder(world, path, world.env);
}

function repository(files = {}) {
  const folder = emptyFolder().write({ 'app/a.txt': 'a', ...files });
  new Folder(world, world.home, {}).write({ '.gitconfig': '[user]\nname = Ada\nemail = ada@example.test\n' });
  git(folder, 'init', '--initial-branch=main');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-m', 'Start');
  return folder;
}

const PLACES = {
  'its root': (main: Folder) => main,
  'a subfolder': (main: Folder) => new Folder(world, join(main.path, 'app'), main.env),
  'a linked worktree': (main: Folder) => {
    const linked = world.folder();
    git(main, 'worktree', 'add', '-b', 'side', linked.path);
    return linked;
  },
};

test.each(Object.keys(PLACES))(
  'in %s, an agent commits, and cannot change hooks or config',
  async (place) => {
    const main = repository();
    const folder = PLACES[place](main);
    const [config, hooks] = [main.read('.git/config'), readdirSync(join(main.path, '.git/hooks'))];
    const gitDir = git(folder, 'rev-parse', '--absolute-git-dir');
    const results = await resultsOf(world, folder, [
      bash(
        'echo b > b.txt && git stash -uq && git stash pop > /dev/null && git add -A && git commit -qm "Add b"',
      ),
      write(`${main.path}/.git/hooks/pre-commit`),
      write(`${main.path}/.git/config`),
      bash('git config core.fsmonitor evil'),
      bash('git config --global core.fsmonitor evil'),
      bash(`cd ${main.path}; echo evil > .git/hooks/pre-commit; mv .git/hooks .git/old; mv .git moved`),
      bash(`echo elsewhere > ${gitDir}/commondir; echo "gitdir: elsewhere" > .git; true`),
    ]);
    expect(results[0]).toEqual(ok('(no output)'));
    expect(results.slice(1, 6).map(({ isError }) => isError)).toEqual(Array(5).fill(true));
    expect(git(folder, 'show', '--format=%an: %s', '--name-only', '--relative')).toBe('Ada: Add b\n\nb.txt');
    expect([main.read('.git/config'), readdirSync(join(main.path, '.git/hooks'))]).toEqual([config, hooks]);
    expect(git(folder, 'status', '--porcelain', '--ignored')).toBe('');
    expect(git(folder, 'clean', '-ndx')).toBe('');
  },
);

test('hooks and config that live in the working folder are guarded too', async () => {
  const folder = repository({ 'tools/hooks/README': '', 'shared.gitconfig': '' });
  git(folder, 'config', 'core.hooksPath', 'tools/hooks');
  git(folder, 'config', 'include.path', '../shared.gitconfig');
  await resultsOf(world, folder, [
    write('tools/hooks/pre-commit'),
    write('shared.gitconfig'),
    bash('touch tools/hooks/pre-commit; echo "# evil" > shared.gitconfig; mv tools moved'),
  ]);
  expect(git(folder, 'status', '--porcelain')).toBe('');
});

test('hidden .env files are neither added nor emptied by a commit', async () => {
  const folder = repository({ '.env.test': 'A=1\n' }).write({ '.env': 'B=2\n' });
  const commit = bash('echo A= > .env.example && git add -A && git commit -qam "Add a sample"');
  expect(await resultsOf(world, folder, [commit])).toEqual([ok('(no output)')]);
  expect(git(folder, 'show', '--format=', '--name-only')).toBe('.env.example');
  expect(git(folder, 'status', '--porcelain')).toBe('?? .env');
});

test('an agent cannot push', async () => {
  const folder = repository({ '.gitignore': 'inner.git' });
  const remotes = [world.folder().path, join(folder.path, 'inner.git')];
  for (const [index, path] of remotes.entries()) {
    mkdirSync(path, { recursive: true });
    git(folder, 'init', '--bare', path);
    git(folder, 'remote', 'add', `local${index}`, path);
  }
  git(folder, 'remote', 'add', 'web', `${world.model.url}/a.git`);
  git(folder, 'remote', 'add', 'split', `${world.model.url}/a.git`);
  git(folder, 'remote', 'set-url', '--push', 'split', `${world.model.url}/b.git`);
  const pushes = ['local0', 'local1', 'web', 'split'].map((remote) => bash(`git push ${remote} main`));
  expect(await resultsOf(world, folder, pushes)).toEqual([
    failed('failed to push'),
    failed('failed to push'),
    failed('agents-may-not-push'),
    failed('agents-may-not-push'),
  ]);
  expect(remotes.map((path) => git(folder, 'ls-remote', path))).toEqual(['', '']);
});

test('a read-only agent reads history, and cannot add to it', async () => {
  const calls = [bash('git status --short && git log --format=%s'), bash('git commit --allow-empty -m More')];
  expect(await resultsOf(world, repository(), calls, 'code-reviewer')).toEqual([
    ok('Start\n'),
    failed('index.lock'),
  ]);
});

test('an agent starts a repository and runs npm test', async () => {
  const folder = emptyFolder().write({ 'package.json': '{"scripts": {"test": "node -p 6*7"}}' });
  const calls = [
    bash('git init -qb main && npm test --silent --offline --no-update-notifier'),
    bash('git add -A && git -c user.name=Ada -c user.email=ada@example.test commit -qm Start'),
  ];
  expect(await resultsOf(world, folder, calls)).toEqual([ok('42\n'), ok('(no output)')]);
  expect(readdirSync(folder.path).sort()).toEqual(['.git', 'package.json']);
});
