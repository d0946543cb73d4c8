import { readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeUnusedSnapshots } from '../../features/snapshots/clean-up';
import { MAX_FILE_BYTES, MAX_NEW_BYTES } from '../../features/snapshots/store/capture';
import { ALIVE_MS } from '../../features/snapshots/store/idle';
import type { Run } from '../../index';
import { Home } from '../../storage/home';
import { Folder, until, useWorld } from '../support/world';
import { agent, lines, obey, repository, sh, stateOf } from './support';

const world = useWorld();
beforeEach(() => obey(world));

const paths = async (folder: Folder, id: string, step?: string) =>
  (await folder.client().diff(id, { step })).files.map(({ path }) => path);
const spoolOf = ({ steps }: Run) => join(world.tenutoHome, 'spools', steps[0].spool.split('/')[0]);

test('each step has its own diff and undo, and a checkpoint shows only what the run changed', async () => {
  const folder = repository(world, { a: lines(), dirty: 'clean\n' }).write({
    dirty: 'uncommitted\n',
    'go.flow': `${agent('echo one >> a', 'one')} -> Bash:"printf '\\033[2J' > shell":shell -> @review ->
      ${agent('echo two >> a; rm dirty', 'two')}`,
  });
  const { stderr, code } = await folder.tenuto('run', 'go.flow', '--id', 'steps', '--headless');
  expect(code).toBe(4);
  expect(stderr).toMatch(/\+one\n[^]*\+\\u\{1b\}\[2J[^]*2 files changed, \+2 -0/);
  expect(stderr).not.toContain('uncommitted');

  folder.write({ a: `${lines([1, 'mine'])}one\n`, note: 'mine' });
  const handle = await folder.client().find('steps');
  await handle.answer({ decision: 'approve' });
  await handle.result();
  expect(await paths(folder, 'steps', 'shell')).toEqual(['shell']);
  expect(await paths(folder, 'steps', 'two')).toEqual(['a', 'dirty']);
  const whole = await folder.json('diff', 'steps');
  expect(whole.files).toHaveLength(3);
  expect(whole.patch).toContain('+one\n+two\n');
  expect(whole.patch).not.toContain('mine');

  expect((await folder.tenuto('undo', 'steps', 'one')).stderr).toMatch(/nothing was changed.*\n {2}a\n/);
  expect((await folder.tenuto('undo', 'steps', 'two')).stderr).toContain('tenuto undo steps undo-1');
  await folder.client().undo('steps');
  expect(['a', 'dirty', 'note', 'shell'].map((name) => folder.read(name))).toEqual([
    lines([1, 'mine']),
    'uncommitted\n',
    'mine',
    '',
  ]);
});

test('steps and runs that overlap are told apart only where that is certain', async () => {
  const folder = world.folder();
  const meet = (own: string, other: string) => `touch ${own}; until [ -e ${other} ]; do sleep 0.05; done`;
  const { id } = await folder.run(`[ ${agent('write a 1', 'a')} || ${agent('write b 2', 'b')} ] ->
    [ ${agent(meet('c', 'd'), 'c')} || ${agent(meet('d', 'c'), 'd')} ]`);
  await folder.client().undo(id, { step: 'a' });
  expect(['a', 'b'].map((name) => folder.has(name))).toEqual([false, true]);
  const outcomes = await Promise.all(['c', 'd'].map((step) => folder.client().diff(id, { step })));
  const step = outcomes[0].unclear.length > 0 ? 'c' : 'd';
  await expect(folder.client().undo(id, { step })).rejects.toThrow(/was at work too.*cannot be told apart/);
  await folder.client().undo(id);
  expect(stateOf(folder.path)).toEqual({});

  const first = await folder.start(`Bash:"${meet('e', 'f')}"`);
  await until(() => folder.has('e'));
  await expect(folder.client().undo(first.id)).rejects.toThrow('still running');
  await expect(folder.client().undo(id, { step: 'undo' })).rejects.toThrow(`${first.id} is at work`);
  const second = await folder.run('Bash:"touch f"');
  await first.result();
  await expect(folder.client().undo(second.id)).rejects.toThrow(`the run ${first.id} was at work too`);
});

test('a step that outlives its worker, a rollover and a cancel is undone whole', async () => {
  const folder = world.project({ a: 'a\n' });
  const before = stateOf(folder.path);
  const wait = 'rm a; touch began; until [ -e go ]; do sleep 0.05; done; touch late; sleep 600';
  const handle = await folder.start(
    `Bash:"seq 12":n -> each({n}, as=i, limit=1) => [ Bash:"touch {i}" ] -> ${agent(wait, 'last')}`,
    { maxHistoryEvents: 40 },
  );
  await until(() => folder.has('began'));
  process.kill(Number((await folder.client().services.up()).workerPid), 'SIGKILL');
  folder.write({ go: '' });
  await until(() => folder.has('late'));
  await handle.cancel();
  expect(await paths(folder, handle.id, 'last')).toEqual(['a', 'began', 'go', 'late']);
  await folder.client().undo(handle.id);
  expect(stateOf(folder.path)).toEqual(before);
});

test('resume --from starts its agents from what they first saw', async () => {
  const folder = world.folder();
  const flow = `${agent('echo one >> a', 'one')} -> ${agent('echo two >> a', 'two')} -> Bash:"echo ran >> log; echo tidy >> a"`;
  const { id } = await folder.run(flow);
  const resumed = async (options: object) => {
    await (await folder.client().resume(id, { from: 'two', ...options })).result();
    return folder.read('a');
  };
  expect(await resumed({})).toBe('one\ntwo\ntidy\n');
  expect(await resumed({ flow: { text: `@wait:"1ms" -> ${flow.replace('echo two', 'echo 2')}` } })).toBe(
    'one\n2\ntidy\n',
  );
  expect(await resumed({ keepFiles: true })).toBe('one\n2\ntidy\n2\ntidy\n');
  expect(await resumed({})).toBe('one\n2\ntidy\n');
  expect(folder.read('log')).toBe('ran\n'.repeat(5));
  expect((await folder.client().diff(id)).unclear).toEqual([]);

  folder.write({ a: 'rewritten\n' });
  await expect(resumed({})).rejects.toThrow(/\n {2}a\n.*--keep-files/);
});

test('a fork has the earlier steps and files, in a worktree of its own', async () => {
  const folder = repository(world, { 'sub/a': 'a\n', gone: '' }).write({ 'sub/dirty': 'mine\n' });
  const inside = folder
    .within('sub')
    .withEnv({ GIT_AUTHOR_NAME: 'A', GIT_COMMITTER_NAME: 'A', EMAIL: 'a@localhost' });
  const text = `---\nparams:\n  WORD: A word\n---\nBash:"rm ../gone" -> ${agent('echo one >> a', 'one')} ->
    ${agent('echo {{WORD}} >> a', 'two')} -> Bash:"git commit -qam {{WORD}}"`;
  const { id, error } = await inside.run(text, { params: { WORD: 'first' } });
  expect(error).toBeNull();
  const before = stateOf(folder.path);
  world.model.requests.length = 0;

  const fork = await inside.client().fork(id, { from: 'two', params: { WORD: 'second' } });
  const run = await fork.run.result();
  const there = { path: fork.folder, env: folder.env };
  expect(run).toMatchObject({ status: 'completed', project: folder.path });
  expect(world.model.requests).toHaveLength(2);
  expect(sh(there, 'cat sub/a sub/dirty; ls; git log --format=%s')).toBe(
    'a\none\nsecond\nmine\nsub\nsecond\nfirst\n',
  );
  expect(stateOf(folder.path)).toEqual(before);

  const second = await inside.client().fork(run.id, { from: 'one', params: { WORD: 'other' } });
  await second.run.result();
  expect(sh({ ...there, path: second.folder }, 'cat sub/a')).toBe('a\none\nother\n');

  expect(
    await (await inside.client().resume(run.id, { from: 'two', params: { WORD: 'third' } })).result(),
  ).toMatchObject({ status: 'completed', project: folder.path });
  expect(sh(there, 'cat sub/a')).toBe('a\none\nthird\n');
  expect(await paths(folder, run.id)).toEqual(['sub/a']);
  expect((await folder.client().undo(id)).commits).toMatchObject([{ subject: 'first' }]);
  expect(sh(folder, 'git rev-list --count HEAD; cat sub/a')).toBe('2\na\n');

  // The fork has this step from the first run.
  await (await inside.client().resume(run.id, { from: 'one', params: { WORD: 'fourth' } })).result();
  expect(sh(there, 'cat sub/a')).toBe('a\none\nfourth\n');
});

test('a step in a worktree is shown there, and undone where it was merged to', async () => {
  const folder = repository(world, { a: 'a\n' });
  const handle = await folder.start(
    `Bash:"touch main" -> worktree => [ ${agent('write b 1', 'b')} -> @review -> Bash:"touch c" ]`,
  );
  const question = (await handle.nextQuestion())!;
  expect((await folder.client().diff(handle.id, { question: question.id })).files).toMatchObject([
    { path: 'b' },
  ]);
  await handle.answer({ decision: 'approve' });
  await handle.result();
  expect(await paths(folder, handle.id)).toEqual(['b', 'c', 'main']);
  await expect(folder.client().fork(handle.id, { from: 'b' })).rejects.toThrow('Fork from that block');
  await folder.client().undo(handle.id, { step: 'b' });
  expect(['b', 'c'].map((name) => folder.has(name))).toEqual([false, true]);
});

test('a worktree that only takes a merge is not the run’s folder, and a branch that lost is not its result', async () => {
  const folder = repository(world, { a: 'a\n' });
  const nested = await folder.start('worktree => [ worktree => [ Bash:"touch b":b ] -> @review ]');
  const { id: question } = (await nested.nextQuestion())!;
  expect((await folder.client().diff(nested.id, { question })).files).toMatchObject([{ path: 'b' }]);
  await nested.answer({ decision: 'approve' });
  await nested.result();
  expect(await folder.client().undo(nested.id)).toMatchObject({ folder: folder.path, notes: [] });
  expect(folder.has('b')).toBe(false);

  const { id } = await folder.run('best() => [ Bash:"touch lost; false":made || Bash:"true":made ]');
  expect([await paths(folder, id), await paths(folder, id, 'made')]).toEqual([[], []]);
  expect((await folder.client().undo(id)).files).toEqual([]);
});

test('what is edited while a step waits for a person, or after its command died, is not taken back', async () => {
  const settings = JSON.stringify({ permissions: { ask: ['Bash(touch asked)'] } });
  const folder = world.project({ '.claude/settings.json': settings });
  const handle = await folder.start(
    `${agent('touch asked', 'one')} -> Bash:"touch began; echo $PPID $$ > ../pids; exec sleep 600"`,
  );
  await handle.nextQuestion();
  folder.write({ 'mine-1': '' });
  await handle.answer({ decision: 'approve' });
  const pids = await until(() => folder.read('../pids').match(/\d+/g)?.map(Number));
  const worker = (await folder.client().services.up()).workerPid!;
  // As in a reboot: nothing runs for a while, and nothing has said that it ends.
  process.kill(worker, 'SIGSTOP');
  for (const pid of pids) process.kill(pid, 'SIGKILL');
  const diedAt = Date.now();
  await until(() => Date.now() > diedAt + ALIVE_MS);
  folder.write({ 'mine-2': '' });
  process.kill(worker, 'SIGKILL');

  expect((await handle.result()).error?.message).toContain('interrupted');
  expect((await folder.client().diff(handle.id)).unclear).toEqual(['mine-1', 'mine-2']);
  const { notes } = await folder.client().undo(handle.id);
  expect(sh(folder, 'ls')).toBe('mine-1\nmine-2\n');
  expect(notes.join()).toMatch(/may be your edits[^]*mine-1\n {2}mine-2/);
});

test('past the limit, the run says that snapshots are off and goes on', async () => {
  const folder = world.folder({ 'go.flow': agent('write a 1', 'a') });
  for (let index = 0; index * MAX_FILE_BYTES <= MAX_NEW_BYTES; index++)
    truncateSync(join(folder.write({ [index]: '' }).path, `${index}`), MAX_FILE_BYTES);
  const { code, stderr } = await folder.tenuto('run', 'go.flow', '--id', 'large');
  expect([code, folder.read('a')]).toEqual([0, '1\n']);
  expect(stderr).toMatch(/Snapshots of .* are off, because it has more than 1 GB/);
  await expect(folder.client().undo('large')).rejects.toThrow('more than 1 GB');
  await expect(folder.client().diff('large')).rejects.toThrow('more than 1 GB');
  expect((await folder.tenuto('resume', 'large', '--from', 'a')).stderr).toContain(
    'The files stay as they are',
  );
});

test('a snapshot or an undo that was killed halfway is finished by the next', async () => {
  const folder = world.folder({ a: 'a\n', b: 'b\n' });
  const run = await folder.run('Bash:"echo x | tee a b"');
  const { name } = await folder.client().undo(run.id);
  const record = join(spoolOf(run), 'undos', name!);
  writeFileSync(record, readFileSync(record, 'utf8').replace('"isFinished":true', '"isFinished":false'));
  folder.write({ b: 'x\n', '.tenuto-undo.tmp': 'b' });
  const stores = join(world.tenutoHome, 'snapshots', 'folders');
  for (const key of readdirSync(stores)) {
    rmSync(join(stores, key, 'indexed'), { force: true });
    for (const file of ['index', 'index.lock']) writeFileSync(join(stores, key, file), 'torn');
    writeFileSync(join(stores, key, 'log'), '\n{"type":"ma', { flag: 'a' });
  }
  expect(await folder.client().undo(run.id)).toMatchObject({ name, files: { length: 2 } });
  expect(sh(folder, 'ls -A; cat a b')).toBe('a\nb\na\nb\n');
});

test('the clean-up removes what only a forgotten run had', async () => {
  const folder = world.folder({ a: 'only before the first\n' });
  const first = await folder.run('Bash:"echo between > a"');
  const second = await folder.run('Bash:"echo after > a"');
  await folder.client().undo(second.id);
  rmSync(spoolOf(first), { recursive: true });
  const inStore = (script: string) => sh(folder, `cd ${world.tenutoHome}/snapshots; ${script}`);
  inStore('find objects -type f -exec touch -t 202001010000 {} +');
  await removeUnusedSnapshots(new Home(world.tenutoHome));
  expect(
    inStore('GIT_OBJECT_DIRECTORY=objects git --git-dir=bare cat-file --batch-all-objects --batch'),
  ).not.toContain('only before the first');
  await folder.client().undo(second.id, { step: 'undo' });
  expect(folder.read('a')).toBe('after\n');
  expect(await paths(folder, second.id)).toEqual(['a']);
  await expect(folder.client().diff(first.id)).rejects.toThrow('no snapshots');
});

test('a run in the home folder leaves out Tenuto’s own home, and what other programs keep', async () => {
  const home = new Folder(world, world.home, world.env).write({
    'notes/a': 'a\n',
    '.ssh/id': 'key',
    '.cache/x': 'x',
  });
  const { id } = await home.run('Bash:"rm notes/a; echo y > .cache/x; echo new > .ssh/id"');
  expect(await paths(home, id)).toEqual(['notes/a']);
  await home.client().undo(id);
  expect(home.read('notes/a')).toBe('a\n');
});

test('a folder that was deleted whole comes back, and a secret is not shown', async () => {
  const parent = world.folder({ 'work/deep/a': 'a\n' });
  const before = stateOf(parent.path);
  const text =
    '---\nparams:\n  KEY: { secret: true }\n---\nBash:"echo {{KEY}} > key":key -> Bash:"cd ..; rm -r work"';
  const { id } = await parent.within('work').run(text, { params: { KEY: 'open-sesame' } });
  const patchOf = async (patch: 'exact' | 'readable') =>
    `${(await parent.client().diff(id, { step: 'key', patch })).patch}`;
  expect(await patchOf('exact')).toContain('+open-sesame');
  expect(await patchOf('readable')).toMatch(/^\+(?!\+|open-sesame)/m);
  await parent.client().undo(id);
  expect(stateOf(parent.path)).toEqual(before);
});
