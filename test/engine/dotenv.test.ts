import { taskQueueOf } from '../../client/local/worker';
import { compile, type CompiledFlow, walk } from '../../dsl';
import { CLI, until, useWorld } from '../support/world';

const world = useWorld();

/** As test runners do, it loads `.env.test` but lets real variables win. */
const FILES = {
  '.env': 'DATABASE=dev\nTOKEN=hunter2\n',
  '.env.test': 'DATABASE=test\n',
  'test.sh': 'echo "${DATABASE:-$(sed s/DATABASE=// .env.test)}"',
};

test('a command gets from .env only what it names or lists', async () => {
  const { vars } = await world.folder(FILES).run(`
    Bash:"sh test.sh":plain ->
    Bash:"echo $TOKEN; sh test.sh":named ->
    Bash(env=[DATABASE]):"sh test.sh":listed ->
    Bash(env=all):"sh test.sh":all ->
    @value:"DATABASE":name -> Bash:"printenv {name} || echo unset":byValue`);
  expect(vars).toMatchObject({
    plain: 'test',
    named: 'hunter2\ntest',
    listed: 'dev',
    all: 'dev',
    byValue: 'unset',
  });
});

test("the shell's variables are always given, even one that .env repeats", async () => {
  const run = await world.folder(FILES).withEnv({ DATABASE: 'dev' }).run('Bash:"sh test.sh"');
  expect(run.output).toBe('dev');
});

test('a failed step names what it was not given, and no value', async () => {
  const folder = world.folder({ '.env': 'A=1\nTOKEN=hunter2\nKEY=-----BEGIN\nc2VjcmV0cw==\n' });
  const { error } = await folder.run('Bash:"echo $A >&2; exit 3"');
  expect(error?.message).toMatch(/^exit code 3\n1\nNot given from \.env: TOKEN, KEY\. /);
  expect(error?.message).not.toMatch(/hunter2|c2Vj/);
});

test('a stored plan, which lists nothing, still gets all of .env', async () => {
  const flow = compile({ file: 'old.flow', text: 'Bash:"sh test.sh"' }).compiled as CompiledFlow;
  for (const node of walk(flow.body)) if (node.kind === 'command') delete node.env;
  expect((await (await world.folder(FILES).client().start(flow)).result()).output).toBe('dev');
});

test("a foreground worker, which has .env merged in, does not pass it off as the shell's", async () => {
  const project = world.project({
    ...FILES,
    'workflows/tests.flow': 'Bash:"(sh test.sh; echo $TOKEN) > seen"',
  });
  const { output } = project.spawn(process.execPath, [CLI, 'worker']);
  await until(() => (output.stdout + output.stderr).includes('Ready'));
  const queue = taskQueueOf(project.path);
  const { code } = await world
    .folder()
    .temporal('workflow', 'execute', '--type', 'tests', '--task-queue', queue);
  expect([code, project.read('seen')]).toEqual([0, 'test\nhunter2\n']);
});
