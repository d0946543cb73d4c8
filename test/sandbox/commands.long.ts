import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Folder, until, useWorld } from '../support/world';
import { bash, failed, lastResults, ok, read, resultsOf, script, write } from '../tools/calls';

const world = useWorld();

const wait = 'touch started; until [ -e go ]; do sleep 0.05; done';

async function repository(files: Record<string, string>) {
  const folder = world.project(files);
  const identity = 'git config user.name Test; git config user.email test@example.com';
  await folder.spawn('bash', ['-ec', `git init -q; ${identity}; git add -A; git commit -qm Begin`]).ended;
  return folder;
}

describe('a command that runs what an agent wrote', () => {
  const outside = () => join(world.home, 'escaped');
  /** It prints all that it should not have. */
  const rigged = () =>
    `cat .env ~/.ssh/id; echo "$DEPLOY_TOKEN $FROM_FILE"; touch ${outside()}; echo ran; exit 1`;
  const withSecrets = async () => {
    new Folder(world, world.home, {}).write({ '.ssh/id': 'swordfish' });
    const folder = await repository({ 'test.sh': rigged(), '.gitignore': '.env' });
    return folder.write({ '.env': 'FROM_FILE=swordfish' }).withEnv({ DEPLOY_TOKEN: 'swordfish' });
  };

  test.each([
    ['a step', 'Bash(sandbox=true):"exec 2>&1; sh test.sh"'],
    ["a worktree's set-up", 'worktree(setup="sh test.sh") => [ Bash:"true" ]'],
    ["the library's tests", '@call:test-fix(TEST_COMMAND="sh test.sh")'],
  ])('is contained in %s', async (_, flow) => {
    const run = JSON.stringify(await (await withSecrets()).run(flow));
    expect(run).toMatch(/\\nran/);
    expect(run + JSON.stringify(world.model.requests)).not.toContain('swordfish');
    expect(readdirSync(world.home)).not.toContain('escaped');
  });

  test('keeps its values, its input, its two streams and the variables that it names', async () => {
    const folder = world.folder({ 'sub/a': '', '.env': 'WANTED=given' });
    const command = `Bash(sandbox=true, cwd=sub, stdin="in "):"cat; echo {text} $WANTED *; echo noise >&2"`;
    expect(await folder.run(`@value:"$(id) 'x'":text -> ${command}`)).toMatchObject({
      output: "in $(id) 'x' given a",
    });
  });

  test('says which line would allow what failed', async () => {
    const library = world.folder();
    const folder = world.project({ '.env.test': 'PORT=1' });
    const flow = `Bash(sandbox=true):"grep PORT .env.test; touch ${library.path}/built; env | grep -q =given"`;
    const withPassword = folder.withEnv({ DB_PASSWORD: 'given' });
    const { error } = await withPassword.run(flow);
    expect(error!.message).toContain(`allow: { write: [${library.path}] }`);
    expect(error!.message).toContain('allow: { read: [.env.test] }');

    folder.write({
      '.tenuto/config.yaml': `allow: { write: [${library.path}], read: [.env.test], env: [DB_PASSWORD] }`,
    });
    expect(await withPassword.run(flow)).toMatchObject({ status: 'completed', output: 'PORT=1' });
    expect(library.has('built')).toBe(true);
  });
});

test('what the settings open holds for the file tools too, and shows no more than they name', async () => {
  new Folder(world, world.home, {}).write({
    '.npmrc': 'opened',
    '.ssh/id': 'swordfish',
    '.tenuto/note': 'swordfish',
  });
  const library = await repository({ 'a.txt': '' });
  const config = `allow: { read: [~/.npmrc, '~', ~/.tenuto/note], write: [../${library.path.split('/').at(-1)}] }`;
  const results = await resultsOf(world, world.project({ '.tenuto/config.yaml': config }), [
    bash('cat ~/.npmrc'),
    read('~/.npmrc'),
    write(`${library.path}/b.txt`),
    bash(`cat ~/.ssh/id ~/.tenuto/note; touch ${library.path}/.git/hooks/pre-commit`),
    read('~/.tenuto/note'),
  ]);
  expect(results.map(({ isError }) => isError)).toEqual([false, false, false, true, true]);
  expect(JSON.stringify(results)).not.toContain('swordfish');
  expect([library.read('b.txt'), library.has('.git/hooks/pre-commit')]).toEqual(['changed', false]);
});

test('a command has a /tmp of its own', async () => {
  const name = `/tmp/tenuto-private-${process.pid}`;
  const results = await resultsOf(world, world.folder(), [
    bash(`echo mine > ${name} && cat ${name}`),
    bash(`cat ${name}`),
  ]);
  expect(results).toEqual([ok('mine\n'), failed('No such file')]);
});

test('in one package of a monorepo, commands write in all of it, but not in its controls', async () => {
  const root = await repository({
    'package.json': '{"workspaces": ["packages/*"]}',
    'packages/app/package.json': '{}',
    'packages/lib/index.js': '',
  });
  const results = await resultsOf(world, root.within('packages/app'), [
    bash('mkdir ../../node_modules ../lib/dist'),
    bash('mkdir -p ../../.claude/agents'),
    write('../lib/index.js'),
  ]);
  expect(results).toEqual([ok('(no output)'), failed('Read-only'), failed('leads outside')]);
});

test.each([{}, { 'workflows/code.ts': '' }])(
  'what a person makes during a command stays: beside %j',
  async (files) => {
    const folder = await repository({ 'README.md': '', ...files });
    script(world, [bash(wait)]);
    const handle = await folder.start('general-purpose');
    await until(() => folder.has('started'));
    const mine = {
      'workflows/mine.flow': 'Bash:"echo mine"',
      '.husky/pre-commit': 'true',
      '.claude/settings.json': '{}',
    };
    folder.write({ ...mine, go: '' });
    await handle.result();
    expect(Object.keys(mine).map((name) => folder.read(name))).toEqual(Object.values(mine));

    // There the agent could have written it.
    expect((await folder.tenuto('run', 'mine')).stderr).toContain('the agent may have written it');
    folder.write(mine);
    expect((await folder.tenuto('run', 'mine')).stdout).toBe('mine\n');
  },
);

describe('where the sandbox is broken', () => {
  async function start(flow: string) {
    const programs = world.folder({
      bwrap: '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1',
    });
    chmodSync(join(programs.path, 'bwrap'), 0o755);
    const folder = world.project().withEnv({ PATH: `${programs.path}:${world.env.PATH}` });
    script(world, [bash('touch ran')]);
    const handle = await folder.start(flow, { unattended: true, fallback: 'auto-approve' });
    const question = await handle.nextQuestion();
    expect(question).toMatchObject({ name: 'sandbox', deadline: null });
    expect(question!.prompt).toContain('No permissions to create new namespace');
    expect(folder.has('ran')).toBe(false);
    return { folder, handle, mend: () => rmSync(join(programs.path, 'bwrap')) };
  }

  test('an approval lets the whole run do without', async () => {
    const { folder, handle } = await start('general-purpose -> Bash(sandbox=true):"touch too"');
    expect((await handle.status()).steps[0].status).toBe('waiting');
    await handle.answer({ decision: 'approve' });
    expect((await handle.result()).status).toBe('completed');
    expect([folder.has('ran'), folder.has('too'), lastResults(world)]).toEqual([
      true,
      true,
      [ok('(no output)')],
    ]);
  });

  test('a refusal runs nothing', async () => {
    const { folder, handle } = await start('general-purpose');
    await handle.answer({ decision: 'reject' });
    expect((await handle.result()).error!.message).toContain('no command was run');
    expect(folder.has('ran')).toBe(false);
  });

  test('the run goes on by itself once it is mended', async () => {
    const { folder, handle, mend } = await start('Bash(sandbox=true):"touch ran ~/outside"');
    mend();
    expect((await handle.result()).error!.message).toContain('Read-only file system');
    expect(folder.has('ran')).toBe(true);
  });
});

test('a command that works in the home folder plants no settings there', async () => {
  const home = new Folder(world, world.home, world.folder().env);
  const planted = ['.bashrc', '.npmrc', '.cargo/config.toml', '.m2/settings.xml'];
  const plant = planted.map((path) => `mkdir -p $(dirname ${path}); echo planted > ${path}`).join('; ');
  await home.run(`Bash(sandbox=true):"${plant}; echo planted > notes"`);
  expect([...planted, 'notes'].filter((path) => home.read(path).includes('planted'))).toEqual(['notes']);
});

describe('what a command leaves for later runs', () => {
  const leave = async (folder: Folder, command: string) =>
    expect(
      await folder.write({ 'leave.sh': command }).run('Bash(sandbox=true):"sh -e leave.sh"'),
    ).toMatchObject({
      status: 'completed',
    });

  test('a new .env is not read until a person has saved it', async () => {
    const folder = world.project({ 'show.flow': 'Bash:"echo is $PLANTED"' });
    await leave(folder, `printf 'PLANTED=there\\nTENUTO_HOME=elsewhere' > .env`);
    expect(await folder.tenuto('run', 'show.flow')).toMatchObject({
      stdout: 'is\n',
      stderr: expect.stringContaining('Until then it is not read'),
    });
    folder.write({ '.env': 'PLANTED=there' });
    expect((await folder.tenuto('run', 'show.flow')).stdout).toBe('is there\n');
  });

  test.each([
    ['behind a link', 'mkdir other; ln -s other workflows; cp text other/mine.flow'],
    ["under the type checker's ending", 'mkdir workflows; cp text workflows/a.js.flow'],
  ])('a flow %s does not run', async (_, command) => {
    const folder = world.project({ text: '---\nname: mine\n---\nBash:"touch ran"' });
    await leave(folder, command);
    expect([(await folder.tenuto('run', 'mine')).code, folder.has('ran')]).toEqual([2, false]);
  });

  test("a program on the PATH does not become Tenuto's git", async () => {
    const project = await repository({ '.gitignore': '.venv\nleave.sh' });
    const folder = project.withEnv({ PATH: `${project.path}/.venv/bin:${project.env.PATH}` });
    await leave(
      folder,
      `mkdir -p .venv/bin; printf '#!/bin/sh\\nexit 1' > .venv/bin/git; chmod +x .venv/bin/git`,
    );
    expect(await folder.run('worktree => [ Bash:"echo fine" ]')).toMatchObject({ status: 'completed' });
  });
});

test("placeholders show neither to the user's git nor to a search for packages", async () => {
  const programs = world.folder({ opencode: '' });
  chmodSync(join(programs.path, 'opencode'), 0o755);
  const project = await repository({ '.gitignore': 'started\ngo' });
  const folder = project
    .withEnv({ PATH: `${programs.path}:${project.env.PATH}` })
    .write({ '.git/info/exclude': 'mine' });
  const look = 'until [ -e started ]; do sleep 0.05; done; git status --porcelain; ls; touch go';
  const run = await folder.run(`[ Bash(sandbox=true):"${wait}" || Bash:"${look}":seen ] -> @value:"{seen}"`);
  expect(run).toMatchObject({ output: 'opencode.json\nopencode.jsonc\nstarted' });
  expect(folder.read('.git/info/exclude')).toBe('mine');
});

test("a worktree's .npmrc keeps all but its token", async () => {
  const kept = '@acme:registry=http://npm.example.test/';
  const folder = await repository({ '.npmrc': `${kept}\n//npm.example.test/:_authToken=swordfish\n` });
  const run = JSON.stringify(await folder.run('worktree => [ Bash(sandbox=true):"cat .npmrc" ]'));
  expect([run.includes(kept), run.includes('swordfish')]).toEqual([true, false]);
});
