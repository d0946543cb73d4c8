import { fixerFor } from '../../features/plans/client/roles';
import { useWorld } from '../support/world';
import { repository, task } from './support';

const world = useWorld();

const FILE = 'plans/shop/plan.yaml';

const ready = (plan: string | object, files = {}) =>
  repository(world, { [typeof plan === 'string' ? FILE : 'shop']: plan, ...files })
    .client()
    .plans.ready();

describe('reading a plan', () => {
  test('ids and commands stay as they were written, and a key with no value is absent', async () => {
    const { plan } = await ready(
      'tasks:\n  - id: 1.10\n    prompt: Do it\n    verify: true\n    files:\n    model: null\n',
    );
    expect(plan.tasks[0]).toMatchObject({
      id: '1.10',
      verify: ['true'],
      files: [],
      worker: { model: 'sonnet', effort: 'high' },
    });
    expect(plan).toMatchObject({ base: { branch: 'trunk' }, maxFixes: 2, push: false, merge: false });
  });

  test('a byte order mark and CRLF change nothing, in the plan or in a prompt', async () => {
    const text = 'tasks:\n  - id: a\n    prompt: |\n      One\n      Two\n  - id: b\n    prompt_file: b.md\n';
    const saved = (clean: string) => `\uFEFF${clean.replaceAll('\n', '\r\n')}`;
    const [clean, windows] = [
      await ready(text, { 'plans/shop/b.md': '# B\nGo\n' }),
      await ready(saved(text), { 'plans/shop/b.md': saved('# B\nGo\n') }),
    ];
    expect(windows.plan.tasks).toEqual(clean.plan.tasks);
    expect(clean.plan.tasks[1]).toMatchObject({ title: 'B', prompt: '# B\nGo' });
  });

  test('a JSON list is a plan of one phase, named after its file', async () => {
    const list = [
      { id: 1, description: 'prompts/one.md', role: 'architect' },
      { id: 2, description: 'Say it. '.repeat(1000) },
    ];
    const repo = repository(world, {
      'My tasks.json': JSON.stringify(list, null, '\t'),
      'prompts/one.md': 'From a file',
    });
    const { plan } = await repo.client().plans.ready('My tasks.json');
    expect(plan).toMatchObject({
      name: 'My-tasks',
      phases: ['Phase 1'],
      tasks: [{ prompt: 'From a file', worker: { model: 'opus' } }, { role: 'builder' }],
    });
  });

  test("a plan's roles change the settings', and those the defaults, field by field", async () => {
    const settings = {
      '.tenuto/config.yaml': 'roles: {builder: {agent: codex, effort: low}, writer: {model: haiku}}',
    };
    const { plan, problems, phases } = await ready(
      { roles: { builder: { model: 'gpt-5' } }, tasks: [task('a'), task('b', { role: 'writer' })] },
      settings,
    );
    expect(plan.tasks.map(({ worker }) => worker)).toEqual([
      { agent: 'codex', model: 'gpt-5', effort: 'low' },
      { model: 'haiku' },
    ]);
    expect([...problems, ...phases[0]!.problems]).toMatchObject([
      { message: expect.stringContaining('`codex` is not on the PATH') },
    ]);
  });

  test.each([
    ['', 'the plan has no tasks'],
    [
      'tasks:\n  - id: a\n    prompt: x\n    depends-on: b',
      ':4: unknown key `depends-on`; did you mean `depends_on`?',
    ],
    ['tasks:\n  - prompt: x', ':2: `id` is missing'],
    ['tasks:\n  - id: a', ':2: an entry of `tasks` needs one of `prompt`'],
    ['tasks:\n  - {id: ../a, prompt: x}', '`id` must be up to 60 letters'],
    ['tasks:\n  - {id: a, prompt: gone.md}', 'the prompt file of a does not exist: gone.md'],
    ['tasks:\n  - {id: a, prompt: x, role: bilder}', 'did you mean `builder`?'],
    ['verify: a\nverify: b', ':2: `verify` is given twice'],
    ['verify: ! grep TODO .', ':1: put text that starts with `!` in quotes'],
    [
      'tasks:\n  - id: a\n    prompt: x\n    criteria:\n      - Prices: in cents',
      ':5: an entry of `criteria` must be text; put it in quotes',
    ],
    ['cooldown: 5\ntasks: [{id: a, prompt: x}]', ':1: `cooldown` must be a duration'],
    ['version: 2\nnew_key: 1', 'has version 2, and this Tenuto reads version 1'],
    ['base: nowhere\ntasks: [{id: a, prompt: x}]', 'the base branch nowhere does not exist'],
    [`tasks: [${'{id: a, prompt: x},'.repeat(501)}]`, 'has 501 tasks, and the limit is 500'],
  ])('refusal %#', (text, message) => expect(ready(text)).rejects.toThrow(message));
});

test('each phase gets its verdict', async () => {
  const { phases, ready: isReady } = await ready({
    budget: 100,
    phases: [
      {
        tasks: [
          task('a', { files: 'src/a.ts' }),
          task('b', { files: 'src/a.ts', depends_on: 'a', verify: 'CI=1 git status' }),
        ],
      },
      {
        tasks: [
          task('c', { files: 'src/' }),
          task('d', { files: ['src/d.ts', '.env'], model: 'opus' }),
          task('e', { files: 'docs/**' }),
        ],
      },
      { tasks: [task('f', { depends_on: 'g' }), task('g', { depends_on: ['f', 'h', 'ghost'] })] },
      { tasks: [task('h', { verify: 'no-such-program --check' }), task('H')] },
    ],
  });
  expect(isReady).toBe(false);
  expect(
    phases.map(({ verdict, problems }) => [verdict, ...problems.map(({ message }) => message.split(';')[0])]),
  ).toEqual([
    ['ready'],
    [
      'ready with warnings',
      'd runs beside c, and they share src/d.ts',
      'd expects to touch .env, which agents may not. It will become a review',
      'd has a model of its own, and no `reason` for it',
    ],
    [
      'not ready',
      'g depends on h, which is in a later phase',
      'g depends on `ghost`, which is no task',
      'these wait for each other: f → g → f',
    ],
    [
      'not ready',
      'two tasks have the id H',
      '`no-such-program` is not on the PATH, and a command of the plan starts with it',
    ],
  ]);
});

test("a dirty tree is a warning, and the plan's branch being checked out stops a run", async () => {
  const repo = repository(world, { shop: { tasks: [task('a')] } }).write({
    'notes.txt': '',
    'plans/shop/more.md': '',
  });
  expect(await repo.tenuto('plan', 'ready')).toMatchObject({
    code: 0,
    stdout:
      'shop: 1 task\n  warning: the tasks will not see what is not committed: notes.txt\nPhase 1: ready\n',
  });
  repo.git('switch', '--quiet', '--create', 'plan/shop');
  expect(await repo.tenuto('plan', 'run', '--yes')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('plan/shop is checked out'),
  });
  expect((await repo.tenuto('plan', 'ready', 'shpo')).stderr).toContain('did you mean `shop`?');
});

test.each([
  [
    { model: 'sonnet', effort: 'high' },
    { model: 'opus', effort: 'low' },
    { model: 'opus', effort: 'high' },
  ],
  [{ model: 'claude-opus-4-5' }, { model: 'sonnet' }, { model: 'claude-opus-4-5' }],
  [{ agent: 'codex', model: 'gpt-5' }, { model: 'opus' }, { agent: 'codex', model: 'gpt-5' }],
  [{ model: 'haiku' }, undefined, { model: 'haiku' }],
] as const)('a fix is never on a lower model: %j with %j', (worker, fixer, expected) => {
  expect(fixerFor(worker, fixer)).toEqual(expected);
});
