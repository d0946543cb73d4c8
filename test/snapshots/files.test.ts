import fs, { truncateSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { MAX_FILE_BYTES } from '../../features/snapshots/store/capture';
import { hook } from '../limits/support';
import { type Folder, useWorld } from '../support/world';
import { agent, lines, obey, repository, sh, stateOf } from './support';

const world = useWorld();

/** Runs a script as a run's one step. */
async function runScript(folder: Folder, script: string) {
  const file = join(world.folder({ script }).path, 'script');
  const run = await folder.run(`Bash:"bash -e ${file}"`);
  expect(run.error).toBeNull();
  return run.id;
}

const changed = async (folder: Folder, id: string) =>
  (await folder.client().diff(id)).files.map(({ status, path }) => `${status} ${path}`);

const stored = (folder: Folder) =>
  sh(
    folder,
    `cd ${world.tenutoHome}/snapshots; GIT_OBJECT_DIRECTORY=objects git --git-dir=bare cat-file --batch-all-objects --batch`,
  );

test('every byte, name and mode comes back, no program of git’s runs, and .git is untouched', async () => {
  const folder = repository(world, {
    '.gitattributes': '* text=auto eol=lf ident\n*.dat filter=spy diff=spy\n',
    '.gitignore': '*.log\ndist/\n',
    'crlf.txt': '$Id: x $\r\ntwo\r\n',
    'big.dat': Buffer.from([0, 255, 13, 10, 1]),
    'becomes-folder': 'file\n',
    'becomes-file/inner': 'inner\n',
    'dist/tracked.js': 'tracked\n',
  });
  sh(
    folder,
    String.raw`git add -f dist; git commit -qm dist
    for key in filter.spy.clean filter.spy.smudge diff.spy.textconv diff.external core.fsmonitor; do
      git config $key "touch $PWD/../spied-on; cat"; done
    printf 'caf\xe9\n' > $'latin-\xe9'; echo odd > $'new\nline "*" \\'; echo dash > ./-rf
    mkdir -m 700 private; echo key > private/key; chmod 600 private/key; echo run > run.sh; chmod 755 run.sh
    echo same > only-mode; ln -s crlf.txt link; ln -s nowhere dangling; mkfifo pipe; : > empty; mkdir was-empty`,
  );
  const before = stateOf(folder.path);
  const git = stateOf(join(folder.path, '.git'));
  const copy = world.folder();
  sh(folder, `cp -a . ${copy.path}; rm -rf ${copy.path}/.git`);

  const id = await runScript(
    folder,
    String.raw`printf 'three\r\n' >> crlf.txt; printf '\0\1' >> big.dat; printf '\xff' >> $'latin-\xe9'
    rm -r becomes-folder becomes-file private link empty ./-rf new?line* dist/tracked.js
    mkdir -p becomes-folder/deep; echo a > becomes-folder/deep/a; echo b > becomes-file; echo c > link
    ln -sfn /etc dangling; chmod 644 run.sh; echo d > was-empty/d`,
  );
  const after = stateOf(folder.path);
  sh(copy, 'git apply', (await folder.client().diff(id)).patch);
  expect({ ...stateOf(copy.path), dist: after.dist }).toEqual(after);

  const undo = await folder.client().undo(id);
  expect(stateOf(folder.path)).toEqual(before);
  expect((await folder.client().undo(id)).name).toBeNull();
  await folder.client().undo(id, { step: undo.name! });
  expect(stateOf(folder.path)).toEqual(after);
  await folder.client().undo(id);
  expect(stateOf(folder.path)).toEqual(before);
  expect(stateOf(join(folder.path, '.git'))).toEqual(git);
  expect(folder.has('../spied-on')).toBe(false);
});

test('ignored, hidden and huge files stay out, also when the run edits .gitignore', async () => {
  const folder = repository(world, { '.gitignore': 'data/\n*.log\n', 'src/a': 'a\n' });
  folder.write({
    'data/precious': 'sesame',
    'logs/a.log': '',
    '.env': 'A=sesame',
    'src/.env.local': 'B=sesame',
  });
  folder.write({ '.git/info/exclude': 'mine\n', 'conf/keys': 'C=sesame', huge: '' });
  sh(folder, 'ln -s conf/keys .env.test; mkdir -p ~/.config/git; echo everywhere > ~/.config/git/ignore');
  truncateSync(join(folder.path, 'huge'), MAX_FILE_BYTES + 1);
  const id = await runScript(
    folder,
    `echo src/ > .gitignore; echo wrecked > src/a; touch mine everywhere logs/readme
    for file in .env src/.env.local conf/keys huge; do echo more >> $file; done`,
  );
  expect(await changed(folder, id)).toEqual(['modified .gitignore', 'added logs/readme', 'modified src/a']);
  const { notes } = await folder.client().undo(id);
  expect(notes.join()).toMatch(/no snapshot has them:[^]* \.env\n[^]*huge/);
  expect([folder.read('data/precious'), folder.read('src/a'), folder.has('logs/a.log')]).toEqual([
    'sesame',
    'a\n',
    true,
  ]);
  expect(stored(folder)).toContain('wrecked');
  expect(stored(folder)).not.toContain('sesame');
});

test('a run in a subfolder of a linked worktree covers it all, with submodules and nested repositories', async () => {
  const library = repository(world, { 'lib.log': 'tracked\n' });
  const main = repository(world, { '.gitignore': '*.log\n', 'app/a': 'a\n' });
  const linked = world.folder();
  sh(main, `git worktree add -q ${linked.path}`);
  sh(
    linked,
    `git -c protocol.file.allow=always submodule -q add ${library.path} lib; git init -q nested; echo n > nested/n`,
  );
  const before = stateOf(linked.path);
  const id = await runScript(linked.within('app'), 'echo b > a; rm ../lib/lib.log; echo m > ../nested/n');
  expect(await changed(linked, id)).toEqual(['modified app/a', 'deleted lib/lib.log', 'modified nested/n']);
  await linked.client().undo(id);
  expect(stateOf(linked.path)).toEqual(before);
});

test('later edits are kept, and a conflict or a link in the way changes nothing', async () => {
  const folder = world.folder({ a: lines(), b: lines(), 'sub/c': 'c\n' });
  const outside = world.folder();
  const id = await runScript(
    folder,
    'for f in a b; do sed s/^2$/two/ $f > t; mv t $f; done; rm -r sub; echo n > new',
  );
  folder.write({ a: lines([2, 'two'], [18, 'mine']), b: lines([2, 'mine']), later: 'mine' });
  sh(folder, `ln -s ${outside.path} sub`);
  const before = stateOf(folder.path);
  await expect(folder.client().undo(id)).rejects.toMatchObject({
    name: 'ConflictError',
    files: ['b', 'sub/c'],
  });
  expect(stateOf(folder.path)).toEqual(before);
  expect(stateOf(outside.path)).toEqual({});

  sh(folder.write({ b: lines([2, 'two']) }), 'rm sub');
  await folder.client().undo(id);
  expect(['a', 'b', 'sub/c', 'later'].map((name) => folder.read(name))).toEqual([
    lines([18, 'mine']),
    lines(),
    'c\n',
    'mine',
  ]);
  expect(folder.has('new')).toBe(false);
});

const rescuedIn = (notes: string[]) => /copy of each is in (.*)/.exec(notes.join())![1];

test('ignored data that a step moved stays, and what may be its only copy is set aside', async () => {
  const folder = repository(world, { '.gitignore': 'data/\n*.csv\ndist/\n', a: 'a\n', b: 'b\n' });
  folder.write({ 'data/x': 'x', 'data/deep/y': 'y', 'z.csv': 'z', 'dist/old': '' });
  const moved = await runScript(
    folder,
    'mv data fixtures; echo dist/ > .gitignore; mv z.csv b; mv a renamed; echo new > new',
  );
  const { notes } = await folder.client().undo(moved);
  expect(sh(folder, 'ls; cat fixtures/x fixtures/deep/y b a')).toBe('a\nb\ndist\nfixtures\nxyb\na\n');
  expect(notes.join()).toMatch(/only copy, so they stay:\n {2}fixtures\/deep\/y\n {2}fixtures\/x/);
  expect(sh(folder, `cat ${rescuedIn(notes)}/b`)).toBe('z');

  folder.write({ 'data/deep/w': 'w' });
  const copied = await runScript(folder, 'cp data/deep/w copy; echo 2 >> copy; rm data/deep/w');
  const rescued = rescuedIn((await folder.client().undo(copied)).notes);
  expect([folder.has('copy'), sh(folder, `cat ${rescued}/copy`)]).toEqual([false, 'w2\n']);

  const built = await runScript(folder, 'rm -r dist; echo 1 > c; mv a d; echo more >> d');
  expect((await folder.client().undo(built)).notes).toEqual([]);
  expect(sh(folder, 'ls')).toBe('a\nb\ndata\nfixtures\n');
});

test('what a `Read` rule hides stays out, unless git tracks it', async () => {
  const deny = ['Read(./secrets/**)', 'Read(*.pem)'];
  const folder = world.project({
    '.claude/settings.json': JSON.stringify({ permissions: { deny } }),
    'public.pem': 'tracked\n',
  });
  sh(folder, 'git init -q; git add -A');
  folder.write({ 'secrets/key': 'hush', 'deep/key.pem': 'hush', '.envrc': 'hush', 'deep/.envrc': 'hush' });
  const id = await runScript(folder, 'echo more | tee -a secrets/key deep/key.pem public.pem .envrc');
  expect(await changed(folder, id)).toEqual(['modified public.pem']);
  expect(stored(folder)).not.toContain('hush');
});

test('a readable diff hides a secret of several lines, and one at which it is cut', async () => {
  const folder = world.folder();
  const flow = '---\nparams:\n  KEY: { secret: true }\n---\nBash:"echo {{KEY}} > key"';
  const { id } = await folder.run(flow, { params: { KEY: 'sesame-one\r\n  sesame-two\nsesame-three' } });
  const patchOf = async (maxBytes?: number) =>
    `${(await folder.client().diff(id, { patch: 'readable', maxBytes })).patch}`;
  const whole = await patchOf();
  expect(whole).toContain('+[secret]');
  expect(whole + (await patchOf(whole.indexOf('+[secret]') + '+sesame'.length))).not.toContain('sesame');
});

test('what a hook changes after `write` is taken back with it', async () => {
  const hooks = { PostToolUse: [hook('Write', 'echo formatted > other')] };
  const folder = world.project({ '.claude/settings.json': JSON.stringify({ hooks }), other: 'plain' });
  obey(world);
  const { id } = await folder.run(agent('write a 1', 'a'));
  expect(await changed(folder, id)).toEqual(['added a', 'modified other']);
});

test('steps within one second each have their change, though the size stays', async () => {
  const folder = world.folder({ a: '0\n' });
  const { id } = await folder.run('Bash:"echo 1 | tee a key" -> Bash:"echo 2 > a; chmod 600 key":second');
  const { files } = await folder.client().diff(id, { step: 'second' });
  expect(files.map(({ path }) => path)).toEqual(['a', 'key']);
});

test('an undo counts only for the files that it changed', async () => {
  const folder = world.folder({ a: 'a', b: 'b' });
  const id = await runScript(folder, 'printf x | tee a b');
  const undone = async (files: Record<string, string>) =>
    (await folder.write(files).client().undo(id)).files.map(({ path }) => path);
  expect(await undone({ a: 'a', b: 'b' })).toEqual([]);
  expect(await undone({ a: 'x' })).toEqual(['a']);
  expect(await undone({ b: 'x' })).toEqual(['b']);
});

/** Makes this process find a name in any case, as macOS does. Snapshots give their paths as bytes. */
function ignoreCase() {
  const list = fs.readdirSync;
  const found = (path: string): string => {
    if (fs.existsSync(path) || !fs.existsSync(found(dirname(path)))) return path;
    const folder = found(dirname(path));
    const name = list(folder).find((one) => one.toLowerCase() === basename(path).toLowerCase());
    return join(folder, name ?? basename(path));
  };
  const calls = ['access', 'chmod', 'lstat', 'mkdir', 'readdir', 'rename', 'rmdir', 'unlink', 'writeFile'];
  for (const call of calls.map((name) => `${name}Sync` as 'renameSync')) {
    const real = fs[call];
    const spy = jest.spyOn(fs, call).mockImplementation((path, second, ...rest) => {
      if (!Buffer.isBuffer(path)) return real(path, second, ...rest);
      const to = call === 'renameSync' && join(found(dirname(`${second}`)), basename(`${second}`));
      return real(found(`${path}`), to || second, ...rest);
    });
    world.afterTest(() => spy.mockRestore());
  }
}

test('a rename that changes only the case is undone where case is ignored', async () => {
  const folder = world.folder({ 'readme.md': 'text', 'src/deep/a': 'a', 'src/b': 'b' });
  const before = stateOf(folder.path);
  const id = await runScript(folder, 'mv readme.md README.md; mv src/deep src/Deep; mv src Src');
  const after = stateOf(folder.path);
  ignoreCase();
  await folder.client().undo(id);
  expect(stateOf(folder.path)).toEqual(before);
  await folder.client().undo(id, { step: 'undo' });
  expect(stateOf(folder.path)).toEqual(after);
});
