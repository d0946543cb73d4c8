import type { ChildProcess } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { CLI, type Folder, REPOSITORY, until, useWorld } from '../support/world';

const world = useWorld();

/** Whatever Tenuto or a step starts has this world's HOME, or a path within it as an argument. */
function processes() {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const [command, variables] = ['cmdline', 'environ'].map((name) =>
        readFileSync(`/proc/${pid}/${name}`, 'utf8'),
      );
      return `${command}${variables}`.includes(world.home) ? [command] : [];
    } catch {
      return [];
    }
  });
}

const leftovers = () => [
  ...processes(),
  ...readdirSync(world.tenutoHome).filter((name) => name.includes('@')),
];

const SLEEPER = `defer() => [ Bash:"touch cleaned" ] -> Bash:"touch started; sleep 600"`;

/** Runs the Action's steps as a runner does. Inputs, outputs and conditions are the only expressions that it has. */
async function runAction(
  folder: Folder,
  given: Record<string, string>,
  during?: (shell: ChildProcess) => Promise<void>,
) {
  const action = parse(readFileSync(join(REPOSITORY, 'integrations/github-action/action.yml'), 'utf8'));
  const runner = world.project({
    'action/package.json': '{"scripts":{"build":"ln -s $BUILT dist"}}',
    'action/integrations/github-action/action.yml': '',
  });
  const values: Record<string, string> = {};
  for (const [name, input] of Object.entries<{ default?: string }>(action.inputs))
    values[`inputs.${name}`] = given[name] ?? input.default ?? '';
  const fill = (text = '') => text.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => values[name] ?? '');
  const conditions: Record<string, () => boolean> = {
    "runner.os == 'Linux' && runner.environment == 'github-hosted'": () => code === 0,
    "always() && steps.run.outputs.id != ''": () => Boolean(values['steps.run.outputs.id']),
  };
  let [code, log] = [0, ''];
  for (const step of action.runs.steps) {
    expect(step.run).not.toContain('${{');
    if (step.if ? !conditions[step.if]!() : code !== 0) continue;
    runner.write({ script: step.run, output: '' });
    const shell = folder
      .within(fill(step['working-directory']))
      .withEnv({
        ...Object.fromEntries(
          Object.entries<string>(step.env ?? {}).map(([name, text]) => [name, fill(text)]),
        ),
        PATH: [runner.read('path').trim(), folder.env.PATH].filter(Boolean).join(':'),
        BUILT: join(REPOSITORY, 'dist'),
        npm_config_update_notifier: 'false',
        RUNNER_TEMP: runner.path,
        GITHUB_ACTION_PATH: join(runner.path, 'action/integrations/github-action'),
        GITHUB_PATH: join(runner.path, 'path'),
        GITHUB_OUTPUT: join(runner.path, 'output'),
        GITHUB_STEP_SUMMARY: join(runner.path, 'summary'),
      })
      .spawn('bash', ['--noprofile', '--norc', '-eo', 'pipefail', join(runner.path, 'script')]);
    if (step.id === 'run') await during?.(shell.child);
    const ended = await shell.ended;
    code ||= ended.code;
    log += ended.stdout + ended.stderr;
    for (const [, name, line, , lines] of runner
      .read('output')
      .matchAll(/^(\w+)(?:=(.*)|<<(.+)\n([^]*?)\n\3)$/gm))
      values[`steps.${step.id}.outputs.${name}`] = line ?? lines!;
  }
  const outputs = Object.fromEntries(
    Object.entries<{ value: string }>(action.outputs).map(([name, { value }]) => [name, fill(value)]),
  );
  return { code, log, outputs, summary: runner.read('summary') };
}

test('the Action runs a flow, takes its inputs as text, and leaves a summary but no process', async () => {
  const TITLE = `$(touch pwned) "; touch pwned\nTEST=touch pwned\n::add-mask::x @olivia`;
  const project = world.project({
    'app/a b.flow': `Bash:"(setsid sleep 600 >/dev/null 2>&1 &); printf %s {{TITLE}} > title" ->
      Bash:"echo {{TITLE}} $DEPLOY_TOKEN >&2; exit 3"`,
  });
  const { code, log, outputs, summary } = await runAction(
    // The user's cluster is not for this run.
    project.withEnv({
      TITLE,
      DEPLOY_TOKEN: 'made-up-secret',
      TEMPORAL_ADDRESS: new URL(world.model.url).host,
    }),
    { flow: 'a b.flow', params: 'TITLE\r\n', budget: '2', 'working-directory': 'app' },
  );
  expect({ code, status: outputs.status, log }).toMatchObject({ code: 1, status: 'failed' });
  expect(leftovers()).toEqual([]);
  expect([project.read('app/title'), project.has('app/pwned')]).toEqual([TITLE, false]);
  expect(log).toMatch(/::stop-commands::(.+)\n[^]*::add-mask::[^]*\n::\1::\n$/);
  expect(log).not.toContain('tenuto resume');
  expect(summary).toContain('@olivia');
  expect(summary).not.toContain('made-up-secret');
  expect([`${outputs.summary}\n`, readFileSync(outputs['summary-file']!, 'utf8')]).toEqual([
    summary,
    summary,
  ]);

  expect(await project.json('status', 'last')).toMatchObject({ id: outputs.run, status: 'failed' });
  expect((await project.tenuto('undo', 'last')).stderr).toContain('was ephemeral');
  expect(leftovers()).toEqual([]);
});

test.each(['TITLE=Crash', 'UNSET', 'a[$(touch pwned)]'])(
  'the Action refuses the params %s',
  async (params) => {
    const project = world.project();
    expect(await runAction(project, { flow: 'a.flow', params })).toMatchObject({
      code: 2,
      log: expect.stringContaining('only the names'),
    });
    expect(project.has('pwned')).toBe(false);
  },
);

test('a cancelled job cancels the run, and waits for its clean-up', async () => {
  const project = world.project({ 'a.flow': SLEEPER });
  const { outputs } = await runAction(project, { flow: 'a.flow' }, async (shell) => {
    await until(() => project.has('started'));
    shell.kill('SIGINT');
  });
  expect([outputs.status, project.has('cleaned'), leftovers()]).toEqual(['cancelled', true, []]);
});

test('after kill -9 the run is cancelled, and nothing is left', async () => {
  const project = world.project({ 'a.flow': SLEEPER });
  const { child, ended } = project.spawn(process.execPath, [CLI, 'run', '--ephemeral', 'a.flow']);
  await until(() => project.has('started'));
  expect(processes().join()).toContain('start-dev');
  child.kill('SIGKILL');
  await ended;
  await until(() => leftovers().length === 0);
  expect([project.has('cleaned'), (await project.json('status', 'last')).status]).toEqual([
    true,
    'cancelled',
  ]);
});

test('a question that nobody can answer ends the run, and is in its summary', async () => {
  const project = world.project({ 'a.flow': '@ask-human:"Which colour?" -> Bash:"touch ran"' });
  expect(await project.tenuto('run', '--ephemeral', 'a.flow')).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('A `default` answers for you'),
  });
  expect(leftovers()).toEqual([]);
  expect((await project.tenuto('status', 'last', '--markdown')).stdout).toMatch(
    /Nobody was there[^]*Which colour/,
  );
});

test('a wait that nothing could end is refused', async () => {
  const project = world.project({ 'a.flow': '@wait-for(ci)' });
  expect(await project.tenuto('run', '--ephemeral', 'a.flow')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('give `@wait-for(ci)` a `timeout`'),
  });
});

test('POST /api/runs with an id starts one run, however often and whenever it is sent', async () => {
  const project = world.project({ 'a.flow': 'Bash:"echo x >> ran"', 'b.flow': 'Bash:"true"' });
  const url = await project.dashboard();
  const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };
  const post = async (path: string, id = 'order-1') =>
    (await fetch(`${url.origin}/api/runs`, { method: 'POST', headers, body: JSON.stringify({ path, id }) }))
      .status;
  expect((await Promise.all([post('a.flow'), post('a.flow'), post('a.flow')])).sort()).toEqual([
    200, 200, 201,
  ]);
  await (await project.client().find('order-1')).result();
  project.write({ 'a.flow': 'no longer ( a flow' });
  expect([await post('a.flow'), await post('b.flow'), await post('b.flow', 'a b')]).toEqual([200, 409, 400]);
  project.write({ 'c.flow': '@on(webhook)\nBash:"echo {event} >> ran"' });
  expect(await post('c.flow', 'with-no-event')).toBe(400);
  expect(project.read('ran')).toBe('x\n');
});
