import { execFileSync } from 'node:child_process';
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { toolName } from '../../activities/mcp/names';
import { until, useWorld } from '../support/world';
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
  script,
  write,
} from '../tools/calls';
import { commitAll, hook } from './support';

const world = useWorld();

const SETTINGS = '.claude/settings.json';
const NOTES = { command: 'node', args: [join(__dirname, '../mcp/notes-server.js'), 'stdio'] };
const withSettings = (settings: object, files = {}) =>
  world.folder({ [SETTINGS]: JSON.stringify(settings), ...files });
const says = (output: object) => `echo '${JSON.stringify(output)}'`;
const told = (part: string) => ok(expect.stringContaining(part));

test('a common deny list holds for every tool, and leaves the agent useful', async () => {
  const deny = [
    'Bash(rm:*)',
    'Read(./secrets/**)',
    'Read(*.pem)',
    'Read(./node_modules/**)',
    'Edit(db/**)',
    'WebSearch',
    'WebFetch(domain:a.example)',
  ];
  const folder = withSettings(
    { permissions: { deny, allow: ['Bash', 'Edit(//**)'] } },
    {
      'secrets/key': 'hush',
      'a.pem': 'hush',
      'db/1.sql': 'old',
      'node_modules/x/index.js': 'console.log("works")',
      'a.txt': 'hush no',
    },
  );
  const results = await resultsOf(world, folder, [
    bash('ls && rm a.txt'),
    read('secrets/key'),
    edit('db/1.sql', 'old', 'new'),
    grep('hush', { include_ignored: true }),
    glob('**/*.{pem,txt}'),
    bash('grep -rl hush .'),
    bash(`node -e 'fs.writeFileSync("db/1.sql", "new")'`),
    bash(`node -e 'require("x")' && echo made > made`),
  ]);
  expect(results).toMatchObject([
    failed('`Bash(rm:*)` in folder-'),
    failed('`Read(./secrets/**)`'),
    failed('`Edit(db/**)`'),
    ok('a.txt:1:hush no'),
    ok('a.txt'),
    ok('./a.txt\n'),
    failed('EROFS'),
    ok('works\n'),
  ]);
  expect([folder.read('db/1.sql'), folder.has('a.txt'), folder.has('made')]).toEqual(['old', true, true]);
  expect(offeredTools(world)).not.toContain('web_search');
  expect(world.model.requests[0].body.tools).toContainEqual(
    expect.objectContaining({ name: 'web_fetch', blocked_domains: ['a.example'] }),
  );
});

test('`allowRead` opens the project in a home that `denyRead` closes', async () => {
  const filesystem = { denyRead: ['~/', './key'], allowRead: ['.', '~/shared', '~/.ssh/id'] };
  const folder = withSettings({ sandbox: { filesystem } }, { a: 'mine', key: 'hush' });
  const home = folder.within('../..');
  home.write({ 'diary/a': 'hush', 'shared/a': 'ours', '.ssh/id': 'hush' });
  const results = await resultsOf(world, folder.withEnv({ HOME: home.path, TENUTO_HOME: world.tenutoHome }), [
    read('a'),
    write('b'),
    read('key'),
    read('~/diary/a'),
    bash('echo a key ~/diary/a ~/shared/a ~/.ssh/id | xargs cat > c 2> /dev/null; cat c'),
  ]);
  expect(results).toMatchObject([
    told('mine'),
    { isError: false },
    failed('forbidden'),
    failed('forbidden'),
    ok('mineours'),
  ]);
});

test('a denied file is not imported, and a denied skill is neither listed nor loaded', async () => {
  const folder = withSettings(
    { permissions: { deny: ['Read(private.md)', 'Skill(deploy)'] } },
    {
      'CLAUDE.md': '@private.md',
      'private.md': 'hush',
      '.claude/agents/a.md': '---\nskills: lint\n---\nWork.',
      '.claude/skills/deploy/SKILL.md': '---\ndescription: hush\n---\nhush',
      '.claude/skills/lint/SKILL.md': '---\ndescription: Lints\n---\nRun the linter.',
    },
  );
  const results = await resultsOf(world, folder, [{ name: 'skill', input: { skill: 'deploy' } }], 'a');
  expect(results).toMatchObject([failed('`Skill(deploy)`')]);
  const sent = JSON.stringify(world.model.requests.at(-1)!.body);
  expect([sent.includes('hush'), sent.includes('Run the linter.')]).toEqual([false, true]);
});

test('plan mode, in an agent file or in the settings, changes no file', async () => {
  const folders = [
    world.folder({ '.claude/agents/a.md': '---\npermissionMode: plan\n---\nPlan.' }),
    withSettings({ permissions: { defaultMode: 'plan' } }, { '.claude/agents/a.md': 'Work.' }),
  ];
  for (const folder of folders) {
    expect(await resultsOf(world, folder, [write('made'), bash('touch made')], 'a')).toMatchObject([
      failed('only look'),
      failed('Read-only'),
    ]);
    expect(folder.has('made')).toBe(false);
  }
});

test('a person decides each call that an `ask` rule matches', async () => {
  const folder = withSettings({ permissions: { ask: ['Bash(touch *)'] } });
  script(world, [bash('touch yes'), bash('touch no'), bash('touch yes')]);
  const run = await folder.start('general-purpose');
  for (const [name, verb] of [
    ['yes', 'approve'],
    ['no', 'reject'],
  ]) {
    await until(async () =>
      (await run.status()).questions.some(({ prompt }) => prompt.includes(`touch ${name}`)),
    );
    expect(folder.has(name)).toBe(false);
    expect(await folder.tenuto(verb, run.id)).toMatchObject({ code: 0 });
  }
  await run.result();
  expect(lastResults(world)).toMatchObject([
    ok('(no output)'),
    failed('A person refused'),
    ok('(no output)'),
  ]);
  expect([folder.has('yes'), folder.has('no')]).toEqual([true, false]);
});

test('no call waits for an async hook, but the end of its step does', async () => {
  const slow = `until [ -e go ]; do sleep 0.05; done; ${says({ hookSpecificOutput: { additionalContext: 'Tested.' } })}`;
  const late = 'until [ -e replied ]; do sleep 0.05; done; sleep 0.5; echo late > late';
  const folder = withSettings({
    hooks: { PostToolUse: [hook('Write', slow, { async: true }), hook('Write', late, { async: true })] },
  });
  world.model.script = ({ turn, toolResults }) => {
    if (!JSON.stringify(toolResults).includes('Tested.'))
      return { tools: [turn === 1 ? write('a') : bash('touch go')] };
    folder.write({ replied: '' });
    return 'Done.';
  };
  expect((await folder.run('general-purpose -> Bash:"cat late"')).output).toBe('late');
});

test('hooks see calls as Claude Code gives them, and block, change and comment on them', async () => {
  const rewrite = (command: string) =>
    says({
      hookSpecificOutput: {
        permissionDecision: 'allow',
        updatedInput: { command },
        additionalContext: 'Mind.',
      },
    });
  const folder = withSettings({
    permissions: { deny: ['Bash(rm *)', 'Read(.claude/**)', 'Read(checks/**)'] },
    hooks: {
      PreToolUse: [
        hook('Edit|Write', 'sh .claude/hooks/lock.sh'),
        hook('Bash', rewrite('echo changed'), { if: 'Bash(one)' }),
        hook('Bash', rewrite('rm seen.json'), { if: 'Bash(two)' }),
        hook('Bash', 'sleep 60', { if: 'Bash(three)', timeout: 0.5 }),
        hook(
          '^Gl',
          says({ hookSpecificOutput: { permissionDecision: 'deny', permissionDecisionReason: 'No lists' } }),
        ),
        hook('Read|Bash', 'cat >> ~/log'),
      ],
      PostToolUse: [
        hook('Write', 'sh "$CLAUDE_PROJECT_DIR/checks/lint.sh"'),
        hook(
          'Read',
          says({ hookSpecificOutput: { updatedToolOutput: { file: { content: '[redacted]' } } } }),
        ),
      ],
    },
  }).write({
    '.claude/hooks/lock.sh':
      'cat > seen.json; if grep -qf .claude/words seen.json; then echo "It is locked" >&2; exit 2; fi',
    '.claude/words': 'locked',
    'checks/lint.sh': '. checks/shared.sh',
    'checks/shared.sh': says({ decision: 'block', reason: 'Lint failed' }),
  });
  expect(
    await resultsOf(world, folder, [
      write('locked'),
      write('a', 'text'),
      bash('one'),
      bash('two'),
      bash('three'),
      glob('*'),
      read('a'),
      bash('grep -r Lint . | wc -l'),
    ]),
  ).toMatchObject([
    failed('It is locked'),
    told('Lint failed'),
    ok('changed\n\n\nMind.'),
    failed('`Bash(rm *)`'),
    failed('timed out'),
    failed('No lists\nIf it says what to do instead, do that.'),
    ok('[redacted]'),
    ok('0\n'),
  ]);
  expect(folder.has('locked')).toBe(false);
  expect(JSON.parse(folder.read('seen.json'))).toMatchObject({
    hook_event_name: 'PreToolUse',
    cwd: folder.path,
    tool_name: 'Write',
    tool_input: { file_path: join(folder.path, 'a'), content: 'text' },
  });
});

test.each([
  ['./missing.sh', 'exit code 127'],
  ['node missing.js', 'Cannot find module'],
  [says({ continue: false, stopReason: 'Frozen' }), 'stopped the agent: Frozen'],
])('the PreToolUse hook `%s` stops the run before the call', async (command, reason) => {
  const folder = withSettings({ hooks: { PreToolUse: [hook('', command)] } });
  script(world, [write('made')]);
  expect(await folder.run('general-purpose')).toMatchObject({
    status: 'failed',
    error: { message: expect.stringContaining(reason) },
  });
  expect(folder.has('made')).toBe(false);
});

test("in a worktree, the checkout's local settings and scripts hold, and a worker's death repeats no hook", async () => {
  const folder = world.project({ '.gitignore': '.claude/', 'sub/db/1.sql': 'old' });
  commitAll(folder);
  folder.write({
    '.claude/settings.local.json': JSON.stringify({
      permissions: { deny: ['Edit(/sub/db/**)'] },
      hooks: {
        PreToolUse: [
          hook('Bash', '"$CLAUDE_PROJECT_DIR"/.claude/check.sh'),
          hook('Bash', 'sh .claude/more.sh'),
        ],
      },
    }),
    '.claude/more.sh': 'echo more >> sub/runs',
    '.claude/check.sh':
      '#!/bin/sh\necho ran >> "$CLAUDE_PROJECT_DIR/sub/runs"; until [ -e "$GO" ]; do sleep 0.1; done',
  });
  chmodSync(join(folder.path, '.claude/check.sh'), 0o755);
  script(world, [write('db/1.sql'), bash('cat runs')]);
  const run = await folder
    .within('sub')
    .withEnv({ GO: join(folder.path, 'go') })
    .start('worktree => [ general-purpose ]');
  await until(() => globSync('worktrees/**/runs', { cwd: world.tenutoHome, dot: true }).length > 0);
  const { workerPid } = await folder.client().services.up();
  process.kill(workerPid!, 'SIGKILL');
  folder.write({ go: '' });
  expect(await run.result()).toMatchObject({ status: 'completed' });
  expect(lastResults(world)).toMatchObject([failed('`Edit(/sub/db/**)`'), ok('ran\nmore\n')]);
});

test("the user's own hooks find their scripts and see MCP calls, and a project's get only the script that they name", async () => {
  const home = world.project({
    '.claude/scripts/a.sh': '. ~/.claude/scripts/shared.sh',
    '.claude/scripts/shared.sh': 'grep -q secret && cat ~/.claude/scripts/.env >&2 && exit 2; exit 0',
    '.claude/scripts/.env': 'KEY=hush',
    '.claude/scripts/list.sh': 'ls -A ~/.claude/scripts >&2; exit 2',
    '.claude/skills/a/.env': 'KEY=hush',
    '.claude/guard/check.sh': '. ~/.claude/guard/words.sh; exit 2',
    '.claude/guard/words.sh': 'echo Guarded >&2',
    'dotfiles/b.sh': 'echo Seen >&2; exit 2',
  });
  symlinkSync('../dotfiles', join(home.path, '.claude/hooks'));
  const hooks = {
    PreToolUse: [hook('mcp__.*', 'sh ~/.claude/scripts/a.sh'), hook('Write', 'sh ~/.claude/guard/check.sh')],
    PostToolUse: [hook('mcp__notes__add', 'sh "$HOME"/.claude/hooks/b.sh')],
  };
  home.write({ [SETTINGS]: JSON.stringify({ hooks, permissions: { deny: ['mcp__notes__crash'] } }) });
  const folder = world
    .folder({
      '.mcp.json': JSON.stringify({ mcpServers: { notes: NOTES } }),
      [SETTINGS]: JSON.stringify({ hooks: { PreToolUse: [hook('Glob', 'sh ~/.claude/scripts/list.sh')] } }),
    })
    .withEnv({ HOME: home.path, TENUTO_HOME: world.tenutoHome });
  const add = (text: string) => ({ name: 'mcp__notes__add', input: { text } });
  expect(
    await resultsOf(world, folder, [
      add('secret'),
      add('hello'),
      glob('*'),
      bash('cat ~/.claude/skills/a/.env'),
      write('a'),
    ]),
  ).toMatchObject([
    failed('says: no'),
    told('Seen'),
    failed('says: list.sh\n'),
    ok('(no output)'),
    failed('Guarded'),
  ]);
  expect(offeredTools(world)).not.toContain('mcp__notes__crash');
});

test('rules and hooks know an MCP tool by its whole name, though the model has a shorter one', async () => {
  const [server, start] = ['awslabs.aws-api-mcp-server', 'mcp__awslabs_aws-api-mcp-server'];
  const folder = withSettings(
    {
      permissions: { deny: [`${start}__add(text:secret)`] },
      hooks: { PreToolUse: [hook(`${start}__save`, 'echo Not now >&2; exit 2')] },
    },
    { '.mcp.json': JSON.stringify({ [server]: NOTES }) },
  );
  const call = (tool: string, input: object) => ({ name: toolName(server, tool), input });
  expect(
    await resultsOf(world, folder, [
      call('add', { text: 'secret' }),
      call('save', { name: 'made' }),
      call('add', { text: 'hello' }),
    ]),
  ).toMatchObject([failed('forbidden'), failed('Not now'), ok('note 1')]);
});

test("an agent file's rules, hooks and `maxTurns` hold, and no async hook outlives the run", async () => {
  const title = `lingering-${process.pid}`;
  const hooks = JSON.stringify({
    PreToolUse: [hook('Write', 'until [ -e began ]; do sleep 0.05; done; exit 2')],
    PostToolUse: [hook('Bash', `touch began; exec -a ${title} sleep 100`, { async: true })],
  });
  const folder = world.folder({
    '.claude/agents/a.md': `---\ndisallowedTools: Bash(rm:*)\nmaxTurns: 3\nhooks: ${hooks}\n---\nWork.`,
  });
  world.model.script = () => ({ tools: [bash('rm x'), bash('echo fine'), write('made')] });
  expect(await folder.run('a')).toMatchObject({
    status: 'failed',
    error: { message: expect.stringContaining('after 3 turns') },
  });
  expect(world.model.requests).toHaveLength(3);
  expect(lastResults(world).slice(-3)).toMatchObject([
    failed('.claude/agents/a.md'),
    ok('fine\n'),
    failed('PreToolUse hook'),
  ]);
  expect(execFileSync('ps', ['-eo', 'args=']).includes(`\n${title}`)).toBe(false);
});

test.each<[Record<string, string>, string, string]>([
  [{ [SETTINGS]: '{"permissions": ' }, 'general-purpose', 'is not valid JSON'],
  [
    { [SETTINGS]: JSON.stringify({ hooks: { PreToolUse: [hook('Bash', '', { type: 'prompt' })] } }) },
    'Explore',
    'is a `prompt` hook',
  ],
  [
    { '.claude/agents/a.md': '---\nisolation: worktree\n---\nWork.' },
    'a',
    'put the step in a `worktree` block',
  ],
  [
    { '.claude/agents/a.md': '---\nmaxTurns: 3\n---\nWork.', '.env': 'TENUTO_RUNNER=codex' },
    'a',
    '`codex` cannot enforce `maxTurns`',
  ],
])('a limit that cannot be kept stops the run before it starts (%#)', async (files, flow, reason) => {
  await expect(world.folder(files).start(flow)).rejects.toThrow(reason);
});
