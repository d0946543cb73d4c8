import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fullMessage, showTemplate, walk } from '../../dsl';
import { openWorkspace } from '../../features';
import { listAgentFiles } from '../../project/agents/read';
import { UsageError } from '../../project/errors';
import { compileText, loadFlow } from '../../project/flows';
import { sandbox } from './sandbox';

function promptsOf(target: string, cwd: string): string[] {
  const { compiled, diagnostics } = loadFlow(target, openWorkspace({ cwd }));
  if (!compiled) return diagnostics.map(fullMessage);
  return [...walk(compiled.body)].flatMap((node) => (node.kind === 'agent' ? showTemplate(node.prompt) : []));
}

describe('finding a flow', () => {
  const files = {
    'my réview.flow': 'Plan:"by path"',
    'workflows/a.flow': 'Plan:"workflows"',
    'workflows/other.flow': '---\nname: declared\n---\nPlan:"by its declared name"',
    '.tenuto/flows/a.flow': 'Plan:"hidden"',
    '.tenuto/flows/b.flow': 'Plan:".tenuto"',
    '~/.claude/workflows/b.flow': 'Plan:"hidden"',
    '~/.claude/workflows/release.flow': 'Plan:"home"',
    'sub/workflows/b.flow': 'Plan:"nearer"',
    'latin1.flow': Buffer.from('Plan:"prüfen"', 'latin1'),
    'big.flow': Buffer.alloc(5 * 1024 * 1024 + 1, ' '),
  };

  test('goes through the folders in order', () => {
    const { cwd } = sandbox(files);
    expect(
      ['my réview.flow', 'a', 'b', 'release', 'declared'].flatMap((target) => promptsOf(target, cwd)),
    ).toEqual(['by path', 'workflows', '.tenuto', 'home', 'by its declared name']);
    expect(['a', 'b'].flatMap((target) => promptsOf(target, join(cwd, 'sub')))).toEqual([
      'workflows',
      'nearer',
    ]);
  });

  test.each([
    ['relase', 'no flow is named `relase`; did you mean `release`?'],
    [
      'zzzz',
      'no flow is named `zzzz` in workflows/, .tenuto/flows/, ~/.claude/workflows/ or the bundled library',
    ],
    ['workflows/othr.flow', 'workflows/othr.flow does not exist; did you mean `workflows/other.flow`?'],
    ['sub', 'sub is a folder, not a file'],
    ['latin1.flow', 'latin1.flow is not UTF-8 text; save it as UTF-8'],
    ['big.flow', 'big.flow is over the limit of 5 MB; keep data in files that steps read'],
  ])('says why %s cannot be loaded', (target, message) => {
    const { cwd } = sandbox(files);
    expect(() => loadFlow(target, openWorkspace({ cwd }))).toThrow(new UsageError(message));
  });
});

test('a call looks beside its own file first', () => {
  const { cwd } = sandbox({
    'lib/main.flow': '@call:part -> @call:shared -> @call:./deep/leaf.flow',
    'lib/part.flow': 'Plan:"beside"',
    'lib/deep/leaf.flow': 'Plan:"by path"',
    'lib/broken.flow': '@call:prat',
    'lib/self.flow': '@call:self',
    'workflows/part.flow': 'Plan:"hidden"',
    'workflows/shared.flow': 'Plan:"by name"',
  });
  expect(promptsOf('lib/main.flow', cwd)).toEqual(['beside', 'by name', 'by path']);
  expect(promptsOf('lib/broken.flow', cwd)).toEqual([
    'cannot call `prat`; no flow is named `prat`; did you mean `part`?',
  ]);
  expect(promptsOf('./lib/self.flow', cwd)).toEqual([
    'these use each other without end: self -> self; remove this use; to repeat, use a loop',
  ]);
});

test('definitions come from the library, and so do the positions of their problems', () => {
  const { cwd } = sandbox({
    '.tenuto/library/team/actions.md':
      '# Ours\n\n@look: action\nworkflow: Plan:"from the library"\n\n@bad: action\nworkflow: Explor',
    'a.flow': '@look',
  });
  expect(promptsOf('a.flow', cwd)).toEqual(['from the library']);
  expect(compileText('@bad', 'b.flow', openWorkspace({ cwd })).diagnostics).toMatchObject([
    { file: '.tenuto/library/team/actions.md', line: 7, column: 11, kind: 'name-slip' },
  ]);
});

describe('agent files', () => {
  test('are read as Claude Code writes them', () => {
    const { cwd } = sandbox({
      '.claude/agents/README.md': 'About our agents',
      '.claude/agents/review/sec.md': [
        '\ufeff---',
        'name: security-auditor',
        'description: Use it when: code changes. Examples: <example>',
        'user: "Check this"',
        '</example>',
        'tools: Read, Grep, Bash(git diff, git log), mcp__github__search',
        'model: inherit',
        'color: red',
        '---',
        '',
        'You audit code.',
        '---',
        'Be brief.',
      ].join('\r\n'),
      '.claude/agents/writer.md':
        '---\ndescription: >\n  Writes\n  docs\ntools:\n  - Read\n  - Write\nmodel: "haiku" # cheap\n---\nWrite.',
      '~/.claude/agents/writer.md': 'Hidden.',
      '~/.claude/agents/plain.md': 'Only instructions.\n',
    });
    expect(listAgentFiles(cwd)).toEqual([
      {
        name: 'security-auditor',
        file: '.claude/agents/review/sec.md',
        description: 'Use it when: code changes. Examples: <example>\nuser: "Check this"\n</example>',
        instructions: 'You audit code.\n---\nBe brief.',
        tools: ['Read', 'Grep', 'Bash(git diff, git log)', 'mcp__github__search'],
      },
      {
        name: 'writer',
        file: '.claude/agents/writer.md',
        description: 'Writes docs',
        instructions: 'Write.',
        tools: ['Read', 'Write'],
        model: 'haiku',
      },
      { name: 'plain', file: '../home/.claude/agents/plain.md', instructions: 'Only instructions.' },
    ]);
  });

  test('one that cannot be read stops only the flows that use it', () => {
    const { cwd } = sandbox({ '.claude/agents/old.md': Buffer.from('prüfe', 'latin1') });
    expect(compileText('Plan', 'a.flow', openWorkspace({ cwd })).diagnostics).toEqual([]);
    expect(compileText('old', 'a.flow', openWorkspace({ cwd })).diagnostics.map(fullMessage)).toEqual([
      'cannot use the agent `old`; .claude/agents/old.md is not UTF-8 text; save it as UTF-8',
    ]);
  });
});

test('require-clean-working-tree passes only in a clean tree', () => {
  const { cwd } = sandbox({ 'note.txt': '' });
  const [step] =
    compileText('require-clean-working-tree', 'a.flow', openWorkspace({ cwd })).compiled?.body.items ?? [];
  const options = {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd },
    encoding: 'utf8',
    stdio: 'pipe',
  } as const;
  const guard = () => spawnSync('bash', ['-c', step?.kind === 'command' ? step.script : 'exit 9'], options);
  execFileSync('git', ['init'], options);
  expect(guard()).toMatchObject({
    status: 1,
    stderr: 'The working tree has uncommitted changes.\n?? note.txt\n',
  });
  execFileSync('git', ['clean', '-f'], options);
  expect(guard()).toMatchObject({ status: 0, stderr: '' });
});
