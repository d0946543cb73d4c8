import { findTests } from '../../features/flow-tests';
import { testFlow } from '../../index';
import { check, messageOf, project, testFile } from './project';

test('`flow` is a path from the test, or a name', async () => {
  const cwd = project({
    'workflows/ship.flow': 'build -> deploy',
    'tests/by path.flow.test': testFile('flow: ../workflows/ship.flow'),
    'tests/by-name.flow.test': testFile('flow: ship'),
  });
  for (const file of ['tests/by path.flow.test', 'tests/by-name.flow.test'])
    expect(await testFlow(file, { cwd })).toMatchObject({ file, passed: true, path: ['build', 'deploy'] });
});

test('a flow that is missing, doubled or wrong fails its test', async () => {
  expect(await messageOf('flow: ./gone.flow')).toBe('gone.flow does not exist');
  expect(await messageOf('flow: ./b.flow', 'a', { 'b.flow': 'b' })).toBe(
    'flow: this test also has flow text of its own; keep one of the two',
  );
  expect(await check('flow: ./b.flow', '', { 'b.flow': 'a ->\nExplor' })).toMatchObject({
    passed: false,
    message: expect.stringMatching(/^b\.flow:2:1: .*`Explor`.*did you mean `Explore`\?$/),
    errors: [{ file: 'b.flow', line: 2 }],
  });
});

test('broken YAML fails the test at its line', async () => {
  expect(await check('flow: ./b.flow\nexpect: {path: [a, @review]}', '', { 'b.flow': 'a' })).toMatchObject({
    passed: false,
    errors: expect.arrayContaining([
      expect.objectContaining({ file: 'a.flow.test', line: 3, kind: 'bad-yaml' }),
    ]),
  });
});

describe('parameters', () => {
  const flow = { 'b.flow': 'use:"{{VERSION:1}} {{ENV}} {{FILES:none}}"' };
  const expectation = `expect: {prompts: {use: '1.10 007 ["a","b"]'}}`;
  const params = 'params: {VERSION: 1.10, ENV: 007, FILES: [a, b]}';

  test('arrive as they were written', async () => {
    expect(await messageOf(`flow: ./b.flow\n${params}\n${expectation}`, '', flow)).toBeNull();
    expect(await messageOf(`${params}\n${expectation}`, flow['b.flow'])).toBeNull();
  });

  test('must be known, and complete', async () => {
    expect(await messageOf('flow: ./b.flow\nparams: {EVN: x}', '', flow)).toBe(
      'params: the flow has no parameter `EVN`; did you mean `ENV`?\nparams: the flow needs a value for `ENV`',
    );
  });
});

test('a BOM, CRLF, tabs and no final newline change nothing', async () => {
  const text = '\ufeff---\r\nmocks:\r\n\ta: |\r\n\t\tone\r\n\t\ttwo\r\n---\r\na:"Go":x ->\r\n\tb';
  expect(await testFlow('é.flow.test', { cwd: project({ 'é.flow.test': text }) })).toMatchObject({
    path: ['a', 'b'],
    vars: { x: 'one\ntwo\n' },
  });
});

describe('findTests', () => {
  const FILES = [
    'b.flow.test',
    'a [1]/c.flow.test',
    '.tenuto/flows/d.flow.test',
    'node_modules/e.flow.test',
    'f/g.flow',
  ];
  const find = (...targets: string[]) =>
    findTests(targets, project(Object.fromEntries(FILES.map((file) => [file, '']))));

  test('gives each test once, in a fixed order', () => {
    expect(find('b.flow.test', '.', 'a [1]')).toEqual([
      'b.flow.test',
      '.tenuto/flows/d.flow.test',
      'a [1]/c.flow.test',
    ]);
  });

  test.each([
    ['gone', 'gone does not exist'],
    ['f/g.flow/h', 'f/g.flow/h does not exist'],
    ['f', 'there is no .flow.test file in f'],
    ['f/g.flow', 'f/g.flow is not a .flow.test file; a test names its flow with `flow: ./path.flow`'],
  ])('refuses %s', (target, message) => {
    expect(() => find(target)).toThrow(expect.objectContaining({ name: 'UsageError', message }));
  });
});
