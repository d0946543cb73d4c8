import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { asked, gitIn, hire, repository, task } from '../plans/support';
import { FILES, get } from '../sandbox/get';
import { CLI, Folder, until, useWorld } from '../support/world';
import { bash, offeredTools, resultsOf } from '../tools/calls';
import { recording } from './recordings';
import { stage } from './stage';

const world = useWorld();

/** A `codex` that runs a script, and replies with what that printed. */
function codexThatRuns(script: string, folder: Folder) {
  const bin = world.folder({
    codex: `#!/usr/bin/env node
      const say = (event) => console.log(JSON.stringify(event));
      say({ type: 'thread.started', thread_id: 'one' });
      const { stdout } = require('child_process').spawnSync('sh', ['-c', ${JSON.stringify(`exec 2>&1; ${script}`)}], { stdio: [0, 'pipe', 2] });
      say({ type: 'item.completed', item: { id: '1', type: 'agent_message', text: String(stdout) } });
      say({ type: 'turn.completed', usage: { input_tokens: 1, cached_input_tokens: 0, output_tokens: 1 } });`,
  });
  chmodSync(join(bin.path, 'codex'), 0o755);
  return folder.withEnv({ PATH: `${bin.path}${delimiter}${folder.env.PATH}` });
}

test("a program has the user's settings and login, and only a refreshed token goes back, while it still runs", async () => {
  const home = new Folder(world, world.home, {}).write({
    '.codex/config.toml': 'model = "mine"\n',
    '.codex/skills/a/SKILL.md': 'skill\n',
    '.codex/auth.json': '{"refresh_token":"first"}',
  });
  const folder = codexThatRuns(
    `cd "$CODEX_HOME"; cat config.toml skills/a/SKILL.md auth.json hooks.json 2> /dev/null
    { echo changed | tee config.toml hooks.json skills/a/SKILL.md; } > /dev/null 2>&1
    echo '{"refresh_token":"second","added":"x"}' > new; mv new auth.json
    until [ -e "$OLDPWD/go" ]; do sleep 0.05; done`,
    world.folder(),
  );
  const handle = await folder.start('codex:"One" -> codex:"Two"');
  await until(() => home.read('.codex/auth.json') === '{"refresh_token":"second"}');
  folder.write({ go: '' });

  expect((await handle.result()).output).toBe('model = "mine"\nskill\n{"refresh_token":"second"}');
  expect(globSync('scratch/**/auth.json', { cwd: world.tenutoHome, dot: true })).toEqual([]);
});

test("a program's conversations are there again after a resume, and in no other run", async () => {
  const script = 'echo turn >> "$CODEX_HOME/conversation"; cat "$CODEX_HOME/conversation"';
  const folder = codexThatRuns(script, world.folder());
  const first = await folder.run('codex:"One" -> Bash:"test -e mended" -> codex:"Two"');
  expect(first.status).toBe('failed');
  folder.write({ mended: '' });

  expect((await (await folder.client().resume(first.id)).result()).output).toBe('turn\nturn');
  expect((await folder.run('codex:"Three"')).output).toBe('turn');
});

test('a read-only agent leaves nothing in the folder of one that may write', async () => {
  const folder = codexThatRuns(
    'ls "$CODEX_HOME" | grep left; touch "$CODEX_HOME/left"; echo looked',
    world.folder(),
  );
  expect((await folder.withEnv({ TENUTO_RUNNER: 'codex' }).run('Explore:"One" -> codex:"Two"')).output).toBe(
    'looked',
  );
});

test('waiting for a person is no stall', async () => {
  const project = world.project({ ...FILES, '.tenuto/config.yaml': 'stallSeconds: 3' });
  const folder = codexThatRuns(`echo >> starts; ${get('http://203.0.113.7/')}`, project);
  const handle = await folder.start('codex:"Work"');
  await handle.nextQuestion();
  const starts = folder.read('starts');
  await folder.run('Bash:"sleep 7"');
  await handle.answer({ text: 'no' });

  expect((await handle.result()).output).toMatch(/^403/);
  expect(folder.read('starts')).toBe(starts);
});

test('a program that has lost its conversation starts over, with all that it was told', async () => {
  const [edit] = recording('codex', 'edit');
  const lost = { stdout: [], stderr: ['Error: no rollout found for thread id 1'], code: 1 };
  const failing = { ...edit, stdout: edit.stdout.slice(0, -1), stderr: [] };
  const retried = stage(world, [failing, lost, edit]);
  const repaired = stage(world, [edit, lost, recording('codex', 'repair').at(-1)!]);

  expect((await retried.folder.run('codex(retry=1):"Feed the zebras"')).error).toBeNull();
  expect(retried.calls()[2].prompt).toMatch(/^<instructions>.*Feed the zebras.*That attempt failed/s);
  expect((await repaired.folder.run('codex(output={count: number}):"Count the zebras"')).error).toBeNull();
  expect(repaired.calls()[2].prompt).toMatch(/^<instructions>.*Count the zebras.*That reply cannot be used/s);
  expect([...retried.calls()[2].args, ...repaired.calls()[2].args]).not.toContain('resume');
});

test("the git that reads a reviewer's diff is in the sandbox, and shows no secret", async () => {
  const outside = world.project();
  const base = world.project({ a: 'old\n', '.env': 'A=old\n' });
  const git = gitIn(base);
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message=Begin');
  git('config', 'filter.own.clean', 'sh clean.sh');
  base.write({
    a: 'new\n',
    '.env': 'A=hush\n',
    '.gitattributes': 'a filter=own',
    'clean.sh': `touch ${outside.path}/ran; cat`,
  });
  const { folder, calls } = stage(world, recording('claude', 'edit'), base);
  await folder.run('code-reviewer:"Review"');

  expect(calls()[0].prompt).toMatch(/-old\n\+new/);
  expect(calls()[0].prompt).not.toContain('hush');
  expect(outside.has('ran')).toBe(false);
});

test("a program's commands can message the other tasks of a plan", async () => {
  const report = { summary: 'SAID', notes: [], for_a_person: [], deviation: 'none', deviation_reason: '' };
  const message = `node ${CLI} plan message`;
  const repo = repository(world, {
    shop: { roles: { other: { agent: 'codex' } }, tasks: [task('a', { role: 'other' }), task('b')] },
  });
  const folder = codexThatRuns(
    `until ${message} --to b 'I named it Cart' > /dev/null 2>&1; do sleep 0.1; done
    until ${message} | grep Basket > a.txt; do sleep 0.1; done
    ${message} --to c Hello >> a.txt 2>&1; echo '${JSON.stringify(report)}'`,
    repo,
  );
  hire(world, {
    async work() {
      await until(() => repo.read('.git/tenuto/plans/shop/record.json').includes('Cart'));
      return { tools: [{ name: 'message', input: { text: 'I named it Basket' } }, bash('touch b.txt')] };
    },
  });

  expect((await folder.tenuto('plan', 'run', '--yes')).code).toBe(0);
  expect(repo.git('show', 'plan/shop:a.txt')).toMatch(
    /^I named it Basket\n.*(c is not running|No other task)/s,
  );
  expect(asked(world, 'work')).toHaveLength(1);
  expect(JSON.stringify(world.model.requests.map(({ toolResults }) => toolResults))).toContain(
    'I named it Cart',
  );
});

test("the built-in agent does not get an agent file's disallowed tools, even if the step names them", async () => {
  const folder = world.project({
    '.claude/agents/careful.md': '---\ndisallowedTools: Write, Bash, WebFetch\n---\nLook.',
  });
  await resultsOf(world, folder, [bash('touch made')], 'careful');
  expect(offeredTools(world)).toEqual([
    'read',
    'glob',
    'grep',
    'edit',
    'ask_human',
    'search',
    'outline',
    'code',
    'web_search',
  ]);
  await resultsOf(world, folder, [bash('touch made')], '$own := {base: "careful"}\n$own(tools=[Read, Bash])');
  expect([offeredTools(world), folder.has('made')]).toEqual([['read'], false]);
});

test("in the user's home, an agent cannot make a program's missing folder", async () => {
  const home = world.project();
  const folder = home.withEnv({ HOME: home.path, TENUTO_HOME: world.tenutoHome });
  const paths =
    '.codex/config.toml .gemini/settings.json .qwen/settings.json .ssh/authorized_keys .claude.json';
  await folder.run(
    `Bash(sandbox=true):"for path in ${paths} made; do mkdir -p $(dirname $path); echo x > $path; done"`,
  );
  expect([...paths.split(' '), 'made'].filter((path) => folder.has(path))).toEqual(['made']);
});
