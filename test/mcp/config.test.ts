import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { allowsServer, allowsTool, startOf, toolName } from '../../activities/mcp/names';
import { addressOf, readMcpEntries } from '../../project/mcp';

function projectWith(text: string) {
  const project = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'mcp-'));
  mkdirSync(join(project, '.tenuto'));
  writeFileSync(join(project, '.mcp.json'), text);
  return project;
}

const address = (server: object, variables = {}) =>
  addressOf(readMcpEntries(projectWith(JSON.stringify({ mcpServers: { one: server } })))[0], variables);

describe('.mcp.json', () => {
  test('is read with a BOM, CRLF and keys of other programs', () => {
    const text =
      '\ufeff{\r\n"mcpServers": {"one": {"command": "x", "env": {"PORT": 80}, "trust": true}}\r\n}';
    expect(addressOf(readMcpEntries(projectWith(text))[0], {})).toMatchObject({
      command: 'x',
      env: { PORT: '80' },
    });
  });

  test.each([
    ['{"$schema": "x", "inputs": [], "one": {"command": "x"}}', ['one']],
    ['{"mcpServers": {"one": {"command": "x"}}, "other": {"command": "y"}}', ['one']],
    ['{"mcpServers": null}', []],
    ['{}', []],
    ['\n', []],
  ])('%j has the servers %j', (text, names) => {
    expect(readMcpEntries(projectWith(text)).map(({ name }) => name)).toEqual(names);
  });

  test('a server that is unfinished or broken leaves the others usable', () => {
    const mcpServers = { later: { type: 'http', url: '' }, note: 'text', good: { command: 'x', args: [80] } };
    const [later, note, good] = readMcpEntries(projectWith(JSON.stringify({ mcpServers })));
    expect(() => addressOf(later, {})).toThrow('the MCP server `later` needs a "url"');
    expect(() => addressOf(note, {})).toThrow('the MCP server `note` is not valid');
    expect(addressOf(good, {})).toMatchObject({ command: 'x', args: ['80'] });
  });

  test.each([
    [{ type: 'streamable-http', url: 'http://127.0.0.1/', oauth: {} }, { type: 'http' }],
    [{ type: 'streamableHttp', url: '${UNSET:-http://127.0.0.1/}', headers: null }, { type: 'http' }],
    [{ type: 'sse', url: 'http://127.0.0.1/' }, { type: 'sse' }],
    [{ command: 'x', timeout: 5000 }, { timeoutMs: 5000 }],
    [{ command: 'x', timeout: 60 }, { timeoutMs: undefined }],
    [{ command: '${CLAUDE_PLUGIN_ROOT}/x' }, { command: expect.stringMatching(/mcp-\w+\/x$/) }],
  ])('%j is taken', (server, expected) => {
    expect(address(server)).toMatchObject(expected);
  });

  test('variables are put in once, and a default stands in for an unset or empty one', () => {
    const args = ['${A}', '${UNSET:-b}', '${EMPTY:-c}', '${EMPTY}', '${UNSET:-}', '$A'];
    expect(address({ command: 'x', args }, { A: '${EMPTY} $&', EMPTY: '' })).toMatchObject({
      args: ['${EMPTY} $&', 'b', 'c', '', '', '$A'],
    });
  });

  test.each([
    [{ type: 'ws', url: 'ws://127.0.0.1' }, 'has the type `ws`'],
    [{ type: 'http', command: 'x' }, 'needs a "url"'],
    [{ url: '127.0.0.1/mcp' }, 'needs an http or https URL'],
    [{ command: 'x', args: 'y' }, 'at args'],
    [{ command: 'x', disabled: true }, 'is turned off'],
    [{}, 'needs a "command" or a "url"'],
  ])('%j is refused', (server, message) => {
    expect(() => address(server)).toThrow(message);
  });

  test('bad JSON is reported without its text', () => {
    const project = projectWith('{"mcpServers": {"one": {"env": {"KEY": made-up-key}}}}');
    expect(() => readMcpEntries(project)).toThrow(/^\.mcp\.json is not valid JSON: Unexpected token 'm'$/);
  });
});

describe('tool names', () => {
  test('are valid for every service, and can be traced to their server', () => {
    const name = fc.string({ unit: 'binary', maxLength: 100, size: 'max' });
    fc.assert(
      fc.property(name, name, (server, tool) => {
        expect(toolName(server, tool)).toMatch(/^[\w-]{1,64}$/);
        expect(toolName(server, tool).startsWith(startOf(server))).toBe(true);
      }),
    );
  });

  test('differ for different tools', () => {
    const long = 'x'.repeat(70);
    const pairs = [
      ['a', 'b.c'],
      ['a', 'b_c'],
      ['a', 'b__c'],
      ['a__b', 'c'],
      ['a_', 'b'],
      ['a', '_b'],
      ['a', `${long}1`],
      ['a', `${long}2`],
    ];
    expect(new Set(pairs.map(([server, tool]) => toolName(server, tool))).size).toBe(pairs.length);
  });

  test.each([
    ['mcp__git', true, true],
    ['mcp__git__*', true, true],
    ['mcp__*', true, true],
    ['mcp__git__get*', true, true],
    ['mcp__git__get_log', true, true],
    ['mcp__git__push', true, false],
    ['mcp__github', false, false],
    ['Read', false, false],
  ])('the rule %s', (rule, startsServer, allowsIt) => {
    expect([allowsServer([rule], 'git'), allowsTool([rule], 'git', 'get.log')]).toEqual([
      startsServer,
      allowsIt,
    ]);
  });
});
