import { chmodSync, existsSync, readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { until, useWorld } from '../support/world';
import {
  bash,
  edit,
  failed,
  glob,
  grep,
  lastResults,
  offeredTools,
  ok,
  read,
  resultsOf,
  scratchIn,
  script,
  write,
} from './calls';

const world = useWorld();

const numbered = (count: number) =>
  Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

test('read shows ranges, pages and long lines, and says how to read on', async () => {
  const folder = world.folder({
    'long.txt': numbered(2500),
    'windows.txt': '\ufeffone\r\ntwo\r\n',
    'wide.txt': `${'a'.repeat(2000)}rest\nnext\n`,
    'empty.txt': '',
    'program.bin': Buffer.from([1, 0, 2]),
  });
  const results = await resultsOf(world, folder, [
    read('long.txt', { view_range: [2, 3] }),
    read('long.txt'),
    read('long.txt', { view_range: [2500, -1] }),
    read('windows.txt'),
    read('wide.txt'),
    read('wide.txt', { view_range: [1, 1], start_column: 2001 }),
    read('empty.txt'),
    read('long.txt', { view_range: [3000, 3001] }),
    read('program.bin'),
    read('.'),
    bash('mkfifo pipe'),
    read('pipe'),
  ]);
  expect(results).toEqual([
    ok('2\tline 2\n3\tline 3\n'),
    ok(
      expect.stringMatching(
        /line 2000\n\[The file has 2500 lines. Read on with view_range \[2001, 2500\]\]$/,
      ),
    ),
    ok('2500\tline 2500\n'),
    ok('1\tone\n2\ttwo\n'),
    ok(expect.stringContaining('a [cut: read on with view_range [1, 1], start_column 2001]\n2\tnext')),
    ok('1\trest\n'),
    ok('(The file is empty.)'),
    failed('the lines are 1 to 2500'),
    failed('is not text'),
    failed('is a folder'),
    ok('(no output)'),
    failed('not a regular file'),
  ]);
});

test('glob and grep pass over what git ignores, unless asked', async () => {
  const folder = world.folder({
    '.gitignore': 'dist\n',
    'src/old.ts': 'before\nconst Needle = 1;\nafter\n',
    'src/deep/new.ts': '--needle\n',
    'notes.md': 'needle\n',
    'dist/out.ts': 'needle\n',
    'node_modules/x/index.ts': 'needle\n',
  });
  utimesSync(join(folder.path, 'src/old.ts'), 1, 1);
  expect(
    await resultsOf(world, folder, [
      glob('**/*.ts'),
      glob('*.{md,ts}'),
      glob('dist/*.ts'),
      glob(join(folder.path, 'src/*.ts')),
      glob('absent/*'),
      grep('needle'),
      grep('--needle'),
      grep('needle', { ignore_case: true, glob: 'old.*', context: 1 }),
      grep('^needle', { files_only: true, include_ignored: true }),
      grep('haystack'),
      grep('(unclosed'),
    ]),
  ).toEqual([
    ok('src/deep/new.ts\nsrc/old.ts'),
    ok('notes.md'),
    ok('dist/out.ts'),
    ok('src/old.ts'),
    ok('No matches.'),
    ok('notes.md:1:needle\nsrc/deep/new.ts:1:--needle'),
    ok('src/deep/new.ts:1:--needle'),
    ok('src/old.ts:1-before\nsrc/old.ts:2:const Needle = 1;\nsrc/old.ts:3-after'),
    ok('dist/out.ts:1\nnode_modules/x/index.ts:1\nnotes.md:1'),
    ok('No matches.'),
    failed('unclosed group'),
  ]);
});

test('edit changes only what it is asked to, and keeps line ends, BOM and mode', async () => {
  const folder = world.folder({
    'run.sh': 'a a\n',
    'windows.txt': '\ufeffone\r\ntwo\r\n',
    'latin.txt': Buffer.from('caf\xe9', 'latin1'),
  });
  chmodSync(join(folder.path, 'run.sh'), 0o755);
  expect(
    await resultsOf(world, folder, [
      edit('run.sh', 'a', 'b'),
      edit('run.sh', 'z', 'b'),
      edit('run.sh', 'a', '$&$1', { replace_all: true }),
      edit('windows.txt', 'one\ntwo', 'one\nand\ntwo'),
      edit('latin.txt', 'caf', 'th'),
      write('new/deep/file.txt'),
    ]),
  ).toEqual([
    failed('occurs 2 times'),
    failed('is not in run.sh'),
    ok('Edited run.sh in 2 places.'),
    ok('Edited windows.txt.'),
    ok('Edited latin.txt.'),
    ok('Wrote new/deep/file.txt.'),
  ]);
  expect(folder.read('run.sh')).toBe('$&$1 $&$1\n');
  expect(statSync(join(folder.path, 'run.sh')).mode & 0o777).toBe(0o755);
  expect(folder.read('windows.txt')).toBe('\ufeffone\r\nand\r\ntwo\r\n');
  expect(readdirSync(folder.path).sort()).toEqual(['latin.txt', 'new', 'run.sh', 'windows.txt']);
});

test('parallel steps that edit one file lose nothing', async () => {
  world.model.script = ({ turn, prompt }) =>
    turn === 1 ? { tools: [edit('list', 'end', `${prompt} end`)] } : 'Done.';
  const folder = world.folder({ list: 'end' });
  await folder.run(`[${[...'abcd'].map((name) => `general-purpose:"${name}"`).join(' || ')}]`);
  expect(folder.read('list').split(' ').sort()).toEqual(['a', 'b', 'c', 'd', 'end']);
});

test('long output keeps its ends, and the rest can be read', async () => {
  world.model.script = ({ turn, toolResults }) => {
    if (turn === 1) return { tools: [bash('cat long.txt'), grep('line')] };
    if (turn > 2) return 'Done.';
    const [first, second] = toolResults.map(({ content }) => /all of it in (\S+)\]/.exec(content)![1]);
    return { tools: [read(first, { view_range: [5000, 5000] }), grep(':line 5000$', { path: second })] };
  };
  await world.folder({ 'long.txt': numbered(10_000) }).run('general-purpose');
  const [cut] = world.model.requests[1].toolResults;
  expect(cut.content).toMatch(/^line 1\n[^]*bytes are left out[^]*line 10000\n$/);
  expect(cut.content.length).toBeLessThan(31_000);
  expect(lastResults(world)).toEqual([
    ok('5000\tline 5000\n'),
    ok(expect.stringContaining('long.txt:5000:line 5000')),
  ]);
});

test('bash takes a command of any size, has no input, and has a deadline', async () => {
  const folder = world.folder();
  expect(
    await resultsOf(world, folder, [
      bash(`cat > big <<'EOF'\n${'$(x) '.repeat(40_000)}\nEOF\nwc -c < big`),
      bash('cat; echo nothing; echo came > /dev/stderr'),
      bash('sleep 600', { timeout_seconds: 0.5 }),
    ]),
  ).toEqual([ok(expect.stringContaining('200001')), ok('nothing\ncame\n'), failed('timed out after 0.5 s')]);
});

test('ask_human opens a question of the run, and the answer is its result', async () => {
  const ask = (input) => ({ name: 'ask_human', input });
  script(world, [ask({ question: 'Which port?', choices: ['80', '8080'] }), ask({ question: ' ' })]);
  const folder = world.folder();
  const handle = await folder.start('Plan');
  const question = await until(async () => (await handle.status()).questions[0]);
  expect(question).toMatchObject({ kind: 'text', prompt: 'Which port?', choices: ['80', '8080'] });
  expect((await folder.tenuto('answer', handle.id, '8080')).code).toBe(0);
  await handle.result();
  expect(lastResults(world)).toEqual([ok('8080'), failed('question')]);
});

describe('the list of tools', () => {
  const ALL = [
    'read',
    'glob',
    'grep',
    'edit',
    'write',
    'bash',
    'ask_human',
    'search',
    'outline',
    'code',
    'web_search',
    'web_fetch',
  ];
  const withTools = (tools: string) =>
    world.folder({ '.claude/agents/helper.md': `---\nname: helper\ntools: ${tools}\n---\nHelp.` });

  test.each([
    ['"*"', ALL],
    ['Read, MultiEdit, WebSearch, AskUserQuestion, Task', ['read', 'edit', 'ask_human', 'web_search']],
    ['Grep, Edit(docs/**), WebFetch(domain:docs.test), Bash()', ['grep']],
    ['[]', []],
  ])('%s', async (tools, offered) => {
    await withTools(tools).run('helper');
    expect(offeredTools(world)).toEqual(offered);
  });

  test('a judge has none', async () => {
    world.model.script = () => ({ error: { status: 400 } });
    await world.folder().run('Bash:"echo hi" (if the greeting is polite)~> Bash:"true"');
    expect(offeredTools(world)).toEqual([]);
  });

  test('a limit on commands holds, and a tool that is not listed does not run', async () => {
    const folder = withTools('Bash(echo hi:*), Bash(pwd)');
    const others = [
      'echo high',
      'echo hi; touch x',
      'echo hi $(touch x)',
      'echo hi > x',
      'echo hi\ntouch x',
      'pwd -P',
    ];
    const calls = [bash('echo hi there'), bash('pwd'), ...others.map((one) => bash(one)), write('x')];
    expect(await resultsOf(world, folder, calls, 'helper')).toEqual([
      ok('hi there\n'),
      ok(`${folder.path}\n`),
      ...others.map(() => failed('only these commands')),
      failed('no tool named write'),
    ]);
    expect(folder.has('x')).toBe(false);
  });
});

test("a run's agents share a scratch folder, which logs shows, and which goes a week after the run", async () => {
  world.model.script = ({ turn, prompt, system }) => {
    if (turn > 1) return 'Done.';
    const call = prompt.endsWith('one')
      ? write(`${scratchIn(system)}/count.sh`, 'echo counted\n')
      : bash('touch "$TMPDIR/left"; sh "$TENUTO_SCRATCH/count.sh"');
    return { tools: [call] };
  };
  const folder = world.folder();
  const run = await folder.run('Explore:"one" -> general-purpose:"two"');
  const scratch = scratchIn(world.model.requests[0].system);
  expect(lastResults(world)).toEqual([ok('counted\n')]);
  expect((await folder.tenuto('logs', run.id)).stdout).toContain(`▸ ${scratch}/count.sh\necho counted\n`);
  expect(existsSync(join(scratch, '.tmp'))).toBe(false);

  await folder.run('Bash:"true"');
  expect(existsSync(scratch)).toBe(true);
  utimesSync(`${scratch}.closed`, 1, 1);
  await folder.run('Bash:"true"');
  expect(existsSync(scratch)).toBe(false);
});
