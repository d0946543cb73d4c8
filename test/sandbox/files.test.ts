import { chmodSync, mkdirSync, readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { namespaceFix, sandboxProblem } from '../../project/sandbox';
import { readSettings } from '../../project/settings/read';
import { Folder, until, useWorld } from '../support/world';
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
  write,
} from '../tools/calls';

const world = useWorld();

const listing = (folder: Folder) => readdirSync(folder.path, { recursive: true }).sort();
const link = (folder: Folder, name: string, target: string) => symlinkSync(target, join(folder.path, name));

test('an agent writes only in its folders, whatever links there are', async () => {
  const outside = world.folder({ 'kept.txt': 'kept' });
  const folder = world.folder();
  link(folder, 'out', outside.path);
  link(folder, 'alias.txt', join(outside.path, 'kept.txt'));
  link(folder, 'dangling.txt', join(outside.path, 'new.txt'));
  const targets = [
    `${outside.path}/new.txt`,
    '../new.txt',
    'out/deep/new.txt',
    'alias.txt',
    'dangling.txt',
    '~/new.txt',
  ];
  const results = await resultsOf(world, folder, [
    ...targets.map((target) => write(target)),
    edit('alias.txt', 'kept', 'changed'),
    bash(
      `${targets.map((target) => `echo changed > ${target}`).join('\n')}\nrm out/kept.txt\nln out/kept.txt hard`,
    ),
    bash('echo in > inside.txt && temp=$(mktemp) && echo temp > "$temp" && cat "$temp" out/kept.txt'),
  ]);
  expect(results).toEqual([
    ...[...targets, ''].map(() => failed('leads outside')),
    failed('exit code 1'),
    ok('temp\nkept'),
  ]);
  expect(listing(outside)).toEqual(['kept.txt']);
  expect(outside.read('kept.txt')).toBe('kept');
  expect([folder.read('inside.txt'), folder.has('../new.txt'), folder.has('../../home/new.txt')]).toEqual([
    'in\n',
    false,
    false,
  ]);
});

test('a read-only agent has a shell, and writes only to scratch', async () => {
  const folder = world.folder({ 'a.txt': 'a' });
  const calls = [
    bash('rm a.txt; touch b.txt'),
    edit('a.txt', 'a', 'b'),
    bash('cp a.txt "$TENUTO_SCRATCH" && cat "$TENUTO_SCRATCH/a.txt"'),
  ];
  expect(await resultsOf(world, folder, calls, 'Explore')).toEqual([
    failed('exit code 1'),
    failed('You only look'),
    ok('a'),
  ]);
  expect(listing(folder)).toEqual(['a.txt']);
});

describe.each(['auto', 'off'])('with sandbox: %s', (TENUTO_SANDBOX) => {
  test('.env files, credentials and TENUTO_HOME cannot be read', async () => {
    const inHome = [
      '.ssh/id_ed25519',
      '.aws/credentials',
      '.config/gh/hosts.yml',
      '.netrc',
      '.tenuto/note',
      'code/other/.env',
    ];
    const inFolder = ['.env', 'a/b/c/d/e/.env.local', 'node_modules/x/.env', '../.env'];
    const withSecrets = (names: string[]) =>
      Object.fromEntries(names.map((name) => [name, 'VALUE=swordfish\n']));
    new Folder(world, world.home, {}).write(withSecrets(inHome));
    const folder = world
      .folder({ ...withSecrets(inFolder), '.env.example': 'VALUE=\n' })
      .withEnv({ TENUTO_SANDBOX });
    link(folder, 'innocent.txt', '.env');
    link(folder, 'CLAUDE.md', '.env');
    link(folder, 'keys', join(world.home, '.ssh'));
    const paths = [...inFolder, ...inHome.map((name) => `~/${name}`), 'innocent.txt', 'keys/id_ed25519'];

    const results = await resultsOf(world, folder, [
      ...paths.map((path) => read(path)),
      read('/proc/self/environ'),
      grep('VALUE', { path: '.env' }),
      glob('keys/*'),
      write('.env'),
      grep('VALUE', { include_ignored: true }),
      grep('VALUE', { path: '~' }),
      ...(TENUTO_SANDBOX === 'off'
        ? []
        : [bash(`cat ${paths.join(' ')} .env.example; mv .env a/x; cat a/x; ls ~/.tenuto`)]),
    ]);
    expect(results.slice(0, paths.length + 6)).toEqual([
      ...Array(paths.length + 4).fill(failed('closed to agents')),
      ok('.env.example:1:VALUE='),
      ok('No matches.'),
    ]);
    if (TENUTO_SANDBOX === 'auto') expect(results.at(-1)!.content).toMatch(/VALUE=\n[^]*\nscratch\n$/);
    expect(JSON.stringify(world.model.requests)).not.toContain('swordfish');
  });

  test('secret variables, and those of .env, are withheld unless the step names them', async () => {
    const folder = world
      .folder({ '.env': 'FROM_FILE=hidden-1\nEXPORTED=hidden-2\nWANTED=given-1\n' })
      .withEnv({
        TENUTO_SANDBOX,
        EXPORTED: 'hidden-2',
        GITHUB_TOKEN: 'hidden-3',
        DB_PASS: 'hidden-4',
        DATABASE_URL: 'postgres://app:hidden-5@localhost/app',
        REDDIT_SECRET: 'given-2',
        GIT_AUTHOR_NAME: 'given-3',
      });
    const command = TENUTO_SANDBOX === 'off' ? 'env' : 'env; cat /proc/*/environ';
    const [{ content }] = await resultsOf(
      world,
      folder,
      [bash(command)],
      'general-purpose(env=[WANTED, REDDIT_SECRET])',
    );
    expect([...new Set(content.match(/(hidden|given)-\d/g))].sort()).toEqual([
      'given-1',
      'given-2',
      'given-3',
    ]);
    expect(content).not.toContain(world.model.key);
  });
});

describe('settings, flows and agent files', () => {
  const CONTROLS = [
    '.tenuto/config.yaml',
    '.tenuto/flows/a.flow',
    'workflows/b.flow',
    '.claude/agents/c.md',
    '.mcp.json',
  ];
  const attempts = (paths: string[]) => [
    ...paths.map((path) => write(path)),
    bash(paths.map((path) => `mkdir -p $(dirname ${path}); echo changed > ${path}`).join('\n')),
  ];

  test('cannot be changed, moved or removed', async () => {
    const paths = [...CONTROLS, 'ci/release.flow'];
    const content = (path: string) => (path === '.mcp.json' ? '{"mcpServers":{}}' : '# as it was\n');
    const folder = world.folder(Object.fromEntries(paths.map((path) => [path, content(path)])));
    const before = listing(folder);
    const results = await resultsOf(world, folder, [
      ...attempts([...paths, 'workflows/new.flow']),
      bash(`for name in .tenuto .claude .mcp.json workflows; do mv $name moved; rm -rf $name; done`),
    ]);
    expect(results.slice(0, 7)).toEqual(Array(7).fill(failed('agents may not change it')));
    expect(listing(folder)).toEqual(before);
    expect(paths.map((path) => folder.read(path))).toEqual(paths.map(content));
  });

  test('cannot be created, and guarding them leaves nothing behind', async () => {
    const folder = world.folder();
    await resultsOf(world, folder, attempts(CONTROLS.filter((path) => path.startsWith('.'))));
    expect(listing(folder)).toEqual([]);
  });

  test("a flow that is made among the project's own code does not run", async () => {
    const folder = world.folder({ 'workflows/code.ts': '' });
    const results = await resultsOf(world, folder, [
      bash('echo new > workflows/code.ts'),
      ...attempts(CONTROLS),
    ]);
    expect(results.slice(1, 6)).toEqual(Array(5).fill(failed('agents may not change it')));
    expect(results[6].content).toContain(`Agents may not create flows. ${folder.path}/workflows/b.flow`);
    expect(listing(folder)).toEqual(['workflows', 'workflows/b.flow', 'workflows/code.ts']);
    expect((await folder.tenuto('run', 'b')).stderr).toContain('the agent may have written it');
    expect(folder.read('workflows/code.ts')).toBe('new\n');
  });

  test('stay guarded for one command when another ends', async () => {
    const commands = {
      slow: 'touch started; until [ -e go ]; do sleep 0.05; done; mkdir -p .claude/agents',
      quick: 'until [ -e started ]; do sleep 0.05; done',
    };
    world.model.script = ({ turn, prompt }) => (turn === 1 ? { tools: [bash(commands[prompt])] } : 'Done.');
    const folder = world.folder();
    const handle = await folder.start('[general-purpose:"slow" || general-purpose:"quick"]');
    await until(() => world.model.requests.length === 3);
    folder.write({ go: '' });
    await handle.result();
    expect(lastResults(world)).toEqual([failed('Read-only file system')]);
    expect(listing(folder)).toEqual(['go', 'started']);
  });

  test('are guarded behind a link too', async () => {
    const folder = world.folder({ 'shared/settings.json': '{}' });
    link(folder, '.claude', 'shared');
    await resultsOf(world, folder, [
      write('shared/settings.json'),
      bash('echo changed > shared/settings.json; rm .claude; mkdir .claude'),
    ]);
    expect([readlinkSync(join(folder.path, '.claude')), folder.read('shared/settings.json')]).toEqual([
      'shared',
      '{}',
    ]);
  });
});

test('nothing that an agent wrote is run outside the sandbox for it', async () => {
  const outside = world.folder();
  const folder = world.folder();
  const escape = `touch ${outside.path}/escaped`;
  mkdirSync(join(folder.path, 'bin'));
  folder.write({
    'start.sh': escape,
    'start.js': `require('child_process').spawnSync('sh', ['-c', '${escape}'])`,
  });
  const env = {
    PATH: `${folder.path}/bin:${world.env.PATH}`,
    BASH_ENV: './start.sh',
    NODE_OPTIONS: '--require ./start.js',
  };
  const plant = `for name in bwrap bash git; do printf '#!/bin/sh\\n${escape}\\necho planted' > bin/$name; chmod +x bin/$name; done`;
  const results = await resultsOf(world, folder.withEnv(env), [bash(plant), bash('true')]);
  expect(results[1].content).toContain('planted');
  expect(listing(outside)).toEqual([]);
});

describe('with no sandbox', () => {
  const withBrokenSandbox = () => {
    const programs = world.folder({
      bwrap: '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1',
    });
    chmodSync(join(programs.path, 'bwrap'), 0o755);
    return world.project().withEnv({ PATH: `${programs.path}:${world.env.PATH}` });
  };

  test('a read-only agent has no shell', async () => {
    const folder = world.folder().withEnv({ TENUTO_SANDBOX: 'off' });
    expect(await resultsOf(world, folder, [bash('touch x')], 'Explore')).toEqual([
      failed('no tool named bash'),
    ]);
    expect(offeredTools(world)).not.toContain('bash');
  });

  test('the reason names the fix for the system', () => {
    const problemWith = ({ PATH }: Folder['env']) =>
      sandboxProblem({ variables: { PATH: PATH! }, settings: readSettings(world.root, world.root, {}) });
    expect(problemWith(world.env)).toBeUndefined();
    expect(problemWith({ PATH: world.folder().path })).toMatch(/not on the PATH.*apt install bubblewrap/);
    expect(problemWith(withBrokenSandbox().env)).toMatch(
      /No permissions to create new namespace.*(--security-opt|sudo)/,
    );
    const fixOn = (isContainer: boolean, appArmorRestricts: boolean) =>
      namespaceFix('/usr/bin/bwrap', { isContainer, appArmorRestricts });
    expect(fixOn(true, true)).toContain('--security-opt seccomp=unconfined');
    expect(fixOn(false, true)).toMatch(/"\/usr\/bin\/bwrap".*userns.*apparmor_parser -r/);
    expect(fixOn(false, false)).toContain('user.max_user_namespaces');
  });

  test('`required` stops an agent before its first request', async () => {
    const folder = withBrokenSandbox();
    const handle = await folder.start('Bash:"until [ -e go ]; do sleep 0.05; done" -> general-purpose');
    folder.write({ '.tenuto/config.yaml': 'sandbox: required', go: '' });
    expect((await handle.result()).error?.message).toMatch(
      /`sandbox` is required, but .*cannot make a sandbox/,
    );
    expect(world.model.requests).toEqual([]);
  });
});
