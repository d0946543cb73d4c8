import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { compile, fullMessage, renderDiagnostic, showTemplate } from '../../dsl';
import { nodesOf, problemsOf } from './support';

const CASES = join(__dirname, '../cases/diagnostics');

function rendered(text: string): string {
  return compile({ file: 'review.flow', text })
    .diagnostics.map((one) => renderDiagnostic(one))
    .join('\n');
}

test.each(readdirSync(CASES))('%s gets the one problem that its first line names', (file) => {
  const text = readFileSync(join(CASES, file), 'utf8');
  const [, severity, line, words = ''] = /^# (\w+), line (\d+): (.*)/.exec(text) ?? [];
  const { compiled, diagnostics } = compile({ file, text });
  expect(diagnostics).toMatchObject([{ severity, line: Number(line) }]);
  expect(diagnostics.map(fullMessage)[0]).toContain(words);
  expect(compiled === undefined).toBe(severity === 'error');
});

test.each([
  [
    String.raw`"\d+\.ts in C:\new, \"quoted\" \\ \{x} # kept"`,
    String.raw`\d+\.ts in C:\new, "quoted" \ {x} # kept`,
  ],
  ['"one\n    two\n\n      three\n  "', 'one\ntwo\n\n  three\n'],
  [String.raw`"""say "hi" \" \\ "there""""`, String.raw`say "hi" \" \\ "there"`],
  ['"a\n---\nb"', 'a\n---\nb'],
  ['\n  "on the next line"', 'on the next line'],
  ['"he said “so”"', 'he said “so”'],
])('the string %j', (written, meant) => {
  expect(nodesOf('agent', `Plan:${written}`).map(({ prompt }) => showTemplate(prompt))).toEqual([meant]);
});

test.each([
  ['', '1:1 error: the flow has no steps; write one, such as `Explore:"Describe this project"`'],
  ['a -> -> b', '1:6 error: `->` has no step before it; remove it'],
  ['a ~> b', '1:3 error: `~>` needs a condition; write `(if passed)~>`, or `->` to go on in any case'],
  ['a → b', '1:3 error: `→` has no meaning here; did you mean `->`?'],
  ['a | b', '1:3 error: `|` has no meaning here; did you mean `||`?'],
  ['a -> b]', '1:7 error: this `]` closes nothing; remove it, or add the `[` that it belongs to'],
  ['a -> []', '1:6 error: there is no step in these brackets; add one, or remove them'],
  ['a (if passed ~> b', '1:3 error: this `(` is never closed; add `)`'],
  ['a(model=opus:"x" -> b', '1:14 error: unexpected `"`; expected `,` or `)`'],
  ['a (if)~> b', '1:3 error: this condition is empty; write one, such as `(if passed)`'],
  ['a (if “safe”)~> b', '1:7 error: typographic quotes do not make a string; use straight quotes: `"…"`'],
  ["a:'x'", '1:3 error: single quotes do not make a prompt; use double quotes: `"…"`'],
  ['a: find it -> b', '1:1 error: a prompt or a capture must follow `a:`; write `a:"…"`'],
  ['a:"x"(retry=1)', '1:6 error: options stand before the prompt; write `name(option=value):"…"`'],
  [
    'a -> "x"',
    '1:6 error: this string belongs to no step; put a name and a colon before it, as in `Explore:"…"`',
  ],
  ['a:"one ->\nb:"two" ->\nc', '1:3 error: this string is never closed; end it with `"`'],
  [
    'a:"say "hi" now" -> b',
    '1:8 error: this quote ends the string, but the text goes on; write `\\"` inside a string, or use `"""…"""`',
  ],
  [
    '# old\nworkflow "Merge" {\n  agent load { prompt: "x" }\n}',
    '2:1 error: this file is in a `workflow { agent … }` notation, which is not flow text; write steps as `agent:"prompt":result`, joined by `->`',
  ],
])('%j', (text, error) => {
  expect(problemsOf(text)).toEqual([error]);
});

test('every problem is found in one pass', () => {
  const text = [
    'Explor:"x":notes',
    'Plan(timout=1m):"{ntoes}" ->',
    'Plan(retry=):"y":draft ->',
    '[Plan:"{draft}" || Bash',
  ].join('\n');
  expect(problemsOf(text)).toEqual([
    '1:1 error: nothing is named `Explor`; did you mean `Explore`?',
    '2:1 error: no operator before `Plan`; add `->` to run it next, or `||` to run it side by side',
    '2:6 error: `Plan` has no option `timout`; did you mean `timeout`?',
    '2:18 error: no step captures `{ntoes}`; did you mean `notes`, captured on line 1?',
    '3:12 error: unexpected `)`; expected a value',
    '4:1 error: this `[` is never closed; add `]`',
    '4:20 error: `Bash` is incomplete; write `Bash:"command"`',
  ]);
});

describe('rendering', () => {
  test('points at the cause', () => {
    expect(rendered('Explore:"Look":findings ->\ngeneral-purpose:"Fix {finding}"')).toBe(
      [
        'error: no step captures `{finding}`',
        ' ┌─ review.flow:2:22',
        '2│ general-purpose:"Fix {finding}"',
        ' │                      ^^^^^^^^^ did you mean `findings`, captured on line 1?',
      ].join('\n'),
    );
  });

  test('keeps carets in place after wide letters, tabs and control characters', () => {
    expect(rendered('\tPlan:"修复\u001b" ]').split('\n').slice(2, 4)).toEqual([
      '1│   Plan:"修复\ufffd" ]',
      ' │                ^ remove it, or add the `[` that it belongs to',
    ]);
  });

  test('cuts a long line to the part around the cause', () => {
    const [, , line] = rendered(`${'Plan -> '.repeat(50)}Explor${' -> Plan'.repeat(50)}`).split('\n');
    expect(line).toBe('1│ …Plan -> Plan -> Plan -> Explor -> Plan -> Plan -> Plan -> Plan -> Plan -…');
  });

  test('sums up many warnings of one kind', () => {
    expect(rendered([...'abcdefgh'].join(' ->\n'))).toBe(
      [
        'warning: `a` is not defined, so `general-purpose` runs in that role',
        ' ┌─ review.flow:1:1',
        '1│ a ->',
        ' │ ^ to give it instructions, define it with `:=` or in `.claude/agents/`',
        ' │ The same goes for 7 more:',
        ...[...'bcdef'].map((name, index) => ` │   line ${index + 2}: \`${name}\``),
        ' │   and 2 more',
      ].join('\n'),
    );
  });
});
