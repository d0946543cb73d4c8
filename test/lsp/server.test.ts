import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type {
  CodeAction,
  CompletionItem,
  DocumentSymbol,
  Hover,
  Location,
  TextEdit,
  WorkspaceEdit,
} from 'vscode-languageserver';
import { TOKEN_TYPES } from '../../features/lsp/semantic-tokens';
import { CLI, Editor } from './editor';

const FILES = {
  '.claude/agents/auditor.md': '---\nname: auditor\ndescription: Finds ![leaks](http://x.test)\n---\nAudit.',
  '.tenuto/library/checks.md':
    'npm:test: tool\ncommand: npm test\n\nrisky: condition\nevaluation: Is it risky?',
  'workflows/sum.flow': '---\nparams:\n  FOLDER: What to read\n---\nExplore:"Read {{FOLDER}}":notes',
};

let editor: Editor;
beforeAll(async () => void (editor = await new Editor().start()));
beforeEach(() => editor.project(FILES));
afterAll(async () => {
  expect(editor.log).toEqual([]);
  expect(await editor.stop()).toBe(0);
});

const marked = async (name?: string) =>
  (await editor.diagnostics(name)).map(({ code, range }) => `${code} ${editor.text(name, range)}`);
const tenuto = (...args: string[]) =>
  spawnSync(process.execPath, [CLI, ...args], { cwd: editor.root, env: editor.env, encoding: 'utf8' });

describe('diagnostics', () => {
  test.each([
    'Explor:"😀 {x}" ->\r\nPlan(efort=low):"😀😀 {y}" deploy',
    'auditor(model=opsu):"a" -> npm:test',
  ])('are those of `check`: %j', async (text) => {
    editor.write('main.flow', text);
    const checked = JSON.parse(tenuto('check', '--json', 'main.flow').stdout);
    const shown = (await editor.open(text).diagnostics()).map(
      ({ range: { start }, code, severity, message }) => ({
        file: 'main.flow',
        line: start.line + 1,
        column: start.character + 1,
        severity: severity === 1 ? 'error' : 'warning',
        kind: code,
        message: expect.stringContaining(String(message)),
      }),
    );
    expect(checked.length).toBeGreaterThan(0);
    expect(checked).toHaveLength(shown.length);
    expect(checked).toEqual(expect.arrayContaining(shown));
  });

  test('count a byte order mark that the editor sends, and an emoji as two', async () => {
    editor.open('\ufeffPlan:"😀" -> Explor');
    expect(await marked()).toEqual(['name-slip Explor']);
  });

  test('follow the unsaved text of a called flow and of an agent', async () => {
    expect(await editor.open('@call:sum(FOLDER="a") -> auditor:"b"').diagnostics()).toEqual([]);
    editor.open('Explor', 'workflows/sum.flow');
    editor.open('---\nname: other\n---\n', '.claude/agents/auditor.md');
    const found = await editor.diagnostics('main.flow', ({ length }) => length > 0);
    expect((await marked('main.flow')).sort()).toEqual([
      'name-slip @call:sum',
      'role auditor',
      'unknown-argument FOLDER',
    ]);
    const cause = found.find(({ code }) => code === 'name-slip')?.relatedInformation?.[0];
    expect(editor.show(cause!.location)).toBe('workflows/sum.flow:1 Explor');
    editor.close('workflows/sum.flow');
    await editor.diagnostics('main.flow', ({ length }) => length === 1);
  });

  test('of a test stand at its keys', async () => {
    editor.open(
      '---\nflow: sum\nparams: {FOLDER: a}\nmocks:\n\tnots: a\nexpect: {vars: {x: 1}}\n---\n',
      'a.flow.test',
    );
    expect(await marked()).toEqual(['flow-test nots', 'flow-test x']);
    editor.open('---\nflow: sum\nexpect: {paht: []}\n---\n', 'a.flow.test');
    expect(await marked()).toEqual(['flow-test paht']);
  });

  test.each(['"-"', './pipe', './missing.flow'])('a test of the flow %s reads no stream', async (flow) => {
    execFileSync('mkfifo', [join(editor.root, 'pipe')]);
    editor.open(`---\nflow: ${flow}\n---\n`, 'a.flow.test');
    expect(await marked()).toEqual([`flow-test ${flow.replaceAll('"', '')}`]);
  });

  test('cover a buffer with no file, and one in a folder that is not there', async () => {
    for (const name of ['untitled:Untitled-1', 'new/folder/a.flow']) {
      editor.open('Explor', name);
      expect(await marked()).toEqual(['name-slip Explor']);
    }
  });

  test('say why nothing can be checked', async () => {
    mkdirSync(join(editor.root, '.tenuto/config.yaml'));
    const [{ message }] = await editor.open('Pl‸an').diagnostics();
    expect(message).toMatch(/cannot be checked: .*config.yaml is a folder/);
    expect(await editor.ask('hover')).toBeNull();
  });

  test('run nothing', async () => {
    const made = join(editor.root, 'made');
    await editor.open(`---\nexpect: {}\n---\nBash:"touch '${made}'"`, 'a.flow.test').diagnostics();
    expect(existsSync(made)).toBe(false);
  });
});

test.each([
  ['Expl‸or:"a"', 'Explore:"a"'],
  ['Plan:"a":design -> Plan:"😀 {des‸gin.x}"', 'Plan:"a":design -> Plan:"😀 {design.x}"'],
  ['Plan(ef‸ort=low)', 'Plan(effort=low)'],
  ['Plan(effort=hi‸hg)', 'Plan(effort=high)'],
  ['Pl‸an(model=opsu)', 'Plan(model=opus)'],
  ['Plan # first\r\nEx‸plore', 'Plan -> # first\r\nExplore'],
  ['Plan ‸→ Explore', 'Plan -> Explore'],
  ['Plan:‸“say hi”', 'Plan:"say hi"'],
  [`Plan:‸'say "hi"'`, String.raw`Plan:"say \"hi\""`],
  ['@call:s‸um', '@call:sum(FOLDER="")'],
  ['@call:su‸mm(FOLDER="a")', '@call:sum(FOLDER="a")'],
  ['@stop:"‸a"', '@stop'],
  ['Plan:"{‸x}"', String.raw`Plan:"\{x}"`],
  ['ra‸se() => [Plan || Explore]', 'race() => [Plan || Explore]'],
  ['---\nbud‸gt: 2\n---\nPlan', '---\nbudget: 2\n---\nPlan'],
  ['---\nmocks: {rev‸iew: a}\n---\n@review', '---\nmocks: {"@review": a}\n---\n@review'],
])('a quick fix mends %j', async (text, mended) => {
  const name = text.includes('mocks') ? 'a.flow.test' : 'main.flow';
  const [{ range }] = await editor.open(text, name).diagnostics();
  const [{ edit }] = await editor.ask<CodeAction[]>('codeAction', { range, context: { diagnostics: [] } });
  expect(editor.apply(edit!)).toEqual({ [name]: mended });
  expect(await editor.open(mended, name).diagnostics()).toEqual([]);
});

describe('completion', () => {
  const labels = async (text: string, name?: string) =>
    (await editor.open(text, name).ask<CompletionItem[]>('completion')).map(({ label }) => label);
  const SHAPED = 'Plan(output={verdict: string, files: [{path: string}]}):plan ->\r\n';

  test.each([
    [
      '‸',
      ['auditor', 'Explore', 'codex', 'Bash', 'npm:test', '@wait-for', 'defer', 'activity:', '@on', '@call:'],
    ],
    ['$scan := {prompt: "a"}\n@try(max=2) -> Plan (if failed)~> @‸', ['$scan', '@try']],
    ['Plan -> @call:‸', ['sum']],
    ['Plan(‸', ['model', 'effort', 'continue']],
    ['Plan(model=o‸) -> Explore', ['opus']],
    ['Bash(sandbox=true, ‸):"a"', ['cwd', 'stdin']],
    ['each({x}, ‸', ['as', 'limit']],
    ['activity:charge(‸', ['queue', 'heartbeat']],
    ['@on(‸)\nPlan', ['file', 'webhook']],
    ['@on(file="a", ‸)\nPlan', ['settle', 'concurrency']],
    ['@schedule("@daily", overlap=‸\nPlan', ['skip', 'buffer']],
    ['@a := [Plan -> @wait-for(ci, ‸)]\n@a', ['timeout']],
    ['$a := {base: "‸', ['auditor', 'Explore']],
    ['@define-agents {\n  a: {prompt: "a", ‸}\n}\n$a', ['base', 'tools']],
    [`${SHAPED}(if ‸`, ['plan', 'passed', 'risky']],
    [`${SHAPED}(if plan.‸)~> Plan`, ['verdict', 'failed']],
    ['Plan (if available ‸', ['codex']],
    ['Plan:a -> @ask\n---\nDefinitions:\n@ask: checkpoint\nprompt: Is {‸', ['a']],
    ['---\n‸\n---\nPlan', ['budget', 'params']],
  ])('of %j has %j', async (text, some) => expect(await labels(text)).toEqual(expect.arrayContaining(some)));

  test.each([
    ['Plan(effort=‸', ['low', 'medium', 'high', 'xhigh', 'max']],
    ['@call:sum(‸', ['FOLDER']],
    ['Plan:a -> [Plan:b || Plan:"😀 {‸ ] ->\nPlan:"later":c', ['a']],
    ['Plan:a -> each({a}, as=one) => [Plan:b] -> Plan:"""\nsay "{‸}"\n"""', ['a']],
    ['Plan:a -> each({a}, as=one) => [Bash:"cat {‸}"]', ['a', 'one']],
    ['@try -> Plan:"{‸" -> Plan:b (if failed)~> @try', ['b']],
    ['@on(webhook)\nPlan:"{‸', ['event']],
    ['Plan:a -> each({‸', ['a']],
    ['Plan:a -> Plan(continue=‸', ['a']],
    [`${SHAPED}Plan:"{plan.‸`, ['verdict', 'files']],
    [`${SHAPED}each({plan.files}) => [Plan:"{item.p‸}"]`, ['path']],
    ['Bash:"a":json -> Bash:"echo {json.name}" -> Plan:"{json.‸}"', ['name']],
    ['---\nparams: [topic]\n---\nPlan:"{{‸ ->\nPlan:"{{LIMIT:3}}"', ['topic', 'LIMIT']],
    ['$A := "a"\nPlan:"$‸', ['A']],
    ['Plan:"some wo‸rds"', []],
    ['Plan:"a":‸', []],
    ['Plan # Exp‸', []],
  ])('of %j is %j', async (text, all) => expect(await labels(text)).toEqual(all));

  test.each([
    ['mocks:\n  ‸', ['notes', 'Explore']],
    ['expect:\n  vars: { ‸', ['notes']],
    ['expect:\n  path: [Explore, ‸', ['Explore']],
    ['params:\n  F‸', ['FOLDER']],
    ['mocks:\n  notes: { ‸ }', ['$output', '$fail', '$retry', '$timeout', '$calls']],
  ])('in a test, of %j is %j', async (text, all) =>
    expect(await labels(`---\nflow: sum\n${text}\n---\n`, 'a.flow.test')).toEqual(all),
  );

  test('replaces what is typed', async () => {
    const items = await editor.open('Plan:"😀" -> @wait-‸ -> Plan').ask<CompletionItem[]>('completion');
    const { textEdit } = items.find(({ label }) => label === '@wait-for')!;
    expect(editor.edited([textEdit as TextEdit])).toBe('Plan:"😀" -> @wait-for -> Plan');
  });
});

test.each([
  ['audi‸tor', String.raw`Finds \!\[leaks\]`],
  ['Plan:plan -> Plan:"{pl‸an.steps[0]}"', '`plan: {steps: [any]}`'],
  ['Plan(eff‸ort=low)', '`xhigh` or `max`'],
  ['Ba‸sh:"a"', '- `sandbox`: `true` or `false`'],
  ['@call:s‸um', '`FOLDER` (required): What to read'],
  ['npm:t‸est', 'command: npm test'],
  ['---\nparams: {KEY: {secret: true, default: abc}}\n---\nPlan:"{{K‸EY}}"', '(secret, it has a default)'],
])('hover over %j shows %j', async (text, part) => {
  expect((await editor.open(text).ask<Hover>('hover')).contents).toMatchObject({
    value: expect.stringContaining(part),
  });
});

test.each([
  ['Plan:"😀":a ->\r\nPlan:"😀 {‸a}"', 'main.flow:1 a'],
  ['Plan:a ->\neach({a}, as=a) => [Plan:"{‸a}"]', 'main.flow:2 a'],
  ['@try ->\nPlan (if failed)~> ‸@try', 'main.flow:1 try'],
  ['$a := {prompt: "b"}\n‸$a', 'main.flow:1 a'],
  ['audi‸tor', '.claude/agents/auditor.md:2 auditor'],
  ['@call:s‸um', 'workflows/sum.flow:1'],
  ['@call:sum(FOL‸DER="a")', 'workflows/sum.flow:3 FOLDER'],
  ['Plan (if ris‸ky)~> Plan', '.tenuto/library/checks.md:4 risky'],
])('the definition in %j is %s', async (text, place) => {
  expect((await editor.open(text).ask<Location[]>('definition')).map((one) => editor.show(one))).toEqual([
    place,
  ]);
});

test('references reach other flows, tests and unsaved buffers', async () => {
  editor.write('a.flow.test', '---\nflow: ./b.flow\nmocks: {auditor: a}\n---\n');
  editor.write('b.flow', 'Plan:"auditor" ->\nauditor:"b"');
  editor.open('$c := {base: "auditor"}\n$c', 'c.flow');
  const found = await editor
    .open('audi‸tor:"a"')
    .ask<Location[]>('references', { context: { includeDeclaration: false } });
  expect(found.map((one) => editor.show(one)).sort()).toEqual([
    'a.flow.test:3 auditor',
    'b.flow:2 auditor',
    'c.flow:1 auditor',
    'main.flow:1 auditor',
  ]);
});

describe('rename', () => {
  const rename = async (text: string, newName: string, name?: string) =>
    editor.apply(await editor.open(text, name).ask<WorkspaceEdit>('rename', { newName }));

  test.each([
    'Plan:"😀 old":‸§ ->\r\nPlan(continue=§):"\\{old} {§.old}" -> Bash:"echo {§} ${old}" (if §.failed or "{§} is bad")~> @value(old={§})',
    'Plan:old -> each({old}, as=‸§) => [Plan:"{§}"] -> each({old}, as=old) => [Plan:"{old}"]',
    '$P := "see {§}"\n$a := {prompt: "{§}"}\nPlan:‸§ -> $a:"$P" -> t\n---\nDefinitions:\nt: tool\ncommand: echo {§}',
    '@‸§ -> Plan (if failed)~> @§ -> Plan:old',
    '@define-agents { §: {prompt: "old"} }\nbest() => [$‸§:"a" || §:"b"] (if available $§)~> Plan',
    '$‸§ := "a"\nPlan:"$§-b $older"',
    '---\nworkflow: |\n  Plan:‸§ -> Plan:"{§}"\nname: old\n---\n',
  ])('changes only the marked names in %j', async (text) => {
    expect(await rename(text.replaceAll('§', 'old'), 'żółw')).toEqual({
      'main.flow': text.replaceAll('§', 'żółw').replace('‸', ''),
    });
  });

  test('of a capture reaches its tests, which still pass', async () => {
    const test = (name: string) =>
      `---\r\nflow: ./main.flow\r\nmocks: {${name}: hi}\r\nconditions:\r\n  "{${name}} is good": false\r\nexpect:\r\n  vars:\r\n    ${name}: hi\r\n---\r\n`;
    editor.write('main.flow.test', `\ufeff${test('said')}`);
    expect(await rename('Plan:‸said (if "{said} is good")~> Plan', 'heard')).toMatchObject({
      'main.flow.test': test('heard'),
    });
    expect(tenuto('test').status).toBe(0);
  });

  test('of an agent edits its file, or moves it', async () => {
    editor.open('$c := {base: auditor}\n$c', 'unsaved.flow');
    expect(await rename('plug:audi‸tor:"a"', 'spy')).toEqual({
      '.claude/agents/auditor.md': FILES['.claude/agents/auditor.md'].replace('auditor', 'spy'),
      'main.flow': 'plug:spy:"a"',
      'unsaved.flow': '$c := {base: spy}\n$c',
    });
    editor.write('.claude/agents/plain.md', 'Be plain.');
    expect(await rename('pla‸in:"a"', 'frank')).toEqual({
      '.claude/agents/frank.md': 'Be plain.',
      'main.flow': 'frank:"a"',
    });
  });

  test('of a flow moves its file', async () => {
    const test = (name: string) => `---\nflow: ./workflows/${name}.flow\nparams: {FOLDER: a}\n---\n`;
    editor.write('sum.flow.test', test('sum'));
    editor.write('b.flow.test', '---\nmocks: {"@call:sum": a}\n---\n@call:sum(FOLDER="a")');
    expect(await rename('@call:s‸um(FOLDER="a") -> @call:./workflows/sum.flow(FOLDER="sum")', 'add')).toEqual(
      {
        'main.flow': '@call:add(FOLDER="a") -> @call:./workflows/add.flow(FOLDER="sum")',
        'sum.flow.test': test('add'),
        'b.flow.test': '---\nmocks: {"@call:add": a}\n---\n@call:add(FOLDER="a")',
        'workflows/add.flow': FILES['workflows/sum.flow'],
      },
    );
    expect(tenuto('test').status).toBe(0);
  });

  test('names a file as the editor does, through a link', async () => {
    symlinkSync('workflows', join(editor.root, 'link'));
    expect(await rename('Plan:‸a', 'b', 'link/a.flow')).toEqual({ 'link/a.flow': 'Plan:b' });
  });

  test.each([
    ['Plan:‸a -> Plan:b -> Plan:"{a}"', 'b', '`b` has a meaning there already'],
    ['Plan:‸a -> Bash:"awk {b}"', 'b', 'main.flow:1 means'],
    ['Plan:x -> each({x}, as=‸a) => [Plan:"{x} {a}"]', 'x', 'has a meaning there'],
    ['Plan:‸a -> (if a)~> Plan', 'passed', 'main.flow:1 means'],
    ['Plan:‸design ->\nPlan (if the design is good)~> Plan', 'b', 'main.flow:2 means: a model decides'],
    ['Plan:‸a (if the design is good)~> Plan', 'design', 'a model decides'],
    ['@‸try -> Plan (if failed)~> @try', 'review', 'main.flow:1 means'],
    ['@‸a -> @b -> Plan (if failed)~> @a', 'b', 'main.flow:1 means'],
    ['$a := {prompt: "b"}\n$‸a', 'b', 'name is its task'],
    ['$a := {prompt: "b"}\n‸a:"c"', 'Plan', 'has a meaning there'],
    ['audi‸tor:"a"', 'deploy', 'other.flow:1 means: `deploy` has'],
    ['@call:s‸um(FOLDER="a")', 'other', 'main.flow:1 means'],
    ['Plan:‸a -> Plan(:"{a}"', 'b', 'First mend the error in main.flow:1'],
    ['Plan:‸a', 'a b', 'A name consists of'],
    ['Plan:‸a', 'next_run', 'a meaning of its own'],
    ['audi‸tor:"a"', 'code-reviewer', 'comes with Tenuto'],
    ['Pl‸an', 'b', 'not defined in this project'],
    ['@call:t‸dd', 'b', 'other projects may use'],
  ])('of %j to %s is refused', async (text, newName, reason) => {
    editor.write('other.flow', 'deploy:"a"');
    await expect(rename(text, newName)).rejects.toThrow(reason);
  });

  test('is refused if a test cannot tell two names apart', async () => {
    editor.write('a.flow.test', '---\nflow: ./main.flow\nmocks: {notes: a}\n---\n');
    await expect(rename('Plan:‸notes -> @call:sum(FOLDER="a")', 'b')).rejects.toThrow('a.flow.test:3 means');
  });
});

test('the outline nests blocks and arms', async () => {
  const show = (symbols: DocumentSymbol[] = []): unknown[] =>
    symbols.map(({ name, children }) => (children?.length ? { [name]: show(children) } : name));
  editor.open('$a := {prompt: "b"}\nPlan:x -> each({x}) => [$a (if failed)~> @fail] -> Bash(');
  expect(show(await editor.ask('documentSymbol'))).toEqual([
    '$a',
    'Plan',
    { 'each({x})': ['$a', { '(if failed)': ['@fail'] }] },
  ]);
});

test.each(['\ufeff# 😀\r\nPlan->Explore:"😀"\r\n', 'Plan->Plan', 'Plan\n', 'Plan(->'])(
  'formatting %j does what `fmt` does',
  async (text) => {
    editor.write('saved.flow', text);
    tenuto('fmt', 'saved.flow');
    const edits = await editor
      .open(text)
      .ask<TextEdit[]>('formatting', { options: { tabSize: 2, insertSpaces: true } });
    expect(editor.edited(edits)).toBe(
      (text.startsWith('\ufeff') ? '\ufeff' : '') + editor.text('saved.flow'),
    );
  },
);

test('semantic tokens mark only the braces that are variables', async () => {
  const { data } = await editor
    .open('Plan:a -> # 😀\r\nBash(retry=1):"😀 {a}\r\n{b}"')
    .ask<{ data: number[] }>('semanticTokens/full');
  const tokens = [];
  for (let at = 0, line = 0, character = 0; at < data.length; at += 5) {
    [line, character] = [line + data[at], data[at + 1] + (data[at] === 0 ? character : 0)];
    const range = { start: { line, character }, end: { line, character: character + data[at + 2] } };
    tokens.push(`${TOKEN_TYPES[data[at + 3]]} ${editor.text(undefined, range)}`);
  }
  expect(tokens.join('|')).toBe(
    'class Plan|variable a|operator ->|comment # 😀|keyword Bash|property retry|number 1|string "😀 {|variable a|string }|string {b}"',
  );
});
