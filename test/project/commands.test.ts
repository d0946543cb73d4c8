import { sandbox } from './sandbox';

const lines = (...texts: string[]): string => `${texts.join('\n')}\n`;

describe('check', () => {
  test('searches folders, shows each problem and exits 2', () => {
    const { tenuto } = sandbox({
      'good.flow': 'Plan',
      '.tenuto/flows/bad.flow': 'Explor',
      'node_modules/x/no.flow': '[',
    });
    expect(tenuto(['check', '.', 'gone.flow'])).toEqual({
      status: 2,
      stderr: '',
      stdout: lines(
        'error: nothing is named `Explor`',
        ' ┌─ .tenuto/flows/bad.flow:1:1',
        '1│ Explor',
        ' │ ^^^^^^ did you mean `Explore`?',
        '',
        'error: gone.flow does not exist',
        '',
        '✗ 3 flows checked: 2 errors',
      ),
    });
  });

  test('warnings alone exit 0, and JSON messages carry the fix', () => {
    const { status, stdout } = sandbox({}).tenuto(['check', '-', '--json'], 'build');
    const message =
      '`build` is not defined, so `general-purpose` runs in that role; to give it instructions, define it with `:=` or in `.claude/agents/`';
    expect([status, JSON.parse(stdout)]).toEqual([
      0,
      [{ file: '-', line: 1, column: 1, severity: 'warning', kind: 'role', message }],
    ]);
  });

  test('the problem of a called flow is listed once', () => {
    const { tenuto } = sandbox({ 'a.flow': '@call:b -> @call:b', 'b.flow': 'Explor' });
    expect(JSON.parse(tenuto(['check', '.', '--json']).stdout)).toMatchObject([{ file: 'b.flow' }]);
  });
});

describe('graph', () => {
  const flow = lines(
    '@try(max=2) -> [Explore:"Look \u001b[31mhere":notes || Bash:"npm test"] (any failed)~> @try ->',
    `@review:"Ship \\"{{ENV:eu}}\\"?" -> each({notes}, as=note) => [Plan:"${'word '.repeat(30)}":plan]`,
  );

  test('draws a tree that fits in 80 columns', () => {
    expect(sandbox({ 'ship.flow': flow }).tenuto(['graph', 'ship.flow']).stdout).toBe(
      lines(
        'ship  ENV=eu',
        '↻ @try, up to 2 passes',
        '▸ side by side',
        '├─● Explore  Look here → notes',
        '└─● Bash  npm test',
        '◇ any failed',
        '│ ↺ back to @try',
        '◆ @review  Ship "{{ENV}}"?',
        '▸ each note of {notes}, 8 at a time',
        `│ ● Plan  ${'word '.repeat(12)}wo… → plan`,
      ),
    );
  });

  test('writes Mermaid', () => {
    const text = '@try -> Bash:"a <b> \\"c\\"" (if failed)~> @try -> @review';
    expect(sandbox({}).tenuto(['graph', '-', '--mermaid'], text).stdout).toBe(
      lines(
        'flowchart TD',
        '  nstart(["stdin"])',
        '  n1(["@try, up to 5 passes"])',
        '  n2["Bash<br>a #60;b#62; #34;c#34;"]',
        '  n3{"choice"}',
        '  n7{{"@review"}}',
        '  nend(["end"])',
        '  nstart --> n1',
        '  n1 --> n2',
        '  n2 --> n3',
        '  n3 -.->|"if failed"| n1',
        '  n3 -->|"otherwise"| n7',
        '  n7 --> nend',
      ),
    );
  });

  test('gives nodes and edges as JSON', () => {
    expect(JSON.parse(sandbox({}).tenuto(['graph', '-', '--json'], 'Plan:"Go":x').stdout)).toEqual({
      name: 'stdin',
      nodes: [
        { id: 'start', kind: 'start', name: 'stdin' },
        { id: '1', kind: 'agent', name: 'Plan', detail: 'Go', capture: 'x', line: 1 },
        { id: 'end', kind: 'end', name: 'end' },
      ],
      edges: [
        { from: 'start', to: '1' },
        { from: '1', to: 'end' },
      ],
    });
  });

  test('draws nothing for a flow that does not compile', () => {
    expect(sandbox({}).tenuto(['graph', '-'], 'Explor')).toMatchObject({ status: 2, stdout: '' });
  });
});

describe('fmt', () => {
  const files = { 'a.flow': 'Plan->Explore', 'b.flow': 'Plan\n' };

  test('rewrites the files that need it', () => {
    const { tenuto, read } = sandbox(files);
    expect(tenuto(['fmt', '.'])).toEqual({
      status: 0,
      stdout: 'formatted a.flow\n',
      stderr: '1 flow already laid out\n',
    });
    expect(read('a.flow')).toBe('Plan ->\nExplore\n');
  });

  test('with --check, only names them', () => {
    const { tenuto, read } = sandbox(files);
    expect(tenuto(['fmt', '--check', 'a.flow'])).toEqual({
      status: 1,
      stdout: 'would change a.flow\n',
      stderr: '',
    });
    expect(read('a.flow')).toBe('Plan->Explore');
  });

  test('filters standard input', () => {
    expect(sandbox({}).tenuto(['fmt', '-'], 'Plan->Explore')).toEqual({
      status: 0,
      stdout: 'Plan ->\nExplore\n',
      stderr: '',
    });
  });

  test('leaves a flow with an error alone', () => {
    const { tenuto, read } = sandbox({ 'a.flow': 'Plan->Explor' });
    const { status, stdout } = tenuto(['fmt', 'a.flow', '--json']);
    expect([status, JSON.parse(stdout)]).toMatchObject([
      2,
      [{ file: 'a.flow', changed: false, errors: [{ kind: 'name-slip' }] }],
    ]);
    expect(read('a.flow')).toBe('Plan->Explor');
  });
});
