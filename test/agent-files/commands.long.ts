import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { spawn } from '@lydell/node-pty';
import { addEndpoint } from '../../project/agents/endpoints';
import { importAgents } from '../../project/agents/import';
import { KEYS } from '../support/terminal';
import { Folder, REPOSITORY, until, useWorld } from '../support/world';

const world = useWorld();

const REVIEWER = `\ufeff---\r
name: reviewer\r
description: Use it after a change. Example: user: "Look at this"\r
tools: Read, Grep\r
model: haiku\r
color: green\r
---\r
You review {everything} twice.\r
`;
const agentFile = (name: string, body = 'Help.') => `---\nname: ${name}\ndescription: Helps\n---\n${body}\n`;
const home = () => new Folder(world, world.home, world.env);
const toolsOf = ({ body }) => body.tools.map(({ name }) => name);

afterEach(() => {
  for (const folder of [world.home, join(world.root, 'project')])
    rmSync(join(folder, '.claude'), { recursive: true, force: true });
});

test("agent files of the project and of the user work as they are, and the project's win", async () => {
  home().write({
    '.claude/agents/team/poet.md': agentFile('poet', 'You rhyme.'),
    '.claude/agents/reviewer.md': agentFile('reviewer', 'You are hidden.'),
  });
  const folder = world.folder({ '.claude/agents/careful.md': REVIEWER, 'a.flow': 'reviewer -> poet' });
  expect((await folder.tenuto('run', 'a.flow')).code).toBe(0);

  const [reviewer, poet] = world.model.requests;
  expect(reviewer.system).toContain('You review {everything} twice.');
  expect(reviewer.system).not.toContain('You are hidden.');
  expect(reviewer.body.model).toBe('claude-haiku-5-5');
  expect(toolsOf(reviewer)).toEqual(['read', 'grep']);
  expect(poet.system).toContain('You rhyme.');
  expect(toolsOf(poet)).toContain('write');
});

test('`agents` says what can run here, and starts no server', async () => {
  const folder = world
    .project({
      '.claude/agents/careful.md': REVIEWER,
      '.claude/agents/binary.md': Buffer.from([0xff, 0xfe]),
      '.tenuto/config.yaml':
        'endpoints: {paid: {url: "http://127.0.0.1:9", keyVariable: PAID_KEY, model: m}}',
    })
    .withEnv({ TENUTO_HOME: 'state' });
  const agents = Object.fromEntries((await folder.json('agents')).map((agent) => [agent.name, agent]));
  expect(agents).toMatchObject({
    Explore: { kind: 'built-in', readOnly: true, runner: 'anthropic', available: true },
    reviewer: { kind: 'file', file: '.claude/agents/careful.md', model: 'haiku', available: true },
    binary: { available: false, problem: expect.stringContaining('UTF-8') },
    codex: { kind: 'program', available: false },
    paid: {
      kind: 'endpoint',
      problem: expect.stringContaining('PAID_KEY'),
      warning: expect.stringContaining('no known price'),
    },
  });

  const { stdout } = await folder.withEnv({ ANTHROPIC_API_KEY: undefined }).tenuto('agents');
  expect(stdout).toMatch(/✗ codex +program +npm install -g @openai\/codex/);
  expect(stdout.match(/ANTHROPIC_API_KEY is not set/g)).toHaveLength(1);
  expect(folder.has('state')).toBe(false);
});

describe('`agents import`', () => {
  test("copies a plugin's agents, and replaces none unasked", async () => {
    const folder = world.project({
      'plugin/agents/careful.md': REVIEWER,
      'plugin/agents/poet.md': agentFile('poet', 'New.'),
      'plugin/agents/README.md': '# Agents',
      'plugin/commands/go.md': agentFile('go'),
      '.claude/agents/mine.md': agentFile('poet', 'Mine.'),
    });
    const first = await folder.tenuto('agents', 'import', 'plugin');
    expect(first.code).toBe(1);
    expect(first.stdout).toBe(
      'added    reviewer  .claude/agents/careful.md\nskipped  poet      .claude/agents/mine.md\n',
    );
    expect(folder.read('.claude/agents/careful.md')).toBe(REVIEWER);
    expect(folder.read('.claude/agents/mine.md')).toContain('Mine.');

    const forced = await folder.json('agents', 'import', 'plugin', '--force');
    expect(forced.map(({ status }) => status)).toEqual(['unchanged', 'replaced']);
    expect(folder.read('.claude/agents/mine.md')).toContain('New.');
  });

  test('--user copies into the home folder', async () => {
    await world.project({ 'poet.md': agentFile('poet') }).tenuto('agents', 'import', 'poet.md', '--user');
    expect(home().read('.claude/agents/poet.md')).toBe(agentFile('poet'));
  });

  test.each([
    ['absent', 'absent does not exist'],
    ['empty', 'empty has no agent file'],
    ['notes.txt', 'notes.txt is not an agent file'],
  ])('refuses %s', (path, message) => {
    const folder = world.project({ 'notes.txt': '' });
    mkdirSync(join(folder.path, 'empty'));
    expect(() => importAgents(folder.client().workspace, path)).toThrow(message);
  });
});

describe('`agents promote`', () => {
  test('writes a file that behaves as the temporary agent did, and cannot change files either', async () => {
    const folder = world.folder();
    const { id } = await folder.run(
      `$scan := {base: "Explore", prompt: "Find keys: all of them.", model: "haiku"}
       $fix := {prompt: "Fix it.", tools: [Read, Edit]}
       $scan -> $fix`,
    );
    expect((await folder.tenuto('agents', 'promote', id)).stderr).toContain('to keep: scan, fix');
    for (const name of ['$scan', 'fix'])
      expect(await folder.json('agents', 'promote', id, name)).toMatchObject({ status: 'added' });

    const tools = [
      { name: 'write', input: { file_path: 'x', content: 'x' } },
      { name: 'bash', input: { command: 'touch x' } },
    ];
    world.model.script = ({ turn, prompt }) => (turn === 1 && prompt === 'scan' ? { tools } : 'Done.');
    expect((await folder.run('scan -> fix')).status).toBe('completed');
    const [scanBefore, fixBefore, scan, , fix] = world.model.requests;
    expect(folder.has('x')).toBe(false);
    expect(scan.body.model).toBe(scanBefore.body.model);
    expect(scan.system).toContain(scanBefore.system.split('all of them.')[0]);
    expect(toolsOf(scanBefore)).toEqual(expect.arrayContaining(toolsOf(scan)));
    expect(fix.body.tools).toEqual(fixBefore.body.tools);
    expect(fix.system.split('Fix it.')[0]).toBe(fixBefore.system.split('Fix it.')[0]);
  });

  test('replaces no file unasked, and says what a file cannot hold', async () => {
    const folder = world.folder();
    const { id } = await folder.run('$poet := {prompt: "Rhyme on {{TOPIC:love}}."}\n$poet');
    home().write({ '.claude/agents/poet.md': 'Mine.' });
    expect((await folder.tenuto('agents', 'promote', id, '--user')).code).toBe(1);
    expect(home().read('.claude/agents/poet.md')).toBe('Mine.');

    const { stdout } = await folder.tenuto('agents', 'promote', id, '--user', '--force');
    expect(stdout).toContain('edit it where it says {{TOPIC}}');
    expect(home().read('.claude/agents/poet.md')).toContain('Rhyme on');
  });
});

const OFFER = `
const tenuto = new (require(${JSON.stringify(join(REPOSITORY, 'dist'))}).Tenuto)();
const { offerPromotion } = require(${JSON.stringify(join(REPOSITORY, 'dist/cli/follow/promote'))});
tenuto.find(process.argv[1]).then((handle) => offerPromotion(handle, tenuto)).finally(() => tenuto.close());`;

test('a terminal offers each temporary agent, and keeps none by default', async () => {
  const folder = world.folder();
  const { id } = await folder.run('$scan := {prompt: "Scan."}\n$fix := {prompt: "Fix."}\n$scan -> $fix');
  const kept = () => ['scan', 'fix'].filter((name) => folder.has(`../.claude/agents/${name}.md`));

  /** Waits for each text, and then types its keys. */
  async function offer(...dialogue: [string, string][]) {
    const child = spawn(process.execPath, ['-e', OFFER, id], {
      cwd: folder.path,
      env: { ...folder.env, TERM: 'xterm' },
    });
    let shown = '';
    child.onData((data) => (shown += data));
    const exit = new Promise((resolve) => child.onExit(resolve));
    for (const [text, keys] of dialogue) {
      await until(() => shown.includes(text));
      child.write(keys);
    }
    expect(await exit).toMatchObject({ exitCode: 0 });
  }

  expect(await folder.spawn(process.execPath, ['-e', OFFER, id]).ended).toEqual({
    code: 0,
    stdout: '',
    stderr: '',
  });
  await offer(['$fix', KEYS.enter]);
  expect(kept()).toEqual([]);
  await offer(['$fix', KEYS.down + KEYS.enter], ['Kept scan', KEYS.ctrlC]);
  expect(kept()).toEqual(['scan']);
});

describe('`agents add`', () => {
  const URL = ['--url', 'http://127.0.0.1:9/v1'];

  test('keeps the comments and line ends of the settings, and replaces nothing unasked', async () => {
    const before = '# Ours\r\nbudget: 5 # low\r\nfallbackModels: [opus, haiku]\r\n';
    const folder = world.project({ '.tenuto/config.yaml': before, 'a.flow': 'groq:"Hi"' });
    const { stderr } = await folder.tenuto(
      'agents',
      'add',
      'groq',
      ...URL,
      '--key-variable',
      'KEY',
      '--model',
      'm',
    );
    expect(stderr).toMatch(/KEY is not set.*m has no known price/s);
    expect(folder.read('.tenuto/config.yaml')).toBe(
      `${before}endpoints:\r\n  groq:\r\n    url: http://127.0.0.1:9/v1\r\n    keyVariable: KEY\r\n    model: m\r\n`,
    );
    expect(await folder.json('check', 'a.flow')).toEqual([]);

    expect((await folder.tenuto('agents', 'add', 'groq', ...URL)).code).toBe(2);
    await folder.tenuto('agents', 'add', 'groq', ...URL, '--price', '0.5,2', '--force');
    expect(folder.read('.tenuto/config.yaml')).toMatch(/input: 0.5\s+output: 2/);
  });

  test.each([undefined, '# Nothing yet\n', 'endpoints: {}\n', '\ufeffbudget: 5\n'])(
    'starts from %j',
    (text) => {
      const { workspace } = world.project(text === undefined ? {} : { '.tenuto/config.yaml': text }).client();
      expect(addEndpoint(workspace, 'local', { url: URL[1], model: 'm' }).warnings).toEqual([]);
      expect(workspace.settings.endpoints.local.model).toBe('m');
    },
  );

  test.each([
    ['codex', {}, 'already means something else'],
    ['bash', {}, 'already means something else'],
    ['my model', {}, 'only letters'],
    ['local', { url: 'localhost:9' }, 'http or https URL'],
    ['local', { url: 'http://me:made-up@127.0.0.1:9' }, 'not in the URL'],
    ['local', { keyVariable: 'sk-made-up' }, 'not the key itself'],
  ])('refuses %s %j', (name, fields, message) => {
    const folder = world.project();
    expect(() => addEndpoint(folder.client().workspace, name, { url: URL[1], ...fields })).toThrow(message);
    expect(folder.has('.tenuto/config.yaml')).toBe(false);
  });
});
