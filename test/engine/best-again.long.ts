import { asked, hire, lines, type Repo, repository, task } from '../plans/support';
import { useWorld } from '../support/world';

const world = useWorld();

const adds = (text: string) => `Bash:"echo ${text} >> result.txt":${text}`;
const picks = (winner: string) => (world.model.script = () => ({ json: { reason: 'It is tidy.', winner } }));
const resumed = async (repo: Repo, id: string, options = {}) =>
  (await repo.client().resume(id, options)).result();
const forked = async (repo: Repo, id: string, from: string) => {
  const { run, folder } = await repo.client().fork(id, { from });
  return { ...(await run.result()), read: (name: string) => repo.git('-C', folder, 'show', `HEAD:${name}`) };
};
const tips = (repo: Repo, ...branches: string[]) => repo.git('rev-parse', ...branches);

test('a fork merges into its own branch, whatever `from` and `branch` say', async () => {
  const repo = repository(world);
  repo.git('branch', 'release');
  const { id, error } = await repo.run(`Bash:"true":first -> worktree(from="trunk") => [ ${adds('one')} ] ->
    Bash:"true":second -> worktree(from="release") => [ ${adds('two')} ] ->
    Bash:"true":third -> worktree(branch="docs", merge=false) => [ ${adds('three')} ]`);
  expect(error).toBeNull();
  const stateOf = () => [tips(repo, 'trunk', 'release', 'docs'), repo.read('result.txt')];
  const before = stateOf();

  const first = await forked(repo, id, 'first');
  expect(stateOf()).toEqual(before);
  expect(first.read('result.txt')).toBe('one');
  expect(first.error!.message).toContain('a fork cannot merge into release');
  const late = await forked(repo, id, 'third');
  expect(late.error!.message).toContain('a fork cannot work on docs');
  // Its journal holds the first run's worktrees, and it can be asked to go back into one.
  expect((await resumed(repo, late.id, { from: 'one' })).error!.message).toContain('a fork cannot work on');
  expect(stateOf()).toEqual(before);
});

test('a fork does not go on with the branches of a block that merged nothing', async () => {
  const repo = repository(world);
  picks('1');
  const text = `Bash:"true":first -> best() => [ Bash:"false" || Bash:"false" ] ->
    [ (if failed)~> Bash:"true":second ] -> best(by=human) => [ ${adds('one')} || ${adds('two')} ]`;
  const handle = await repo.start(text);
  await handle.nextQuestion();
  await handle.answer({ decision: 'reject' });
  const { steps } = await handle.result();
  const branchOf = (capture: string) => `${Number(steps.find((step) => step.capture === capture)!.node) - 1}`;
  for (const from of ['best', 'two', branchOf('two')])
    await expect(repo.client().fork(handle.id, { from })).rejects.toThrow('before the `best` block');

  const { run, folder } = await repo.client().fork(handle.id, { from: 'second' });
  await run.nextQuestion();
  await run.answer({ text: '2' });
  expect((await run.result()).error).toBeNull();
  expect([repo.git('-C', folder, 'show', 'HEAD:result.txt'), repo.has('result.txt')]).toEqual(['two', false]);
});

test('a block that has merged does not merge again', async () => {
  const repo = repository(world);
  picks('1');
  const { id, steps } = await repo.run(
    `---\nparams:\n  WORD: A word\n---\nbest() => [ Bash:"echo {{WORD}} >> result.txt":one || ${adds('two')} ]`,
    { params: { WORD: 'one' } },
  );
  const before = tips(repo, 'trunk');
  const itsWorktree = `${Number(steps.find(({ capture }) => capture === 'one')!.node) - 1}`;
  for (const from of ['one', itsWorktree])
    await expect(resumed(repo, id, { from })).rejects.toThrow('has merged');

  repo.git('reset', '--hard', 'HEAD^');
  expect((await resumed(repo, id, { from: 'best' })).error!.message).toMatch(/git merge \w{40}/);
  repo.git('reset', '--hard', before);

  for (const options of [{ params: { WORD: 'other' } }, { from: itsWorktree }])
    expect((await resumed(repo, id, options)).error!.message).toContain('has merged');
  expect([tips(repo, 'trunk'), repo.read('result.txt')]).toEqual([before, 'one\n']);
});

test('the diffs leave out what agents may not read, and a secret of several lines', async () => {
  const closed = ['.envrc', 'web/.ENV.local', 'keys/a b.txt', 'keys/é"\t.txt', 'ask.pem', 'moved-key'];
  const repo = repository(world, {
    '.claude/settings.json': JSON.stringify({
      permissions: { deny: ['Read(./keys/**)'], ask: ['Read(*.pem)'] },
    }),
    'keys/old': 'hunter2\n'.repeat(20),
    'write.sh': `mkdir web; mv keys/old moved-key; for name in '${closed.join("' '")}'; do echo hunter2 >> "$name"; done
      echo sample > .env.example; echo plain > z.txt`,
  });
  repo.git('config', 'diff.noprefix', 'true');
  picks('2');
  const flow = `---\nparams:\n  KEY: { secret: true }\n---
    best() => [ Bash:"bash write.sh; echo {{KEY}} > key" || ${adds('two')} ]`;
  expect((await repo.run(flow, { params: { KEY: 'hunter2 one\nhunter2 two' } })).error).toBeNull();
  const { prompt } = world.model.requests[0]!;
  expect(prompt).not.toContain('hunter2');
  expect(prompt).toMatch(/\.envrc.*\+sample.*\+plain/s);
  expect(lines(repo.read('result.txt'))).toEqual(['two']);
});

test("so do those of a plan's reviewers, and a plan's run cannot be forked", async () => {
  const repo = repository(world, {
    '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(*.pem)'] } }),
    'old.pem': 'hunter2\n',
    shop: { phases: [{ name: 'All', tasks: [task('cart')] }] },
  });
  hire(world, { work: () => 'git rm --cached --quiet old.pem; echo old.pem > .gitignore' });
  const { handle } = await repo.client().plans.run('shop', { endorsed: true });
  expect((await handle.result()).error).toBeNull();
  const prompts = ['evaluate', 'review'].map((job) => asked(world, job)[0]!.prompt);
  expect(prompts).toEqual(Array(2).fill(expect.stringContaining('Agents may not read this file')));
  expect(prompts.join()).not.toContain('hunter2');
  await expect(repo.client().fork(handle.id, { from: 'report' })).rejects.toThrow('cannot be forked');
});
