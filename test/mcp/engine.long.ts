import { join } from 'node:path';
import { commitAll } from '../limits/support';
import { type Folder, isRunning, until, useWorld } from '../support/world';

const world = useWorld();

const SERVER = join(__dirname, 'notes-server.js');
const NOTES = { command: 'node', args: [SERVER, 'stdio'] };
const BROKEN = { command: 'node', args: ['-e', 'console.error("no licence"); process.exit(2)'] };

const folderWith = (mcpServers: object) => world.folder({ '.mcp.json': JSON.stringify({ mcpServers }) });
const pidsIn = (folder: Folder) => folder.read('pids').split('\n').filter(Boolean);
const mcpToolsOf = ({ body }) =>
  (body.tools ?? []).map(({ name }) => name).filter((name) => /^mcp/.test(name));

describe('mcp: steps', () => {
  test('a server keeps its state through a run, serves no other run, and ends with it', async () => {
    const folder = folderWith({ notes: NOTES });
    const flow = (text: string) =>
      `mcp:notes:add(text="${text}"):first -> mcp:notes:add(text="after {first}") -> mcp:notes:list():all`;
    const [one, other] = await Promise.all([folder.run(flow('milk')), folder.run(flow('eggs'))]);

    expect(one.vars).toEqual({ first: 'note 1', all: { notes: ['milk', 'after note 1'] } });
    expect(other.output).toEqual({ notes: ['eggs', 'after note 1'] });
    expect(pidsIn(folder).map(isRunning)).toEqual([false, false]);
    expect(world.model.requests).toEqual([]);
  });

  test('a server gets the variables that .mcp.json names, and no others', async () => {
    const env = { TOKEN: '${NOTES_TOKEN}', LEVEL: '${LEVEL:-info}' };
    const folder = folderWith({ notes: { ...NOTES, env } }).write({ '.env': 'NOTES_TOKEN=a b$c\nOTHER=x' });
    const { output } = await folder.withEnv({ UNNAMED: 'x' }).run('mcp:notes:env()');

    expect(output).toMatchObject({ TOKEN: 'a b$c', LEVEL: 'info', HOME: world.home });
    for (const name of ['NOTES_TOKEN', 'OTHER', 'UNNAMED', 'ANTHROPIC_API_KEY'])
      expect(output).not.toHaveProperty(name);
  });

  test("text becomes what the tool's schema asks for, and a secret stays out of history", async () => {
    const folder = folderWith({ notes: NOTES });
    const run = await folder.run(
      `---\nparams: {PIN: {secret: true}}\n---\nBash:"echo 21":n -> mcp:notes:double(n="{n}"):twice ->
       mcp:notes:add(text="{{PIN}}") -> mcp:notes:list():all -> Bash(stdin="{all.notes[0]}"):"cat > pin"`,
      { params: { PIN: 'open-sesame' } },
    );
    expect(run.vars.twice).toBe('42');
    expect(folder.read('pin')).toBe('open-sesame');
    const history = JSON.stringify(await folder.history(run.id));
    const payloads = [...history.matchAll(/"data":"(.*?)"/g)].map(([, data]) => atob(data)).join();
    expect(payloads).toContain('twice');
    expect(payloads).not.toContain('open-sesame');
  });

  test('each kind of failure fails its step and says why, and a dead server starts again', async () => {
    const failing = [
      'notes:refuse()',
      'notes:double(n="many")',
      'notes:erase()',
      'notes:crash()',
      'broken:add()',
      'absent:add()',
    ];
    const flow = failing.map((step) => `[mcp:${step} (if passed):ok~>] -> `).join('');
    const folder = folderWith({ notes: NOTES, broken: BROKEN, absent: { command: 'no-such-program' } });
    const run = await folder.run(`${flow} mcp:notes:double(n=2)`);

    expect(run.steps.map(({ error }) => error)).toEqual([
      'the notebook is full',
      expect.stringContaining('expected number'),
      expect.stringContaining('`notes` has no tool `erase`. It has: add, list'),
      expect.stringMatching(/`notes` did not finish crash.*code 3.*out of ink/s),
      expect.stringMatching(/`broken` did not start.*code 2.*no licence/s),
      expect.stringMatching(/`absent` did not start.*no-such-program: not found/s),
      undefined,
    ]);
    expect(run.output).toBe('4');
  });

  test('a server that never answers is given up and ended', async () => {
    const folder = folderWith({ mute: { command: 'sh', args: ['-c', 'echo $$ > pids; exec sleep 600'] } });
    const run = await folder.withEnv({ MCP_TIMEOUT: '300' }).run('mcp:mute:add()');
    expect(run.error?.message).toBe('the MCP server `mute` did not start: no answer in 0.3 s');
    expect(pidsIn(folder).map(isRunning)).toEqual([false]);
  });

  test("cancelling a run ends its server, and not another run's", async () => {
    const [doomed, spared] = [folderWith({ notes: NOTES }), folderWith({ notes: NOTES })];
    const cancelled = await doomed.start('mcp:notes:hang(log="log")');
    const other = await spared.start('mcp:notes:add(text="kept") -> @review -> mcp:notes:list()');
    await until(() => doomed.has('log'));
    await other.nextQuestion();
    await cancelled.cancel();

    expect((await cancelled.result()).status).toBe('cancelled');
    expect(pidsIn(doomed).map(isRunning)).toEqual([false]);
    await other.answer({ decision: 'approve' });
    expect((await other.result()).output).toEqual({ notes: ['kept'] });
  });

  test('a server dies with its worker, and only a call that is safe to repeat is repeated', async () => {
    const folder = folderWith({ notes: NOTES });
    const tools = [{ name: 'mcp__notes__hang', input: { log: 'agent' } }];
    world.model.script = ({ turn }) => (turn === 1 ? { tools } : 'Noted.');
    const handle = await folder.start(
      'mcp:notes:hang(log="once") || mcp:notes:hang_safely(log="twice") || general-purpose',
    );
    await until(() => ['once', 'twice', 'agent'].every((log) => folder.has(log)));
    const { workerPid } = await folder.client().services.up();
    process.kill(workerPid!, 'SIGKILL');
    await until(() => !isRunning(pidsIn(folder)[0]));
    await folder.client().services.up();

    const { steps } = await handle.result();
    expect(steps.map(({ status }) => status)).toEqual(['failed', 'passed', 'passed']);
    expect(steps[0].error).toMatch(/interrupted.*not repeated/);
    expect(world.model.requests.at(-1)?.toolResults).toEqual([{ content: steps[0].error, isError: true }]);
    expect(['once', 'twice', 'agent'].map((log) => folder.read(log))).toEqual([
      'called\n',
      'called\ncalled\n',
      'called\n',
    ]);
  });
});

test("in a worktree, the checkout's .mcp.json starts servers that work on the worktree", async () => {
  const folder = world.project({ '.gitignore': 'pids', '.mcp.json': '{}', 'docs/a': '' });
  commitAll(folder);
  const docs = { ...NOTES, args: [...NOTES.args, join(folder.path, 'docs')] };
  folder.write({ '.mcp.json': JSON.stringify({ notes: NOTES, docs }) });
  const tools = [{ name: 'mcp__docs__save', input: { name: 'agent' } }];
  world.model.script = ({ turn }) => (turn === 1 ? { tools } : 'Done.');
  const run = await folder.run(
    `mcp:notes:save(name="before"):first -> mcp:docs:list() -> worktree(merge=false) => [
       Bash:"echo broken > .mcp.json" -> mcp:notes:save(name="step") -> general-purpose -> Bash:"ls step docs/agent"
     ] -> worktree => [ mcp:notes:save(name="merged"):pid ] -> mcp:notes:save(name="after"):last ->
     Bash:"while kill -0 {pid}; do sleep 0.1; done"`,
  );
  expect(run.error).toBeNull();
  expect(run.vars.last).toBe(run.vars.first);
  const names = ['before', 'step', 'docs/agent', 'merged', 'after'];
  expect(names.filter((name) => folder.has(name))).toEqual(['before', 'merged', 'after']);
});

test('the servers of worktrees that are left unmerged do not pile up', async () => {
  const folder = world.project({ '.gitignore': 'pids', '.mcp.json': JSON.stringify({ notes: NOTES }) });
  commitAll(folder);
  const run = await folder.run(
    `mcp:notes:add(text="kept") -> worktree(merge=false) => [ mcp:notes:save(name="a"):first ] -> Bash:"seq 16":n ->
     each({n}, limit=2) => [ worktree(merge=false) => [ mcp:notes:list() ] ] ->
     Bash(timeout=10s):"while kill -0 {first}; do sleep 0.1; done" -> mcp:notes:list()`,
  );
  expect(run).toMatchObject({ error: null, output: { notes: ['kept'] } });
});

describe('over HTTP', () => {
  const NOTES_TOKEN = 'made-up-token';

  async function remote(mode: string) {
    const server = world.folder().withEnv({ NOTES_TOKEN }).spawn('node', [SERVER, mode]);
    const PORT = await until(() => server.output.stdout.trim());
    const headers = { Authorization: 'Bearer ${NOTES_TOKEN}' };
    const folder = folderWith({ notes: { type: 'http', url: 'http://127.0.0.1:${PORT}/mcp', headers } });
    return { server, folder: folder.withEnv({ PORT, NOTES_TOKEN }) };
  }

  test('a session lasts through the run, is renewed if the server forgets it, and is closed', async () => {
    const { server, folder } = await remote('sessions');
    const handle = await folder.start(
      'mcp:notes:add(text="a") -> mcp:notes:list():before -> @review -> mcp:notes:add(text="b")',
    );
    await handle.nextQuestion();
    server.child.kill('SIGHUP');
    await until(() => server.output.stdout.includes('sessions forgotten'));
    await handle.answer({ decision: 'approve' });

    expect(await handle.result()).toMatchObject({ vars: { before: { notes: ['a'] } }, output: 'note 1' });
    await until(() => server.output.stdout.includes('session closed'));
  });

  test('a server of the newest protocol works, and its refusal does not show the key', async () => {
    const { folder } = await remote('stateless');
    expect((await folder.run('mcp:notes:double(n=4)')).output).toBe('8');
    const { error } = await folder.withEnv({ NOTES_TOKEN: 'a-wrong-token' }).run('mcp:notes:double(n=4)');
    expect(error?.message).toMatch(/`notes` could not be reached.*401/);
    expect(error?.message).not.toContain('a-wrong-token');
  });

  test.each(['sessions', 'stateless'])('a server that dies in a call fails the step (%s)', async (mode) => {
    const { folder } = await remote(mode);
    expect((await folder.run('mcp:notes:crash()')).error?.message).toContain('did not finish crash');
  });
});

describe('agents', () => {
  test("use a server's tools, share its state with steps, and do without a broken one", async () => {
    world.model.script = (request) => {
      const draw = mcpToolsOf(request).find((name) => name.includes('draw'));
      const names = [draw, 'mcp__notes__refuse', 'mcp__notes__erase'];
      const tools = [
        { name: 'mcp__notes__add', input: { text: 'hi' } },
        ...names.map((name) => ({ name, input: {} })),
      ];
      return request.turn === 1 ? { tools } : 'Done.';
    };
    const folder = folderWith({
      notes: NOTES,
      broken: BROKEN,
      keyed: { ...NOTES, env: { KEY: '${UNSET}' } },
    });
    const run = await folder.run('general-purpose -> mcp:notes:list()');

    expect(run.output).toEqual({ notes: ['hi'] });
    const { toolResults, body } = world.model.requests[1];
    expect(toolResults).toEqual([
      { content: 'note 1', isError: false },
      { content: '[image/png]', isError: false },
      { content: 'the notebook is full', isError: true },
      { content: 'You have no tool named mcp__notes__erase.', isError: true },
    ]);
    expect(JSON.stringify(body.messages.at(-1))).toContain('"media_type":"image/png"');
    const { stdout, stderr } = await folder.tenuto('logs', run.id);
    expect(stdout + stderr).toContain('no licence');
    expect(stdout + stderr).toContain('`keyed` needs UNSET');
  });

  test('are shown the ends of a long result, and can search the rest', async () => {
    world.model.script = ({ turn, toolResults }) => {
      if (turn === 1) return { tools: [{ name: 'mcp__notes__list', input: {} }] };
      const path = /all of it in (.*)\]/.exec(toolResults[0].content)?.[1];
      return path
        ? { tools: [{ name: 'grep', input: { pattern: '^10000$', path } }] }
        : toolResults[0].content;
    };
    const run = await folderWith({ notes: NOTES }).run(
      'Bash:"seq 20000":n -> mcp:notes:add(text="{n}") -> Explore',
    );
    expect(world.model.requests[1].toolResults[0].content).not.toContain('10000');
    expect(run.output).toContain('10000:10000');
  });

  test('get only the tools that they may use, and cannot call the others', async () => {
    const tools = [{ name: 'mcp__notes__add', input: { text: 'hi' } }];
    world.model.script = ({ turn }) => (turn === 1 ? { tools } : 'Done.');
    const run = await folderWith({ notes: NOTES }).run(
      'Explore -> general-purpose(tools=[Read, mcp__notes__double]) -> mcp:notes:list()',
    );
    const [explore, , limited] = world.model.requests.map(mcpToolsOf);
    expect(explore).toEqual([
      'mcp__notes__list',
      'mcp__notes__double',
      'mcp__notes__env',
      expect.stringMatching(/^mcp__notes__draw_pixel/),
    ]);
    expect(limited).toEqual(['mcp__notes__double']);
    expect(run.output).toEqual({ notes: [] });
  });

  test('a judge, and an agent with no MCP tool, start no server', async () => {
    const folder = folderWith({ notes: NOTES });
    await folder.run('general-purpose(tools=[Read]) (if "it rains")~> @stop');
    expect(world.model.requests.length).toBeGreaterThan(1);
    expect(folder.has('pids')).toBe(false);
  });
});

test.each([
  [
    'an unknown server',
    { notes: NOTES },
    'mcp:note:add()',
    'mcp:note:add on line 1 cannot run: there is no MCP server called `note` in .mcp.json. There are: notes',
  ],
  ['a missing variable', { notes: { command: '${TOOL}' } }, 'mcp:notes:add()', '`notes` needs TOOL'],
  [
    'an unfinished server',
    { notes: { args: [] } },
    'mcp:notes:add()',
    '`notes` needs a "command" or a "url"',
  ],
  ['a broken file', [], 'Explore(tools=[mcp__notes])', '.mcp.json is not valid'],
])('%s is reported before the run starts', async (_, servers, flow, message) => {
  await expect(folderWith(servers).start(flow)).rejects.toThrow(message);
});

test('what is broken in .mcp.json stops no step that does without it', async () => {
  const unfinished = folderWith({ later: { type: 'http', url: '' }, notes: NOTES });
  expect(await unfinished.run('mcp:notes:add(text="a") -> Explore')).toMatchObject({ status: 'completed' });
  expect(await world.folder({ '.mcp.json': '{' }).run('Explore')).toMatchObject({ status: 'completed' });
});

test("a server that Claude Code's settings disable is not started for an agent", async () => {
  const settings = JSON.stringify({ disabledMcpjsonServers: ['my notes'] });
  const folder = folderWith({ 'my notes': NOTES }).write({ '.claude/settings.local.json': settings });
  expect(await folder.run('general-purpose')).toMatchObject({ status: 'completed' });
  expect([mcpToolsOf(world.model.requests[0]), pidsIn(folder)]).toEqual([[], []]);
});
