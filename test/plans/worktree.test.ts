import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { openWorktree } from '../../activities/git/worktrees';
import { until } from '../support/world';
import { Bench, detach, outsideTemporal, SUBMODULES } from './bench';

outsideTemporal();

const COMMIT = 'git add -A; git commit -qm Mine';

/** The checkout is clean, and nothing of the block is left. */
function expectTidy(bench: Bench) {
  expect(bench.sh('git status --porcelain --ignore-submodules=none')).toBe('');
  expect(bench.sh('git branch --format="%(refname:short)"')).toBe('trunk');
  expect(
    bench.sh(
      'ls -A .git/worktrees .git/tenuto/worktrees $ROOT/.tenuto/worktrees | grep -v -e : -e ^$ || true',
    ),
  ).toBe('');
}

describe('submodules', () => {
  test('they are filled with no remote, and what is done in them reaches the checkout and a branch', async () => {
    const bench = new Bench(
      `${SUBMODULES}; git config -f .gitmodules submodule.lib.ignore all; rm -rf $ROOT/lib $ROOT/inner`,
    );
    const settings = bench.sh('cat .git/config .git/modules/lib/config');
    await bench.block(`
      test "$(git -C lib remote get-url origin)" = $ROOT/lib
      git submodule update --init --recursive
      echo more >> lib/inner/deep.txt
      cd lib; git switch -qc aside; echo aside > aside.txt; git add aside.txt; git commit -qm Aside; git switch -q --detach HEAD~
      echo committed > one.txt; git add one.txt; git commit -qm One; echo untracked > two.txt`);
    expect(bench.sh('cat lib/inner/deep.txt lib/one.txt lib/two.txt')).toBe(
      'deep\nmore\ncommitted\nuntracked',
    );
    for (const folder of ['lib', 'lib/inner'])
      expect(bench.sh(`git -C ${folder} for-each-ref --contains HEAD refs/heads`)).toContain('tenuto/kept-');
    expect(bench.sh('git -C lib show aside:aside.txt')).toBe('aside');
    expect(bench.sh('cat .git/config .git/modules/lib/config')).toBe(settings);
    expectTidy(bench);
  });

  test('blocks that change one submodule side by side are merged, unless they conflict', async () => {
    const bench = new Bench(SUBMODULES);
    const [one, two, three] = [await bench.open(), await bench.open(), await bench.open()];
    bench.sh('echo 1 > lib/one.txt; echo one > lib/inner/deep.txt', one.cwd);
    bench.sh('echo 2 > lib/two.txt; echo 2 > lib/inner/two.txt', two.cwd);
    bench.sh('echo three > lib/inner/deep.txt', three.cwd);
    await Promise.all([bench.merge(one), bench.merge(two)]);
    await expect(bench.merge(three)).rejects.toThrow('it conflicts in lib/inner/deep.txt');
    expect(bench.sh('cat lib/one.txt lib/two.txt lib/inner/two.txt lib/inner/deep.txt')).toBe('1\n2\n2\none');
    expect(bench.sh('cat lib/inner/deep.txt; git status --porcelain', three.cwd)).toBe('three');
    expect(bench.sh('git -C lib branch --list "tenuto/*" | wc -l').trim()).toBe('2');
  });

  test('a block that never touched a submodule does not take it back', async () => {
    const bench = new Bench(SUBMODULES);
    const late = await bench.open();
    await bench.block('echo new > lib/inner/new.txt');
    bench.sh('echo late > late.txt', late.cwd);
    await bench.merge(late);
    expect(bench.sh('cat lib/inner/new.txt late.txt')).toBe('new\nlate');
    expectTidy(bench);
  });

  test("an edit in the checkout's submodule is not overwritten", async () => {
    const bench = new Bench(SUBMODULES);
    bench.write('lib/code.txt', 'unsaved');
    await expect(bench.block('echo 1 > lib/code.txt; echo 1 > lib/inner/deep.txt')).rejects.toThrow(
      'was not merged',
    );
    expect(bench.sh('cat lib/inner/deep.txt lib/code.txt; echo; git log --format=%s')).toBe(
      'deep\nunsaved\nBegin',
    );
  });

  test('one that the checkout lacks is downloaded, and a later `submodule update` finds the work', async () => {
    const bench = new Bench(SUBMODULES);
    bench.sh(
      'git submodule -q deinit --all; rm -rf .git/modules; git config --global protocol.file.allow always',
    );
    await bench.block('cat lib/inner/deep.txt > lib/inner/copy.txt');
    expect(bench.sh('git submodule -q update --init --recursive; cat lib/inner/copy.txt')).toBe('deep');
  });

  test('one that cannot be had stays empty, and files that are put there are not dropped', async () => {
    const bench = new Bench(SUBMODULES);
    bench.sh('git submodule -q deinit --all; rm -rf .git/modules $ROOT/lib');
    await bench.block('echo 1 > one.txt');
    await expect(bench.block('echo 2 > lib/two.txt')).rejects.toThrow('lib/ has files');
  });

  test('one may be added, and one removed, while another block works', async () => {
    const bench = new Bench(SUBMODULES);
    const other = await bench.open();
    await bench.block(
      'git -c protocol.file.allow=always submodule -q add $ROOT/inner extra; echo x > extra/x.txt; git rm -q lib',
    );
    bench.sh('echo 1 > one.txt', other.cwd);
    await bench.merge(other);
    expect(bench.sh('git ls-files')).toBe('.gitmodules\nREADME.md\nextra\none.txt');
    expect(bench.sh('git -c protocol.file.allow=always submodule -q update --init; cat extra/x.txt')).toBe(
      'x',
    );
  });

  test('work reaches a submodule with a .git of its own, from a block in a block', async () => {
    const bench = new Bench(
      `${SUBMODULES}; git clone -q $ROOT/inner own; git submodule -q add $ROOT/inner own`,
    );
    const outer = await bench.open();
    const inner = await bench.open({}, outer);
    bench.sh('echo 1 > own/one.txt; echo 2 > lib/two.txt', inner.cwd);
    await bench.merge(inner);
    await bench.merge(outer);
    expect(bench.sh('cat own/one.txt lib/two.txt')).toBe('1\n2');
    expect(bench.sh('git -C own for-each-ref --contains HEAD refs/heads')).toContain('tenuto/kept-');
    expectTidy(bench);
  });
});

describe('work that a commit would not hold', () => {
  const CLASH = `git switch -qc side; echo a > README.md; ${COMMIT}; git switch -q -; echo b > README.md; ${COMMIT}`;
  test.each([
    [
      'a new repository',
      `git init -q new; cd new; echo 1 > a; ${COMMIT}`,
      'new/ is a git repository of its own',
    ],
    [
      'a new repository that was committed',
      `git init -q new; (cd new; echo 1 > a; ${COMMIT}); ${COMMIT}`,
      'new/ is a git',
    ],
    ['a new repository in a submodule', 'git init -q lib/new; echo 1 > lib/new/a', 'lib/new/ is a git'],
    [
      'commits before a detached HEAD',
      `echo 1 > a; ${COMMIT}; git switch -q --detach HEAD~`,
      'lacks commits of',
    ],
    [
      'commits before another branch',
      `echo 1 > a; ${COMMIT}; git switch -qc other HEAD~`,
      'other is checked out',
    ],
    [
      'a commit that was left behind',
      `git switch -q --detach; echo 1 > a; ${COMMIT}; git switch -q -`,
      'detached HEAD',
    ],
    [
      'one in a submodule',
      `(cd lib; echo 1 > a; ${COMMIT}); git submodule -q update`,
      'in the submodule lib',
    ],
    ['a stash', 'echo 1 > a; git stash -qu', 'the stash'],
    ['a stash in a submodule', 'cd lib/inner; echo 1 > deep.txt; git stash -q', 'in the submodule lib/inner'],
    ['a rebase', `${CLASH}; git rebase side || true`, 'a rebase is half done'],
    ['a conflict', `${CLASH}; git merge side || true`, 'the conflict in README.md'],
    ['a folder that went missing', 'echo 1 > a; rm -rf $PWD', 'went missing'],
    ['a .git that was replaced', 'echo 1 > a; rm .git; git init -q', 'went missing'],
  ])('%s fails the block, each time, and nothing is removed', async (_, script, why) => {
    const bench = new Bench(script.includes('lib') ? SUBMODULES : '');
    const checkout = await bench.open();
    bench.sh(script, checkout.cwd);
    for (let call = 0; call < 2; call++) await expect(bench.merge(checkout)).rejects.toThrow(why);
    expect(existsSync(checkout.cwd)).toBe(!script.includes('$PWD'));
    expect(bench.sh(`git log --format=%s; git branch --list ${checkout.branch} | wc -l`)).toMatch(
      /^Begin\s+1$/,
    );
  });

  test.each([
    ['on a detached HEAD', `git switch -q --detach; echo 1 > README.md; ${COMMIT}`],
    ['in a stash that was applied', 'echo 1 > README.md; git stash -q; git stash apply -q'],
    ['that git was told to overlook', 'git update-index --assume-unchanged README.md; echo 1 > README.md'],
    ['that git was told to skip', 'git update-index --skip-worktree README.md; echo 1 > README.md'],
    ["beside the person's own stash", 'echo 1 > README.md; cd $ROOT/project; echo 2 > b; git stash -qu'],
  ])('work %s is merged', async (_, script) => {
    const bench = new Bench();
    await bench.block(script);
    expect(bench.read('README.md')).toBe('1\n');
    expectTidy(bench);
  });

  test('the branch stays if no other holds the work', async () => {
    const bench = new Bench();
    bench.sh('git branch same');
    await bench.block('echo 1 > a', { branch: 'same', from: 'same' });
    bench.sh('git switch -q --detach');
    await bench.block('echo 2 > b', { branch: 'loose' });
    expect(bench.sh('git show same:a loose:b; cat b')).toBe('1\n2\n2');
  });

  test('a folder that went missing comes back with what git had of it, and is merged only if the block begins again', async () => {
    const bench = new Bench(SUBMODULES);
    const checkout = await bench.open({ branch: 'work' });
    bench.sh(
      `echo 1 > staged; git add staged; (cd lib; echo 2 > a; ${COMMIT}); echo 3 > lost; rm -rf $PWD`,
      checkout.cwd,
    );
    await bench.comeBack(checkout);
    await expect(bench.merge(checkout)).rejects.toThrow('went missing');
    await bench.block('echo 3 > lost', { branch: 'work' });
    expect(bench.sh('cat staged lib/a lost lib/inner/deep.txt')).toBe('1\n2\n3\ndeep');
  });

  test('files that git has lost track of are put aside, not deleted', async () => {
    const bench = new Bench();
    const checkout = await bench.open();
    bench.sh('echo 1 > a; rm .git', checkout.cwd);
    await bench.comeBack(checkout);
    expect(bench.sh(`cat ${checkout.cwd}-left-*/a`)).toBe('1');
  });
});

test.each(['--cone', '--cone --sparse-index', '--no-cone'])(
  'a sparse checkout (%s) stays sparse, and work outside it is merged',
  async (mode) => {
    const bench = new Bench(`${SUBMODULES}; mkdir in out; echo 1 > in/a; echo 2 > out/b; echo 3 > out/c`);
    bench.sh(`git sparse-checkout set ${mode} in`);
    const checkout = await bench.open();
    bench.sh('echo 4 > in/d; git add in; git commit -qm Meanwhile');
    bench.sh('test ! -e out; echo new > in/a; mkdir out; echo new > out/b; echo new > out/e', checkout.cwd);
    await bench.merge(checkout);
    expect(bench.sh('git show :in/a :out/b :out/c :out/e :in/d')).toBe('new\nnew\n3\nnew\n4');
    expect(bench.sh('git ls-files lib')).toBe('lib');
  },
);

describe('.worktreeinclude', () => {
  function project() {
    const bench = new Bench(`printf '%s\\n' '.env*' '*.key' node_modules/ vendor/ .claude/ > .gitignore`);
    bench.sh(`
      printf '%s\\n' '# Local' '.env*' '!.env.prod' notes.txt README.md 'vendor/**/config.json' '**/.claude/skills/*.md' > .worktreeinclude
      mkdir -p app node_modules/x vendor/y .claude/skills
      for file in .env .env.prod app/.env other.key notes.txt README.md node_modules/x/.env vendor/y/config.json vendor/y/code .claude/skills/a.md
      do echo secret > $file; done
      echo secret > $ROOT/common; ln -s ../common .env.linked`);
    return bench;
  }

  test('it copies the files that match and are ignored', async () => {
    const bench = project();
    const { cwd } = await bench.open();
    expect(bench.sh('grep -Rl secret . | sort', cwd).split('\n')).toEqual([
      './.claude/skills/a.md',
      './.env',
      './.env.linked',
      './app/.env',
      './vendor/y/config.json',
    ]);
  });

  test('a copy is not merged when it is no longer ignored', async () => {
    const bench = project();
    await bench.block('echo dist > .gitignore; echo more >> .env; git add -A');
    expect(bench.sh('git ls-files')).toBe('.gitignore\nREADME.md');
    await expect(project().block(`echo dist > .gitignore; ${COMMIT}`)).rejects.toThrow(
      '.env came from .worktreeinclude',
    );
  });
});

describe('set-up', () => {
  const COUNT = 'echo ran >> $ROOT/shared/runs';
  const runs = (bench: Bench) => bench.sh('cat $ROOT/shared/runs').split('\n').length;

  test('it runs once for each worktree that is made', async () => {
    const bench = new Bench();
    const opening = { context: await bench.context(), key: 'one', setup: COUNT };
    const [checkout, again] = await Promise.all([1, 2].map(() => openWorktree(bench.host, opening)));
    bench.sh('git switch -qc elsewhere');
    expect([again, await openWorktree(bench.host, opening), await bench.comeBack(checkout!)]).toEqual([
      checkout,
      checkout,
      checkout,
    ]);
    expect(runs(bench)).toBe(1);
    rmSync(checkout!.cwd, { recursive: true });
    await bench.comeBack(checkout!);
    expect(runs(bench)).toBe(2);
  });

  test('a failure is shown, it runs again, and what either run made is not committed', async () => {
    const bench = new Bench();
    const setup =
      'if [ -e $ROOT/online ]; then echo 1 > late; else echo 1 > early; echo no network; exit 3; fi';
    await expect(bench.open({ branch: 'work', setup })).rejects.toThrow(
      /the set-up .* failed:\nno network\s+exit code 3/,
    );
    bench.sh('touch $ROOT/online');
    await bench.block('cat early late > mine', { branch: 'work', setup });
    expect(bench.sh('git ls-files')).toBe('README.md\nmine');
  });

  test('it gets from .env only what it names, and if it fails no unnamed worktree is left', async () => {
    const bench = new Bench();
    bench.dotenv = { NPM_TOKEN: 'named', DEPLOY_KEY: 'other' };
    const setup = ': $NPM_TOKEN; env | grep -e =named -e =other; false';
    await expect(bench.open({ setup })).rejects.toThrow(/failed:\nNPM_TOKEN=named\s+exit code 1/);
    expectTidy(bench);
  });

  test('a run that continues as new waits for the one that is under way', async () => {
    const bench = new Bench();
    const setup = `${COUNT}; touch made; until [ -e $ROOT/go ]; do sleep 0.05; done`;
    const first = bench.open({ branch: 'work', setup });
    await until(() => existsSync(join(bench.root, 'shared', 'runs')));
    detach();
    await expect(first).rejects.toThrow();
    const second = bench.block('touch mine', { branch: 'work', setup });
    bench.sh('touch $ROOT/go');
    await second;
    expect([runs(bench), bench.sh('git ls-files')]).toEqual([1, 'README.md\nmine']);
  });

  test('only what the body did is committed, also among the files of the set-up', async () => {
    const bench = new Bench(SUBMODULES);
    const setup = `mkdir -p deps/x; echo 1 | tee deps/x/a deps/lock README.md lib/built lib/code.txt; git clone -q $ROOT/inner tool`;
    const other = await bench.open({ setup });
    await bench.block(
      `echo 1 > deps/x/a; echo 2 > deps/lock; echo 3 > deps/mine; git add deps; git commit -qm Mine`,
      { setup },
    );
    bench.sh('touch other', other.cwd);
    await bench.merge(other);
    expect(bench.sh('git diff --name-only $(git rev-list --max-parents=0 HEAD) HEAD')).toBe(
      'deps/lock\ndeps/mine\nother',
    );
    expect(bench.read('deps/lock')).toBe('2\n');
  });
});
