import { showTemplate } from '../../dsl';
import { compiledOf, nodesOf, problemsOf, structureOf, withFlows } from './support';

describe('definitions', () => {
  const section = `
---
Definitions:
@checks: action
description: what we run: always
workflow: |
  [npm:test || lint] ->
  @gate

npm:test: tool
command: npm test -- --grep "a: b" # all

@gate: checkpoint
  prompt: |
    Go on?
      Really?

risky: condition
description: ignored
evaluation: Does it touch auth?

has-docs: guard
check: The docs are current
error: Write the docs

backoff: loop
description: wait longer each time
`;

  test('an action is a copy of its steps', () => {
    expect(structureOf(`@checks:all -> tool:npm:test:log${section}`)).toBe(
      '[(npm:test | lint) @gate]:all tool:npm:test:log',
    );
  });

  test('text is taken as it stands', () => {
    expect(nodesOf('command', `npm:test${section}`)[0]?.script).toBe('npm test -- --grep "a: b" # all');
    expect(nodesOf('checkpoint', `@gate${section}`)[0]?.prompt).toEqual(['Go on?\n  Really?']);
  });

  test('a condition is a question for a model, also inside a formula', () => {
    const question = { kind: 'model', key: 'risky', question: ['Does it touch auth?'], mentions: [] };
    const [choice] = nodesOf('choice', `a -> (if risky)~> b -> (if not risky)~> c${section}`);
    expect(choice?.arms.map(({ tests }) => tests[0]?.condition)).toEqual([
      question,
      { kind: 'not', condition: question },
    ]);
  });

  test('a guard asks a read-only agent, unless git can tell', () => {
    const [guard, clean] = compiledOf(`has-docs -> require-clean-working-tree${section}`).body.items;
    expect(guard).toMatchObject({
      kind: 'guard',
      agent: 'Explore',
      check: ['The docs are current'],
      error: ['Write the docs'],
    });
    expect(clean).toMatchObject({
      kind: 'command',
      name: 'require-clean-working-tree',
      command: ['git status --porcelain'],
    });
  });

  test('a custom loop is refused', () => {
    const refusal =
      '1:1 error: the custom loop `backoff` is prose, with no exact meaning; use `each(…) => [ … ]`, or a label and a jump: `@try -> step (if failed)~> @try`';
    expect(problemsOf(`backoff(3) => [a]${section}`)).toEqual([refusal]);
    expect(problemsOf(`backoff -> a${section}`)).toEqual([refusal]);
  });

  test('an entry needs its key', () => {
    expect(problemsOf('x\n---\nDefinitions:\nx: tool')).toEqual([
      '4:1 error: the tool `x` has no `command`; add a line `command: …` below this one',
    ]);
  });

  test('the file wins over the library, whose steps are placed where they are used', () => {
    const text = '@all: action\nworkflow: one -> two\none: tool\ncommand: echo 1\ntwo: tool\ncommand: echo 2';
    const library = { library: () => [{ file: 'lib.md', text }] };
    const steps = nodesOf('command', '\n  @all\n---\nDefinitions:\ntwo: tool\ncommand: echo mine', library);
    const at = { line: 2, column: 3 };
    expect(steps.map(({ command, at }) => [showTemplate(command), at])).toEqual([
      ['echo 1', at],
      ['echo mine', at],
    ]);
  });
});

describe('calls', () => {
  const flows = withFlows({
    greet: '$a := {prompt: "inner"}\n$a:"Hi {{NAME}} {{N:1}}":x',
    leak: 'a:"{x.y}"',
  });

  test('a called flow has its own parameters and agents', () => {
    const flow = compiledOf('$a := {prompt: "outer"}\n$a:x -> @call:greet(NAME="{x}"):out', flows);
    expect(flow.params).toEqual([]);
    expect(Object.keys(flow.agents)).toEqual(['$a', '$a#2']);
    expect(flow.body.items[1]).toMatchObject({
      name: '@call:greet',
      capture: 'out',
      arguments: { NAME: { text: [{ variable: 'x', path: [] }] } },
      flow: { name: 'greet', file: 'greet.flow', params: [{ name: 'NAME' }, { name: 'N', default: '1' }] },
    });
  });

  test("it does not see the caller's variables", () => {
    expect(nodesOf('agent', 'b:x -> @call:leak', flows)[1]?.prompt).toEqual(['{x.y}']);
  });

  test.each([
    ['@call:greet', '1:1 error: the flow `greet` needs `NAME`; write `@call:greet(NAME="…")`'],
    ['@call:greet(NAEM=x)', '1:13 error: the flow `greet` has no parameter `NAEM`; did you mean `NAME`?'],
    ['@call:nothing', '1:1 error: cannot call `nothing`; there is no such flow'],
  ])('%j', (text, error) => {
    expect(problemsOf(text, flows)).toEqual([error]);
  });
});
