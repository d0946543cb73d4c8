import { CLI, useWorld } from '../support/world';

const world = useWorld();

test("flows lists the project's own first, and leaves out the stages of other flows", async () => {
  const folder = world.folder({ 'workflows/mine.flow': 'Bash:"true"', 'workflows/broken.flow': '[' });
  const { stdout } = await folder.tenuto('flows');
  expect(stdout).toMatch(/^broken +project +Cannot run: .*\nmine +project.*^quick +light +bundled/ms);
  expect(stdout).not.toContain('stage-plan');
  expect((await folder.tenuto('flows', '--all')).stdout).toContain('stage-plan');
  expect(await folder.tenuto('flows', 'triage')).toMatchObject({
    stdout: expect.stringContaining('route({{TICKET}})'),
    stderr: expect.stringContaining("tenuto run triage -p 'TICKET=…'"),
  });
});

test('a copy brings the parts that it calls, and replaces nothing', async () => {
  const folder = world.folder();
  expect((await folder.json('flows', 'test-fix', '--copy')).files).toEqual([
    'workflows/test-fix.flow',
    'workflows/parts/run-tests.flow',
  ]);
  expect((await folder.json('flows', 'tdd', '--copy')).files).toEqual([
    'workflows/tdd.flow',
    'workflows/parts/make-tests-pass.flow',
  ]);
  expect(await folder.json('check', 'workflows')).toEqual([]);
  expect((await folder.tenuto('flows', 'tdd', '--copy')).stderr).toContain('exists already');
});

test('init writes a flow whose test passes, once', async () => {
  const folder = world.folder();
  expect((await folder.json('init')).files).toEqual(['workflows/hello.flow', 'workflows/hello.flow.test']);
  expect((await folder.tenuto('test')).code).toBe(0);
  expect((await folder.tenuto('init')).code).toBe(2);
});

test.each([
  ['tenuto pl', 'plan'],
  ['tenuto plan run --mode a', 'autonomous'],
  ['tenuto run lite-', 'lite-fix lite-plan'],
  ['tenuto run quick --det', '--detach'],
])('bash completes `%s`', async (line, words) => {
  const script = `tenuto() { node ${JSON.stringify(CLI)} "$@"; }; eval "$(tenuto completion bash)"
    COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _tenuto; echo "\${COMPREPLY[*]}"`;
  expect((await world.folder().spawn('bash', ['-c', script]).ended).stdout).toBe(`${words}\n`);
});
