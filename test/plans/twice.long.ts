import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { openWorktree } from '../../activities/git/worktrees';
import { operate } from '../../activities/operations';
import type { Checkout, Value } from '../../dsl/compiled-flow';
import { OPERATIONS } from '../../features/operations';
import { PlanFolder } from '../../features/plans/folder';
import { post } from '../../features/plans/messages';
import { Tenuto } from '../../index';
import { Git } from '../../storage/git/git';
import { Home } from '../../storage/home';
import { Lock } from '../../storage/lock';
import { CLI, type Folder, gate, until, useWorld } from '../support/world';
import { Bench, cutShort, detach, outsideTemporal, SUBMODULES } from './bench';
import { hire, repository, task } from './support';

// Every operation may be cut short, or finish without Temporal hearing of it, and be called again.

outsideTemporal();
const world = useWorld();

const WRITES =
  /^(add|branch --delete|checkout|clone|commit|fetch|merge |push|read-tree|reset|restore|update-|worktree add)/;
const called = new Set<string>();

/** Cuts it short after its first write to git, then after its second, and so on, until it gets to its end. */
async function cutEverywhere<T>(work: () => Promise<T>) {
  let result!: T;
  for (let count = 1; await cutShort(count, WRITES, async () => (result = await work())); count++);
  return result;
}

test('a block is opened and merged once, wherever either is cut short', async () => {
  const bench = new Bench(
    `${SUBMODULES}; git -C lib rm -q inner; git -C lib commit -qm Flat; echo .env | tee .gitignore .worktreeinclude .env`,
  );
  const opening = {
    context: await bench.context(),
    key: 'one',
    setup: 'echo ran >> ~/shared/runs; touch made',
  };
  const checkout = await cutEverywhere(() => openWorktree(bench.host, opening));
  expect(await openWorktree(bench.host, opening)).toEqual(checkout);
  bench.sh('{ cat .env; tail -1 lib/code.txt; } > lib/mine.txt', checkout.cwd);
  await bench.block('echo other > lib/other.txt');
  await cutEverywhere(() => bench.merge(checkout));
  await bench.merge(checkout);
  expect(bench.sh('cat ~/shared/runs lib/mine.txt lib/other.txt')).toBe('ran\n.env\n9\nother');
  expect(bench.sh('git log --first-parent --format=%s')).toMatch(/^Merge .*\nMerge .*\nBegin$/);
  expect(bench.sh('git status --porcelain; git branch; ls $ROOT/.tenuto/worktrees; git ls-files made')).toBe(
    '* trunk',
  );
}, 240_000);

test('an attempt that Temporal has given up on may still be merging when the next begins', async () => {
  const bench = new Bench();
  const checkout = await openWorktree(bench.host, { context: await bench.context(), key: 'one' });
  bench.sh('echo mine > mine.txt', checkout.cwd);
  await bench.block('echo other > other.txt');

  // The first stands still just before its merge commit, until the second has done its worst or waits for a lock.
  let second: Promise<void> | undefined;
  const { attempt } = Git.prototype;
  const { try: tryLock } = Lock;
  const isWaiting = gate();
  const spies = [
    jest.spyOn(Lock, 'try').mockImplementation((path) => tryLock(path) ?? void isWaiting.open()),
    jest.spyOn(Git.prototype, 'attempt').mockImplementation(async function (this: Git, args, call) {
      if (args.includes('commit-tree') && !second) {
        second = bench.merge(checkout);
        await isWaiting.opened;
      }
      return attempt.call(this, args, call);
    }),
  ];
  await bench
    .merge(checkout)
    .finally(() => second)
    .finally(() => spies.forEach((spy) => spy.mockRestore()));
  expect(bench.sh('git ls-files; git branch')).toBe('README.md\nmine.txt\nother.txt\n* trunk');
});

test('the operations of a plan', async () => {
  const bench = new Bench('git init -q --bare $ROOT/origin; git remote add origin $ROOT/origin');
  const written = {
    setup: 'echo ran >> ~/shared/runs; touch made',
    verify: [
      'echo checked >> ~/shared/checks; touch report; until [ -e $ROOT/go ]; do sleep 0.05; done; ! [ -e a -a -e b ]',
    ],
    max_fixes: 0,
    push: true,
    merge: true,
    decisions: [{ question: 'Which?', options: ['This', 'That'] }],
    tasks: [task('a'), task('b')],
  };
  bench.write('plans/shop/plan.yaml', stringify(written));
  const client = new Tenuto({ cwd: bench.project, env: bench.env });
  const { plan: pinned } = await client.plans.ready();
  const folder = new PlanFolder(join(bench.project, '.git'), 'shop');
  const plan = 'shop';

  /** Returns its output, or its error. `meanwhile` is called during a first attempt, which it then ends. */
  async function twice(
    operation: string,
    given: Record<string, Value> = {},
    checkout?: Checkout,
    meanwhile?: () => Promise<unknown>,
  ) {
    called.add(operation);
    const context = await bench.context(checkout);
    const call = () =>
      operate(bench.host, { context, operation, arguments: given }).then(({ output }) => output);
    const orError = () => call().catch(({ message }: Error) => ({ error: message }));
    const effects = () => [
      folder.read(),
      bench.sh('git for-each-ref; cat ~/shared/runs ~/shared/checks || true'),
    ];
    if (meanwhile) await Promise.all([orError(), meanwhile()]);
    // This one makes an item of whatever error its push meets, and a worker that dies meets none.
    const first = await (operation === 'close-plan'
      ? orError()
      : cutEverywhere(call).catch(({ message }: Error) => ({ error: message })));
    const before = effects();
    rmSync(bench.host.home.spool(context.spool).file('result.json'), { force: true });
    expect([await orError(), effects()]).toEqual([first, before]);
    return first as Record<string, Value>;
  }

  await twice('open-plan', { plan: JSON.stringify(pinned), mode: 'phase' });
  await twice('next-phase', { plan, after: 0 });
  await twice('settle-decision', { plan, question: 'Which?', answer: 'That' });
  const [a, b] = [
    await bench.open({ branch: 'task/shop/a', from: 'plan/shop' }),
    await bench.open({ branch: 'task/shop/b', from: 'plan/shop' }),
  ];
  for (const checkout of [a, b]) {
    expect(await twice('admit-task', { branch: checkout.branch })).toBe(true);
    await twice('start-task', {}, checkout);
  }
  await folder.update((record) => post(record, 'b', 'a', 'I use port 80'));
  expect((await twice('brief', {}, a)).background).toContain('I use port 80');

  const land = async (checkout: Checkout, script: string, meanwhile?: () => Promise<unknown>) => {
    bench.sh(script, checkout.cwd);
    await twice('commit', { report: 'Done' }, checkout);
    expect(await twice('verify', {}, checkout, meanwhile)).toMatchObject({ passed: true });
    await twice('judge', { verdict: { criteria: [{ number: 1, met: true }] } }, checkout);
    const { commit } = await twice('accept-task', {}, checkout);
    await twice('merge-task', { commit: commit! }, checkout);
    return twice('land-task', {}, checkout);
  };
  const inMidCheck = async () => {
    await until(() => existsSync(join(a.cwd, 'report')));
    detach();
    bench.sh('touch $ROOT/go');
  };
  expect(await land(a, 'touch a; echo secret > .env', inMidCheck)).toBe(true);
  expect((await land(b, 'touch b')).error).toContain('No fix is left');
  await twice('block-task', { branch: b.branch });
  expect(await land(b, 'git mv b c')).toBe(true);

  const { commit } = await twice('end-phase', { plan, phase: 1 });
  expect(await twice('approve-phase', { plan, phase: 1, commit: commit! })).toBe(true);
  const round = await twice('next-review', { plan });
  expect(round).toEqual({ due: true, branch: 'task/shop/_review-1' });
  const review = await bench.open({ branch: round.branch as string, from: 'plan/shop' });
  await twice('review-plan', {}, review);
  await twice('record-review', { review: { findings: [], title: 'Shop', description: '' } }, review);
  expect(await twice('close-plan', { plan })).toContain('It was pushed to origin. It was merged into trunk.');
  expect(bench.sh('git ls-files')).toBe('README.md\na\nc');
  expect(folder.read()).toMatchObject({
    answers: [{}],
    approvals: [{}],
    rounds: [{}],
    items: [{ file: '.env' }],
  });
});

test.each([
  ['read-answers', { decisions: [], answers: [] }, { decisions: [], replan: false }],
  ['readable-diff', { diff: 'diff --git a/a b/a\n' }, 'diff --git a/a b/a\n'],
  ['team', { agents: 'all' }, [{ agent: 'anthropic', job: '' }]],
])('%s only computes, so it gives the same each time', async (operation, given, output) => {
  called.add(operation);
  const bench = new Bench();
  Object.assign(bench.env, { ANTHROPIC_API_KEY: 'made-up' });
  for (const context of [await bench.context(), await bench.context()])
    expect(await operate(bench.host, { context, operation, arguments: given })).toEqual({
      passed: true,
      output,
    });
});

test('an operation names the argument that does not fit', async () => {
  const bench = new Bench();
  const call = {
    context: await bench.context(),
    operation: 'judge',
    arguments: { verdict: { criteria: 'all' } },
  };
  await expect(operate(bench.host, call)).rejects.toThrow(/`tenuto:judge`.*at verdict\.criteria/s);
});

describe('the operations of the client', () => {
  /** Its program is killed once it has done all its work, the first time. `meanwhile` runs before the second. */
  async function killedOnce(
    folder: Folder,
    operation: string,
    given: Record<string, Value>,
    meanwhile = 'true',
  ) {
    called.add(operation);
    const bench = new Bench();
    const [killer, first] = [join(bench.root, 'killer.js'), join(bench.root, 'first')];
    writeFileSync(
      killer,
      `const fs = require('fs');
      if (process.argv[2] === '${operation}' && !fs.existsSync('${first}')) process.stdout.write = (output) => {
        fs.writeFileSync('${first}', output);
        require('child_process').execSync(${JSON.stringify(meanwhile)}, { stdio: 'ignore' });
        process.kill(process.pid, 'SIGKILL');
      };`,
    );
    Object.assign(bench.env, folder.env, { NODE_OPTIONS: `--require ${killer}` });
    bench.host.home = new Home(world.tenutoHome);
    const context = { ...(await bench.context()), project: folder.path, cwd: folder.path };
    const { output } = await operate(bench.host, { context, operation, arguments: given });
    expect(output).toEqual(JSON.parse(readFileSync(first, 'utf8')));
    return output as Record<string, Value>;
  }
  const untilThere = (file: string) => `until [ -e ${file} ]; do sleep 0.1; done`;
  const intent = { reason: '', flow: '', params: [], run: '', question: '', step: '', text: '' };

  test('those that read and write files', async () => {
    const repo = repository(world);
    const plan = { name: 'shop', phases: [{ name: 'All', tasks: [task('a')] }] };
    const draft = { name: 'greet', flow: 'Bash:"echo hello"', test: '---\nflow: ./greet.flow\n---' };
    await killedOnce(repo, 'begin-plan', { goal: 'A shop', name: '' });
    await killedOnce(repo, 'check-plan', { plan });
    expect(await killedOnce(repo, 'save-plan', { plan, name: '', decisions: [] })).toMatchObject({
      name: 'shop',
    });
    expect(await killedOnce(repo, 'save-plan', { plan, name: '', decisions: [] })).toMatchObject({
      name: 'shop-2',
    });
    await killedOnce(repo, 'begin-draft', { edit: '' });
    await killedOnce(repo, 'check-draft', { draft, original: '' });
    await killedOnce(repo, 'save-draft', { draft, original: '' });
    expect(repo.read('workflows/greet.flow')).toBe('Bash:"echo hello"\n');
  });

  test('those that start runs', async () => {
    hire(world);
    const project = world.project({
      'workflows/once.flow': 'Bash:"echo ran >> runs"',
      'workflows/yearly.flow': '@schedule("0 8 1 1 *")\nBash:"true"',
    });
    const scene = await killedOnce(project, 'survey', { request: 'Run it' });
    const start = { ...intent, action: 'start', flow: 'once' };
    await killedOnce(project, 'read-intent', { request: 'Run it', intent: start, scene, flow: '' });
    await killedOnce(
      project,
      'start-flow',
      { flow: 'once', params: [], unattended: true },
      untilThere('runs'),
    );
    await killedOnce(project, 'act', { action: start });
    await killedOnce(project, 'schedule-flow', { flow: 'yearly', params: [] });
    const client = project.client();
    await until(async () => (await client.list({ here: true, open: true })).length === 0);
    expect([project.read('runs'), (await client.schedules.list()).length]).toEqual(['ran\nran\n', 1]);

    const repo = repository(world, { shop: { tasks: [task('a')] } });
    const cancel = `node ${CLI} cancel last`;
    const id = await killedOnce(repo, 'start-plan', { plan: 'shop', mode: 'phase' }, cancel);
    expect(await repo.client().attach(String(id))).toBeUndefined();
  });

  test.each(['approve', 'back', 'skip', 'resume'])('acting on a run: %s', async (action) => {
    const folder = world.folder();
    const handle = await folder.start('Bash:"echo ran >> runs":first -> @review -> Bash:"echo done >> done"');
    const question = (await handle.nextQuestion())!.id;
    if (action === 'resume') await handle.cancel();
    const given = { ...intent, action, run: handle.id, question, step: action === 'back' ? 'first' : '' };
    const { follow } = await killedOnce(folder, 'act', { action: given });
    const next = await folder.client().find((follow as string) || handle.id);
    await (action === 'back' || action === 'resume' ? next.nextQuestion() : next.result());
    expect([folder.read('runs'), folder.read('done'), world.model.requests.length]).toEqual([
      action === 'back' ? 'ran\nran\n' : 'ran\n',
      action === 'approve' ? 'done\n' : '',
      action === 'skip' ? 1 : 0,
    ]);
  });
});

test('no operation is left out above', () => {
  // Those for GitHub are called twice in test/events/pull-requests/. A search only reads.
  const names = Object.keys(OPERATIONS).filter((name) => !/^github-|^search$/.test(name));
  expect([...called].sort()).toEqual(names.sort());
});
