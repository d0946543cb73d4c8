import { lines, type Repo, repository } from '../plans/support';
import { gate, until, useWorld } from '../support/world';

const world = useWorld();

const writes = (text: string, file = 'result.txt') => `Bash:"echo ${text} | tee ${file}"`;
const merges = (repo: Repo) => lines(repo.git('log', '--merges', '--first-parent', '--format=%s'));
const picks = (winner: string) => (world.model.script = () => ({ json: { reason: 'It is tidy.', winner } }));
const resumed = async (repo: Repo, id: string, options = {}) =>
  (await repo.client().resume(id, options)).result();
const folderOf = (repo: Repo, branch: string) =>
  repo.git('for-each-ref', '--format=%(worktreepath)', `refs/heads/${branch}`);

test('an agent compares the diffs across a dead worker, and the others stay until gc', async () => {
  const held = gate();
  world.model.script = () => held.opened.then(() => ({ json: { reason: 'It is tidy.', winner: '2' } }));
  const repo = repository(world, {
    'large.sh':
      'seq 200000 > large.txt; head -c 999 /dev/zero > zeros; echo "* -diff" > .gitattributes; echo "\\`\\`\\`" > a.md',
  });
  repo.write({ 'README.md': 'Unsaved.\n' });
  const handle = await repo.start(
    `best(by="tidiness") => [ Bash:"bash large.sh" || ${writes('two')} || Bash:"true" || Bash:"touch half; false" ]:won`,
    { maxHistoryEvents: 30 },
  );
  await until(() => world.model.requests.length > 0);
  await repo.client().services.down();
  held.open();
  const run = await (await repo.client().find(handle.id)).result();

  expect(run).toMatchObject({ error: null, vars: { won: 'two' } });
  expect(run.steps.at(-1)).toMatchObject({ name: 'best', message: 'picked branch 2 (Bash): It is tidy.' });
  const { prompt } = world.model.requests.at(-1)!;
  expect(prompt).toMatch(
    /Branch 1\n\n````diff.*zeros +\| +Bin.*\n\+7\n.*is cut here.*Branch 2.*\+two.*Branch 3\n\nIt changed nothing/s,
  );
  expect(prompt.length).toBeLessThan(60_000);
  expect([repo.read('result.txt'), repo.read('README.md'), merges(repo).length]).toEqual([
    'two\n',
    'Unsaved.\n',
    1,
  ]);

  const [large, , idle, half] = run.steps
    .toSorted((a, b) => Number(a.node) - Number(b.node))
    .map(({ branch }) => branch!);
  expect(repo.branches().sort()).toEqual([large, idle, half, 'trunk'].sort());
  expect(repo.git('ls-tree', '--name-only', half)).toContain('half');

  picks('1');
  expect((await resumed(repo, run.id, { from: 'best' })).error!.message).toContain('has merged');
  expect(merges(repo)).toHaveLength(1);

  await repo.spawn('touch', [`${folderOf(repo, idle)}/mine`]).ended;
  expect((await repo.json('gc', '--dry-run')).branches.removed).toHaveLength(2);
  expect((await repo.tenuto('gc')).stderr).toContain(`Kept the branch ${idle}`);
  expect(repo.branches()).toEqual([idle, 'trunk']);
  expect(lines(repo.git('worktree', 'list'))).toHaveLength(2);
});

test('resume runs failed branches again, and merges the same winner once its way is clear', async () => {
  const repo = repository(world);
  const branch = (name: string) =>
    `[ ${writes(name, 'README.md')} -> Bash:"test -e ${repo.path}/.git/${name}" ]`;
  const { id, error } = await repo.run(`best() => [ ${branch('one')} || ${branch('two')} ]`);
  expect(error!.message).toContain('no branch passed');
  await repo.tenuto('gc');

  repo.write({ '.git/two': '', 'README.md': 'Unsaved.\n' });
  expect((await resumed(repo, id)).error!.message).toContain('was not merged');
  expect(repo.read('README.md')).toBe('Unsaved.\n');

  repo.write({ '.git/one': '' }).git('restore', 'README.md');
  expect((await resumed(repo, id)).error).toBeNull();
  expect([repo.read('README.md'), merges(repo).length, world.model.requests.length]).toEqual(['two\n', 1, 0]);
});

test('a person picks inside another worktree, after a cancel and a rebuild', async () => {
  const repo = repository(world);
  const copies = (text: string) => `Bash:"cat first > result.txt; echo ${text} >> result.txt"`;
  const handle = await repo.start(
    `worktree() => [ ${writes('first', 'first')} -> best(by=human) => [ ${copies('one')} || ${copies('two')} ] ]`,
    { unattended: true },
  );
  await handle.nextQuestion();
  await handle.cancel();
  await (await repo.client().resume(handle.id)).nextQuestion();
  await repo.temporal('workflow', 'terminate', '-w', handle.id);
  expect(merges(repo)).toEqual([]);

  const again = await repo.client().resume(handle.id);
  await again.nextQuestion();
  expect((await repo.tenuto('status', handle.id)).stdout).toMatch(
    /\+one.*\+two.*branch 2 \(Bash\), at \w+: 1 file changed/s,
  );
  await repo.tenuto('answer', handle.id, '2');
  const run = await again.result();
  expect(run.error).toBeNull();
  expect(run.steps.map(({ kept }) => kept)).toEqual([true, true, true, undefined]);
  expect(repo.read('result.txt')).toBe('first\ntwo\n');
  await repo.tenuto('gc');
  expect(repo.branches()).toEqual(['trunk']);
});

test('outside a repository it says so', async () => {
  const { error } = await world.folder().run('best() => [ Bash:"true" || Bash:"true" ]');
  expect(error!.message).toContain('is not in a git repository');
});
