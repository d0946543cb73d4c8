import { execFileSync } from 'node:child_process';
import {
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { removeUnusedIndexes } from '../../features/search/clean-up';
import { Project } from './project';

const FILES = { 'a.py': 'def walrus(): pass\n', 'b.py': 'def badger(): pass\n' };

test('a search sees an edit that keeps the size and the time, a rename and a removal', async () => {
  const project = new Project(FILES);
  utimesSync(project.path('a.py'), 1, 1);
  expect(await project.find('walrus')).toEqual(['a.py']);
  project.write({ 'a.py': 'def marmot(): pass\n' });
  utimesSync(project.path('a.py'), 1, 1);
  expect([await project.find('walrus'), await project.find('marmot')]).toEqual([[], ['a.py']]);
  renameSync(project.path('a.py'), project.path('c d\n.py'));
  rmSync(project.path('b.py'));
  expect(await project.find('marmot badger')).toEqual(['c d\n.py']);
});

test('a search sees a branch switch, and a worktree reuses what is unchanged', async () => {
  const project = new Project(FILES);
  project.git('init', '-b', 'main');
  project.commit();
  project.git('switch', '-c', 'other');
  project.write({ 'a.py': 'def marmot(): pass\n' });
  project.commit();
  expect(await project.find('marmot')).toEqual(['a.py']);
  await project.index.build();

  const root = join(project.home, 'worktree');
  project.git('worktree', 'add', root, 'main');
  const worktree = project.open({ root });
  await worktree.update();
  expect(await worktree.status()).toMatchObject({ files: 2, parsed: 1 });
  expect([await project.find('walrus', {}, worktree), await project.find('walrus')]).toEqual([['a.py'], []]);
  expect(await project.find('marmot', {}, worktree)).toEqual([]);

  await worktree.remove();
  project.git('switch', '--detach', 'main');
  expect([await project.find('walrus'), await project.find('marmot')]).toEqual([['a.py'], []]);
});

test('a file gives the same hit however it was saved', async () => {
  const text = '# Café\ndef walrus():\n    pass\n';
  const project = new Project({
    'plain.py': text,
    'windows.py': `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'wide.py': Buffer.from(`\ufeff${text}`, 'utf16le'),
    'latin.py': Buffer.from(text, 'latin1'),
  });
  const hit = expect.objectContaining({ startLine: 1, endLine: 3, symbol: 'walrus', text: text.trimEnd() });
  expect((await project.index.search('walrus')).hits).toEqual([hit, hit, hit, hit]);
});

test('a stray carriage return ends no line, unless the file has no other line ends', async () => {
  const project = new Project({
    'stray.py': '# 10%\r20%\n\ndef walrus(): pass\n',
    'twice.py': 'import os\r\r\n\r\r\ndef walrus(): pass\r\r\n',
    'mac.py': 'import os\r\rdef walrus(): pass\r',
  });
  expect((await project.index.search('walrus')).hits.map(({ endLine }) => endLine)).toEqual([3, 3, 3]);
});

test('handwritten code with a long line of data is not taken for minified', async () => {
  const code = 'import a from "a";\nimport b from "b";\nfunction walrus() {\n  return a(b);\n}\n';
  const project = new Project({
    'logo.js': `${code}const LOGO = "${'QUJD'.repeat(2000)}";\n`,
    'bundle.js': `${code}${'a(b,c);'.repeat(2000)}\n`,
  });
  expect(await project.find('walrus')).toEqual(['logo.js']);
});

test('a parse is whole however much time passes while it waits for the processor', async () => {
  const project = new Project({ 'a.py': 'walrus(1)\n'.repeat(200) });
  const files = await project.index.update();
  let now = 0;
  const clock = jest.spyOn(performance, 'now').mockImplementation(() => (now += 60_000));
  const facts = await project.index.facts(files).finally(() => clock.mockRestore());
  expect(facts.get(files[0]!.hash)?.calls).toHaveLength(200);
});

test('a query with no word says so', async () => {
  expect((await new Project(FILES).index.search('=>')).notice).toMatch(/no word/);
});

test('what is ignored, binary, secret or behind a link never reaches the index', async () => {
  const secret = 'zzyzx';
  const project = new Project({
    ...FILES,
    '.gitignore': 'build/\n',
    '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(./private/**)'] } }),
    ...Object.fromEntries(
      [
        'build/a.js',
        'node_modules/a.js',
        '.env',
        'app/.env.local',
        'deploy/id_rsa',
        'deploy/server.pem',
        '.npmrc',
        'private/a.py',
        '../outside/a.py',
      ].map((name) => [name, `KEY=${secret}`]),
    ),
    'image.py': `\0\x01${secret}`,
    'bundle.js': `${secret};`.repeat(1000),
  });
  symlinkSync('../outside', project.path('folder'));
  symlinkSync('.env', project.path('link.py'));
  execFileSync('mkfifo', [project.path('pipe.py')]);
  await project.index.build();
  expect(await project.find(secret)).toEqual([]);
  const stored = await project.stored();
  expect([stored.includes('walrus'), stored.includes(secret)]).toEqual([true, false]);
});

test.each([
  ['# Schl\xfcssel\nout/\n', 'out/a.py'],
  ['{{name}}/\n', '{{name}}/deep/a.py'],
  ['a[[:digit:]].py\n', 'a1.py'],
])('the rules %j ignore what they do in git', async (rules, path) => {
  const project = new Project({ ...FILES, '.gitignore': Buffer.from(rules, 'latin1'), [path]: 'walrus' });
  project.git('init');
  expect(await project.find('walrus')).toEqual(['a.py']);
});

test('a file that is nested too deeply for the graph is still searched', async () => {
  const project = new Project({ 'a.rs': `use walrus::${'{a::\n'.repeat(9000)}b${'}\n'.repeat(9000)};` });
  expect(await project.find('walrus')).toEqual(['a.rs']);
});

test('a file that becomes ignored is erased from the index', async () => {
  const project = new Project(FILES);
  await project.index.build();
  project.write({ '.gitignore': 'a.py' });
  expect(await project.find('walrus')).toEqual([]);
  expect((await project.stored()).includes('walrus')).toBe(false);
});

test('a worktree that is gone keeps no file from being erased', async () => {
  const project = new Project(FILES);
  project.git('init');
  project.commit();
  const root = join(project.home, 'worktree');
  project.git('worktree', 'add', root);
  await Promise.all([project.index.build(), project.open({ root }).update()]);
  rmSync(root, { recursive: true });
  project.write({ '.ignore': 'a.py' });
  await project.index.update();
  expect((await project.stored()).includes('walrus')).toBe(false);
});

test('a search finds a file that is edited while it runs', async () => {
  const project = new Project(FILES);
  const onProgress = jest.fn().mockImplementationOnce(() => project.write({ 'a.py': `\n${FILES['a.py']}` }));
  expect((await project.index.search('walrus', { onProgress })).hits).toMatchObject([{ startLine: 2 }]);
});

test('a file that is hidden from one search is still there for the next', async () => {
  const project = new Project(FILES);
  const isHidden = (path: string) => path === 'a.py';
  for (const options of [{ isHidden }, {}, { isHidden }])
    expect(await project.find('walrus', options)).toEqual(options.isHidden ? [] : ['a.py']);
});

test.each<[string, (bytes: Buffer) => Buffer]>([
  ['is no database', () => Buffer.from('text'.repeat(999))],
  ['is empty', () => Buffer.alloc(0)],
  ['is cut short', (bytes) => bytes.subarray(0, bytes.length / 2)],
  ['has wrong pages', (bytes) => bytes.fill(0xab, 8192)],
  [
    'has a wrong word in its text index',
    (bytes) => bytes.fill('\0', bytes.indexOf('0def'), bytes.indexOf('0def') + 8),
  ],
  [
    'has wrong bytes in a row',
    (bytes) => bytes.fill(0xff, bytes.indexOf('startLine'), bytes.indexOf('startLine') + 12),
  ],
])('an index that %s is rebuilt', async (_, damage) => {
  const project = new Project({ 'a.py': FILES['a.py'] });
  const path = (await project.index.build()).path!;
  await project.index.close();
  const bytes = (execFileSync(process.execPath, ['-e', CHECKPOINT, path]), readFileSync(path));
  for (const ending of ['', '-wal', '-shm']) rmSync(path + ending, { force: true });
  writeFileSync(path, damage(bytes));
  expect(await project.find('walrus')).toEqual(['a.py']);
});

const CHECKPOINT = "new (require('libsql'))(process.argv[1]).exec('PRAGMA wal_checkpoint(TRUNCATE)')";

test("a check does not take another process's changes for damage", async () => {
  const project = new Project(FILES);
  const other = project.open();
  await project.index.build();
  for (const name of ['a.py', 'b.py']) {
    await project.find('walrus badger');
    project.write({ '.ignore': name });
    await other.update();
    const onProgress = jest.fn();
    await other.build();
    await project.index.build({ onProgress });
    expect(onProgress).not.toHaveBeenCalledWith(expect.objectContaining({ stage: 'parsing' }));
  }
});

test('an index goes on after another process has removed it', async () => {
  const project = new Project(FILES);
  await project.find('walrus');
  expect([await project.open().remove(), await project.open().remove()]).toEqual([true, false]);
  expect(await project.find('walrus')).toEqual(['a.py']);
});

test('a clean-up removes the index of a folder only once the folder is gone', async () => {
  const project = new Project(FILES);
  const path = (await project.index.build()).path!;
  await removeUnusedIndexes(join(project.home, '.tenuto'));
  expect(existsSync(path)).toBe(true);
  rmSync(project.root, { recursive: true });
  await removeUnusedIndexes(join(project.home, '.tenuto'));
  expect(existsSync(path)).toBe(false);
});
