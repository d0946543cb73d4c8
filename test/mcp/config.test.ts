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
    expect(readMcpEntries(projectWith(text))).toMatchObject([
      { name: 'one', command: 'x', env: { PORT: '80' } },
    ]);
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
    [{ command: 'x', args: 'y' }, 'mcpServers.one.args'],
    [{}, 'a server needs a "command" or a "url"'],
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
