import { join } from 'node:path';
import { openWorkspace } from '../../features';
import { listAgentFiles } from '../../project/agents/read';
import { compileText } from '../../project/flows';
import { addressOf, readMcpEntries } from '../../project/mcp';
import { sandbox } from './sandbox';

const withAgent = (keys: string) =>
  sandbox({ '.claude/agents/a.md': `---\ndescription: Looks\n${keys}\n---\nLook.` }).cwd;

test.each([
  'Tools: Read\nMODEL: haiku',
  'tools:Read\nmodel : haiku',
  '"tools": Read\nmodel: haiku\nmode: subagent\ncolor: red',
])('an agent file with %j keeps its tools and its model', (keys) => {
  expect(listAgentFiles(withAgent(keys))).toMatchObject([
    { tools: ['Read'], model: 'haiku', problem: undefined },
  ]);
});

test.each([
  ['tool: Read', '`tool` is not a known key. Did you mean `tools`?'],
  ['modle: haiku', '`modle` is not a known key. Did you mean `model`?'],
  ['tools: Read\nTools: Bash', '`tools` is given twice'],
])('an agent file with %j stops only the flows that use it', (keys, problem) => {
  const cwd = withAgent(keys);
  expect(compileText('a:"Go"', 'f.flow', openWorkspace({ cwd })).diagnostics).toMatchObject([
    { severity: 'error', hint: `.claude/agents/a.md: ${problem}` },
  ]);
  expect(compileText('Plan:"Go"', 'f.flow', openWorkspace({ cwd })).diagnostics).toEqual([]);
});

test('an MCP server does not start without its misspelt arguments', () => {
  const mcpServers = { a: { command: 'db', arg: ['--read-only'] }, b: { command: 'db', timeout: 5 } };
  const [a, b] = readMcpEntries(sandbox({ '.mcp.json': JSON.stringify({ mcpServers }) }).cwd);
  expect(() => addressOf(a, {})).toThrow(
    'the MCP server `a` has the unknown key "arg". Did you mean "args"?',
  );
  expect(addressOf(b, {})).toMatchObject({ command: 'db' });
});

test.each([
  [{ '.env': 'TENUTO_BUDGT=2' }, 'the variable TENUTO_BUDGT is not a setting. Did you mean TENUTO_BUDGET?'],
  [{ '.env': 'tenuto_sandbox=required' }, 'Did you mean TENUTO_SANDBOX?'],
  [{ '.tenuto/config.yml': 'budget: 2' }, `${join('.tenuto', 'config.yml')} is not read`],
  [{ '.tenuto/config.yaml': 'budgt: 2' }, 'budgt'],
])('no run starts with %j', (files, problem) => {
  const { status, stdout, stderr } = sandbox({ ...files, 'f.flow': 'Bash:"true"' }).tenuto(['run', 'f.flow']);
  expect(stdout + stderr).toContain(problem);
  expect(status).toBe(2);
});
