import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listAgentFiles } from '../../project/agents/read';
import { sandbox } from '../project/sandbox';

function agentIn(content: string | Buffer) {
  const { cwd } = sandbox({ '.claude/agents/file.md': '' });
  writeFileSync(join(cwd, '.claude/agents/file.md'), content);
  return listAgentFiles(cwd).find(({ name }) => name === 'careful');
}

const withKeys = (keys: string) => `---\nname: careful\ndescription: Use when: asked\n${keys}\n---\nLook.`;
const HOOKS =
  'hooks:\n\tPreToolUse:\n\t\t- matcher: Bash\n\t\t  hooks:\n\t\t\t- {type: command, command: ./check, timeout: 5}';

test.each<[string, object]>([
  ['permissionMode: plan', { readOnly: true }],
  ['permission-mode: "plan" # only', { readOnly: true }],
  ['readonly: true', { readOnly: true }],
  ['permissionMode: bypassPermissions\ncolor: red', { readOnly: undefined, limits: undefined }],
  [
    'permissionMode: dontAsk\nmax_turns: "7"\nisolation: worktree',
    { limits: { dontAsk: true, maxTurns: 7, isolation: true } },
  ],
  ['allowed-tools: Read Grep Bash(git diff:*)', { tools: ['Read', 'Grep', 'Bash(git diff:*)'] }],
  ['tools: [Read, Bash(git add, git commit)]', { tools: ['Read', 'Bash(git add, git commit)'] }],
  ['tools: []', { tools: [] }],
  ['skills:\n  - deploy\n  - lint', { skills: ['deploy', 'lint'] }],
  ['tools: *', { tools: undefined }],
  ['disallowedTools: Write Edit, Bash (rm *)', { disallowedTools: ['Write', 'Edit', 'Bash(rm *)'] }],
  ['disallowed_tools:\n- Write\n- mcp__db', { disallowedTools: ['Write', 'mcp__db'] }],
  [
    HOOKS,
    {
      limits: {
        hooks: [{ event: 'PreToolUse', matcher: 'Bash', handler: { command: './check', timeout: 5 } }],
      },
    },
  ],
])('an agent file with %j keeps that limit', (keys, expected) => {
  expect(agentIn(withKeys(keys))).toMatchObject({ ...expected, problem: undefined });
});

test('front matter may be indented', () => {
  expect(agentIn('---\n  name: careful\n  tools: Read\n---\nLook.')).toMatchObject({ tools: ['Read'] });
});

test('instructions may speak of tools', () => {
  expect(agentIn(`${withKeys('model: haiku')}\n\n---\ntools: many\n---`)).toMatchObject({
    tools: undefined,
    problem: undefined,
  });
});

test.each<[string | Buffer, string]>([
  [withKeys('tools:\n  write: false'), '`tools` must be a list'],
  [withKeys('disallowedTools: [Write, Edit'), 'is not a rule'],
  [withKeys('tools:'), '`tools` is empty'],
  [withKeys('disallowedTool: Write'), 'Did you mean'],
  [withKeys('permissionMode: readonly'), '`permissionMode` must be one of'],
  [withKeys('permisionMode: plan'), 'Did you mean'],
  [withKeys('maxTurns: few'), '`maxTurns` must be a whole number'],
  [withKeys('hooks:\n  PreToolUse: ./check'), 'hooks.PreToolUse'],
  [withKeys('permission:\n  edit: deny'), '`permission` is not a limit that Tenuto can read'],
  [withKeys('deniedTools: Bash'), '`deniedTools` is not a limit'],
  [withKeys('tools: Read\nallowed-tools: Bash'), 'given twice'],
  [withKeys('  tools: Read'), '`tools` must be at the start of a line'],
  ['---\nname: careful\ntools: Read\n\nLook.', 'a line of `---` before and after'],
  [`<!-- Ours -->\n${withKeys('tools: Read')}`, 'must start on the first line'],
  ['name: careful\ntools: Read\n---\nLook.', 'must start on the first line'],
  [Buffer.from(`\ufeff${withKeys('tools: Read')}`, 'utf16le'), 'not UTF-8'],
  [Buffer.from(withKeys('tools: Read'), 'utf16le'), 'not UTF-8'],
  [Buffer.from(withKeys('tools: Read\ncolor: café'), 'latin1'), 'not UTF-8'],
])('a limit that cannot be read is a problem, under the name that steps use (%#)', (content, problem) => {
  expect(agentIn(content)?.problem).toContain(problem);
});

test("agent files come from each folder up to the repository's top and from CLAUDE_CONFIG_DIR, the nearest first", () => {
  const { cwd } = sandbox({
    '.git/HEAD': '',
    '.claude/agents/both.md': 'Top.',
    '.claude/agents/top.md': 'Top.',
    'app/.claude/agents/both.md': 'Near.',
    '~/work/agents/mine.md': 'Mine.',
    '~/.claude/agents/other.md': 'Of another profile.',
  });
  mkdirSync(join(cwd, 'app/src/.tenuto'), { recursive: true });
  const agents = listAgentFiles(join(cwd, 'app/src'), { CLAUDE_CONFIG_DIR: join(cwd, '../home/work') });
  expect(agents.map(({ name, instructions }) => `${name} ${instructions}`)).toEqual([
    'both Near.',
    'top Top.',
    'mine Mine.',
  ]);
});
