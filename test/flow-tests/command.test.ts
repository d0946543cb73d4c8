import { Command } from '@commander-js/extra-typings';
import { addTest } from '../../cli/flow-tests/command';
import { project, testFile } from './project';

async function tenutoTest(files: Record<string, string>, ...flags: string[]) {
  let stdout = '';
  jest.spyOn(process, 'cwd').mockReturnValue(project(files));
  const pipe = { write: (text: string) => (stdout += text) } as unknown as typeof process.stdout;
  jest.spyOn(process, 'stdout', 'get').mockReturnValue(pipe);
  const program = new Command();
  addTest(program);
  await program.parseAsync(['test', ...flags], { from: 'user' });
  const code = process.exitCode;
  process.exitCode = undefined;
  jest.restoreAllMocks();
  return { code, stdout };
}

const pathOf = async (flow: string, frontMatter = '') =>
  (await tenutoTest({ 'a.flow.test': testFile(frontMatter, flow) })).stdout.split('\n').slice(1, -3);

const RELEASE = {
  'release.flow': [
    '[lint || test] ->',
    '(all success)~> [ @review (if rejected)~> @call:undo ] ->',
    '(any failed)~> report',
  ].join('\n'),
  'undo.flow': 'revert (if failed)~> page',
  'green.flow.test': testFile('flow: ./release.flow\nexpect: {}'),
  'red.flow.test': testFile(
    'flow: ./release.flow\nmocks: {test: {$fail: red}}\nexpect: {path: [lint, test, fix]}',
  ),
};

test('it draws each path, and a difference where a test fails', async () => {
  expect(await tenutoTest(RELEASE, '--coverage')).toEqual({
    code: 1,
    stdout: `✓ green.flow.test
  [lint ‖ test] → @review
✗ red.flow.test
  [lint ‖ test ✗] → report

  path differs (- expected, + actual):
      lint
      test
    - fix
    + report

Arms that no test took (2 of 4):
  release.flow:2:27  (if rejected)
  undo.flow:1:8  (if failed)

1 failed, 1 passed
`,
  });
});

test('--json gives a list, with the untaken arms on request', async () => {
  const green = { file: 'green.flow.test', passed: true, path: ['lint', 'test', '@review'], message: null };
  expect(JSON.parse((await tenutoTest(RELEASE, '--json')).stdout)).toEqual([
    green,
    {
      file: 'red.flow.test',
      passed: false,
      path: ['lint', 'test', 'report'],
      message: 'path differs (- expected, + actual):\n    lint\n    test\n  - fix\n  + report',
    },
  ]);
  expect(JSON.parse((await tenutoTest(RELEASE, '--json', '--coverage')).stdout)[0]).toEqual({
    ...green,
    untaken: [
      { file: 'release.flow', line: 2, column: 27, condition: '(if rejected)' },
      { file: 'undo.flow', line: 1, column: 8, condition: '(if failed)' },
    ],
  });
});

test('an arm counts once however often its action is used, and a kept result is no arm', async () => {
  const flow = '@check := [ a (if failed)~> b ]\n@check -> @check -> c (if passed):ok~>';
  const files = { 'a.flow.test': testFile('mocks: {a: {$calls: [{$fail: red}, ok]}}', flow) };
  expect(await tenutoTest(files, '--coverage')).toEqual({
    code: 0,
    stdout: '✓ a.flow.test\n  a ✗ → b → a → c\n\nEvery arm was taken (1 of 1).\n\n1 passed\n',
  });
});

test.each([
  ['a -> [[b -> [c || d]] || e] -> f', '  a → [b → [c ‖ d] ‖ e] → f'],
  ['each([1, 2, 3], as=n) => [ a (if n == 3)~> b ]', '  [a ×2 ‖ a → b]'],
  ['each([1, 2], as=n) => [ a -> b ]', '  [[a → b] ×2]'],
  ['race() => [a || b]', '  [a ‖ b −]'],
])('%s is drawn as %s', async (flow, drawn) => {
  expect(await pathOf(flow)).toEqual([drawn]);
});

test('a long path wraps at 80 columns, wide letters included', async () => {
  expect(await pathOf(Array(9).fill('检查所有文件').join(' -> '))).toEqual([
    `  ${Array(5).fill('检查所有文件').join(' → ')} →`,
    `  ${Array(4).fill('检查所有文件').join(' → ')}`,
  ]);
});

test('control characters never reach the terminal', async () => {
  const mocks = 'mocks: {a: {$fail: "\\e[2Jgone\\b"}}';
  expect(await pathOf('a', mocks)).toEqual(['  a ✗', '  ended at a: gone\ufffd']);
  expect(await pathOf('a', `${mocks}\nexpect: {}`)).toEqual([
    '  a ✗',
    '',
    '  status is failed, not completed',
    '    │ a: gone\ufffd',
  ]);
});

test('a flow that does not compile is shown with its caret', async () => {
  const { code, stdout } = await tenutoTest({ 'a.flow.test': testFile('mocks: {}', 'a -> Explor') });
  expect(code).toBe(1);
  expect(stdout).toContain(
    '   ┌─ a.flow.test:4:6\n  4│ a -> Explor\n   │      ^^^^^^ did you mean `Explore`?\n',
  );
});
