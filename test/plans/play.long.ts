import { readFileSync, writeFileSync } from 'node:fs';
import { gate, useWorld } from '../support/world';
import { asked, hire, lines, type Repo, repository, task } from './support';

const world = useWorld();

const ONE_PORT =
  'test "$(cat *.port 2>/dev/null | sort | uniq -d)" = "" || { echo a port is used twice; exit 1; }';

const SHOP = {
  goal: 'A shop',
  budget: 100,
  setup: 'mkdir -p deps && echo installed > deps/lib',
  verify: ['test -e deps/lib', ONE_PORT],
  phases: [
    {
      name: 'Ground',
      tasks: [
        task('schema', { role: 'architect' }),
        task('left'),
        task('right'),
        task('sloppy', { verify: 'grep -q tidy sloppy.txt', model: 'haiku', reason: 'It is small' }),
      ],
    },
    {
      name: 'Services',
      tasks: [
        task('api', { depends_on: 'schema' }),
        task('admin', { depends_on: 'schema' }),
        task('hopeless', { criteria: ['It flies', 'It exists'] }),
        task('secrets'),
      ],
    },
    {
      name: 'Finish',
      tasks: [
        task('docs', { depends_on: ['api', 'admin'] }),
        task('landing', { depends_on: 'hopeless' }),
        task('party', { depends_on: 'landing' }),
        task('release'),
      ],
    },
  ],
};

const MERGED = ['admin', 'api', 'docs', 'left', 'release', 'right', 'schema', 'secrets', 'sloppy'];

/** Neither of two tasks does anything until both have their worktrees, so neither sees the other's work. */
function together() {
  const both = gate();
  let arrived = 0;
  return async (command: string) => {
    if (++arrived === 2) both.open();
    await both.opened;
    return command;
  };
}

describe('twelve tasks in three phases', () => {
  let repo: Repo;
  let before: string;

  test('everything that can be merged is, and the run says what is not', async () => {
    const [conflicting, clashing] = [together(), together()];
    hire(world, {
      work(id, gaps) {
        if (id === 'left' || id === 'right') return conflicting(`echo ${id} > README.md`);
        if (id === 'api' || id === 'admin')
          return gaps ? `echo 81 > ${id}.port` : clashing(`echo 80 > ${id}.port`);
        if (id === 'sloppy' && gaps) return 'echo tidy > sloppy.txt';
        if (id === 'secrets') return 'echo secrets > secrets.txt; echo "extra: 1" >> plans/shop/plan.yaml';
      },
      report: (id) =>
        id === 'schema'
          ? {
              notes: [
                { kind: 'convention', text: 'Prices are in cents' },
                { kind: 'decision', text: 'Ids are UUIDs' },
              ],
            }
          : undefined,
      gap: (id) => (id === 'hopeless' ? 'It has no wings' : undefined),
      resolve: 'printf "left\\nright\\n" > README.md',
    });
    repo = repository(world, { shop: SHOP }).write({ 'draft.txt': 'mine' });
    before = repo.git('reflog') + repo.git('status', '--porcelain');

    const { code, stderr } = await repo.tenuto('plan', 'run', '--yes', '--mode', 'autonomous');
    expect(stderr).toContain('9 of 12 tasks are merged.');
    expect(stderr).toContain('- hopeless is blocked: Not met: It flies');
    expect(stderr).toContain('- party waits for hopeless');
    expect(stderr).toContain('Go on:    tenuto plan run shop');
    expect(code).toBe(1);
    expect(repo.merges('shop').sort()).toEqual(MERGED);

    const modelsOf = (job: string, id?: string) =>
      asked(world, job, id).map(({ body }) => /haiku|sonnet|opus/.exec(body.model)![0]);
    expect(modelsOf('work', 'schema')).toEqual(['opus']);
    expect(modelsOf('work', 'api')).toEqual(['sonnet']);
    expect(modelsOf('fix', 'sloppy')).toEqual(['haiku']);
    expect(modelsOf('fix', 'hopeless')).toEqual(['sonnet', 'sonnet']);
    expect(modelsOf('integrate')).toEqual(['opus']);
    expect(modelsOf('review')).toEqual(['sonnet']);
    expect(new Set(modelsOf('evaluate'))).toEqual(new Set(['opus']));
    expect(modelsOf('work', 'landing')).toEqual([]);

    expect(asked(world, 'fix', 'sloppy')[0]!.prompt).toContain('`grep -q tidy sloppy.txt` failed');
    expect(asked(world, 'work', 'docs')[0]!.prompt).toContain('convention (schema): Prices are in cents');
    expect(asked(world, 'evaluate', 'schema')[0]!.prompt).toContain('+++ b/schema.txt');
    expect(JSON.stringify(asked(world, 'evaluate').map(({ body }) => body))).not.toContain('I swear');
    const pair = [...asked(world, 'fix', 'api'), ...asked(world, 'fix', 'admin')];
    expect(pair.map(({ prompt }) => prompt)).toEqual([expect.stringContaining('a port is used twice')]);
  }, 240_000);

  test('each task is one merge commit, and no commit of the branch is broken', () => {
    for (const line of lines(repo.git('rev-list', '--first-parent', '--parents', 'trunk..plan/shop'))) {
      const [commit, ...parents] = line.split(' ');
      expect(parents).toHaveLength(2);
      const ports = lines(repo.git('ls-tree', '--name-only', commit!)).filter((file) =>
        file.endsWith('.port'),
      );
      expect(new Set(ports.map((file) => repo.git('show', `${commit}:${file}`))).size).toBe(ports.length);
    }
    expect(repo.git('show', 'plan/shop:README.md')).toBe('left\nright');
    expect(repo.git('ls-tree', '--name-only', 'plan/shop')).not.toContain('deps');
  });

  test("the person's checkout has not moved", () => {
    expect(repo.git('reflog') + repo.git('status', '--porcelain')).toBe(before);
    expect(repo.read('README.md')).toBe('A shop.\n');
  });

  test('a change to a closed file is left out, and kept as a review', async () => {
    expect(repo.git('diff', 'trunk', 'plan/shop', '--', 'plans')).toBe('');
    const { items } = await repo.json('plan', 'status');
    expect(items).toMatchObject([
      { number: 1, kind: 'decision', task: 'schema', text: 'Ids are UUIDs' },
      { number: 2, kind: 'review', task: 'secrets', file: 'plans/shop/plan.yaml' },
    ]);
    expect(repo.git('apply', '--numstat', items[1].patch)).toBe('1\t0\tplans/shop/plan.yaml');
  });

  test('status puts what waits first, then the timelines', async () => {
    const { stdout } = await repo.tenuto('plan', 'status');
    const order = [
      'Waiting for you',
      'hopeless is blocked',
      'It has no wings',
      'Ids are UUIDs',
      'Ground',
      'Finish',
      'Pull request draft',
    ];
    const places = order.map((text) => stdout.indexOf(text));
    expect(places).toEqual([...places].filter((place) => place >= 0).sort((left, right) => left - right));
    expect((await repo.task('sloppy')).timeline.map(({ kind }) => kind).join(' ')).toBe(
      'started committed verified evaluated gaps committed verified evaluated merged',
    );
    expect(await repo.task('party')).toMatchObject({ state: 'waiting', waitsFor: ['hopeless'] });
  });

  test('done closes items in one line, and can undo', async () => {
    const draft = async () => readFileSync((await repo.client().plans.status()).pullRequest!, 'utf8');
    expect(await draft()).toMatch(/^# Build the shop\n.*- \[ \] hopeless.*Ids are UUIDs/s);
    expect(await repo.json('plan', 'done', '1', 'done,', '2', 'ticket', 'SHOP-7')).toMatchObject([
      { closed: { as: 'done' } },
      { closed: { as: 'ticket', note: 'SHOP-7' } },
    ]);
    expect(await draft()).not.toContain('Ids are UUIDs');
    expect(await repo.json('plan', 'done', '--undo')).toHaveLength(2);
    expect(await draft()).toContain('Ids are UUIDs');
  });

  test('evidence lapses when its branch changes', async () => {
    const { worktree, evidence } = await repo.task('hopeless');
    expect(evidence).toMatchObject({ passed: false, lapsed: false });
    repo.git('-C', worktree!, 'commit', '--allow-empty', '--message=Add wings');
    expect((await repo.task('hopeless')).evidence!.lapsed).toBe(true);
  });

  test('clean removes nothing that is unmerged or uncommitted', async () => {
    const { worktree } = await repo.task('docs');
    writeFileSync(`${worktree}/thoughts.txt`, 'unsaved');
    const { kept } = await repo.json('plan', 'clean');
    expect(kept.map(({ branch }: { branch: string }) => branch)).toEqual([
      'task/shop/docs',
      'task/shop/hopeless',
      'plan/shop',
    ]);
    expect(repo.branches()).toEqual(['plan/shop', 'task/shop/docs', 'task/shop/hopeless', 'trunk']);
    expect(readFileSync(`${worktree}/thoughts.txt`, 'utf8')).toBe('unsaved');
  });

  test('a second run does only what is left, and starts from the work that is there', async () => {
    hire(world);
    const { code, stdout } = await repo.tenuto('plan', 'run', '--yes', '--mode', 'deviation');
    expect(stdout).toContain('12 of 12 tasks are merged.');
    expect(code).toBe(0);
    expect(repo.merges('shop').slice(9)).toEqual(['hopeless', 'landing', 'party']);
    expect(asked(world, 'work')).toHaveLength(2);
    expect(repo.git('log', '--format=%s', 'plan/shop')).toContain('Add wings');
  });
});
