import type { Condition, Shape, Template } from '../../dsl';
import { compiledOf, nodesOf, problemsOf, withFlows } from './support';

const variable = (name: string, ...path: (string | number)[]) => ({ variable: name, path });
const any: Shape = { type: 'any' };
const list = (items: Shape): Shape => ({ type: 'list', items });
const object = (fields: Record<string, Shape>): Shape => ({ type: 'object', fields, open: true });

describe('the prompt of the step `use`', () => {
  test.each<[string, Template]>([
    ['a:x -> use:"<{x.items[0].id}>"', ['<', variable('x', 'items', 0, 'id'), '>']],
    ['a:结果 -> use:"修复{结果}"', ['修复', variable('结果')]],
    ['a -> [ (if failed)~> b:x ] -> use:"{x}"', [variable('x')]],
    ['[a:x || b] -> use:"{x}"', [variable('x')]],
    ['@l -> use:"{x}" -> b:x (if failed)~> @l', [variable('x')]],
    ['@l -> use:"{x}":x (if failed)~> @l', [variable('x')]],
    ['@l -> each([1]) => [use:"{x}"] -> b:x (if failed)~> @l', [variable('x')]],
    ['use:"Return {x}":x', ['Return {x}']],
    ['a:x -> use:"\\{x} ${x} {{x}} { x } \\d{3}"', ['{x} ${x} {{x}} { x } \\d{3}']],
    [`use:"{{.Names}} style={{color: 'red'}} \\{{A}}"`, [`{{.Names}} style={{color: 'red'}} {{A}}`]],
    ['use:"{{N:1}}{{N}}{{N:2}}"', [{ param: 'N' }, { param: 'N' }, { param: 'N', default: '2' }]],
    ['---\nparams: {topic: What about}\n---\nuse:"{{topic}}"', [{ param: 'topic' }]],
    [
      '$N := "{{N:10}}"\n$M := "$N-up"\nuse:"$M, $N. $NN $5"',
      [{ param: 'N' }, '-up, ', { param: 'N' }, '. $NN $5'],
    ],
  ])('in %j', (text, prompt) => {
    expect(nodesOf('agent', text).find(({ name }) => name === 'use')?.prompt).toEqual(prompt);
    expect(problemsOf(text)).toEqual([]);
  });
});

const LATER =
  '`x` is used before it is captured, on line 1; move this after that step, or write `\\{` for a plain brace';
const BESIDE =
  '`x` is captured on line 1 by a sibling branch of the same `||`, which runs at the same time; put `->` before this step, so that it runs afterwards';

test.each([
  ['a:"{x}" -> b:x', `1:4 error: ${LATER}`],
  ['@l -> a:"{x}" (if failed)~> @l -> b:x', `1:10 error: ${LATER}`],
  ['a (if x)~> b:x', `1:7 error: ${LATER}`],
  ['a:"{x}" || b:x', `1:4 error: ${BESIDE}`],
  ['@l -> [a:"{x}" || b:x] (if failed)~> @l', `1:11 error: ${BESIDE}`],
  [
    'each([1]) => [a:x] -> b:"{x}"',
    '1:26 error: `x` is captured on line 1 inside `each`, so it belongs to one item; capture the block, as in `each(…) => [ … ]:results`',
  ],
  ['each({x}) => [a]', '1:6 error: no step captures `{x}`; add `:x` to the step that makes it'],
  [
    'a:files -> Bash:"cat {file}"',
    '1:22 error: no step captures `{file}`; did you mean `files`, captured on line 1?',
  ],
  [
    'a:plan -> b:"{plans}"',
    '1:14 warning: no step captures `{plans}`, so it stays as typed; capture it with `:plans`, or write `\\{` for a plain brace',
  ],
  [
    'a:"{{ENV}} {ENV}"',
    '1:12 warning: no step captures `{ENV}`, so it stays as typed; for the parameter, write `{{ENV}}`',
  ],
  [
    'a:state -> (if state == done)~> b',
    '1:25 warning: `done` is no variable or parameter, so a model decides this condition; capture or declare it; if it is text, put it in quotes',
  ],
])('%j', (text, problem) => {
  expect(problemsOf(text)).toEqual([problem]);
});

test('an agent is given the output before it unless its prompt names a variable', () => {
  const steps = nodesOf('agent', 'a:"{{P}} {x}":x -> b:"{x}" -> c(context=none)');
  expect(steps.map(({ context }) => context)).toEqual(['always', 'after-jump', 'never']);
});

test('parameters in capitals are listed, with their first default', () => {
  expect(compiledOf('$K := "{{KEY}}"\na:"{{N}} {{N:3}}"').params).toEqual([
    { name: 'KEY' },
    { name: 'N', default: '3' },
  ]);
});

describe('conditions', () => {
  const x = variable('x');
  const truthy: Condition = { kind: 'truthy', operand: x };
  const contains: Condition = { kind: 'compare', left: x, operator: 'contains', right: { literal: 'a)' } };

  test.each<[string, Condition]>([
    ['IF Approved', { kind: 'status', passed: true }],
    ['if rejected', { kind: 'status', passed: false }],
    ['any success', { kind: 'branches', quantifier: 'any', passed: true }],
    ['if all failed', { kind: 'branches', quantifier: 'all', passed: false }],
    ['if x.failed', { kind: 'status-of', variable: 'x', field: 'failed' }],
    ['if !x', { kind: 'not', condition: truthy }],
    ['if {x}', truthy],
    [
      'if x.n[0] >= -1.5',
      { kind: 'compare', left: variable('x', 'n', 0), operator: '>=', right: { literal: -1.5 } },
    ],
    [
      'if ENV != "prod"',
      { kind: 'compare', left: { param: 'ENV' }, operator: '!=', right: { literal: 'prod' } },
    ],
    [
      'if x == "v{{ENV}}"',
      { kind: 'compare', left: x, operator: '==', right: { text: ['v', { param: 'ENV' }] } },
    ],
    ['if x contains "a)"', contains],
    ["if x.contains('a)')", contains],
    ["if x.includes('a)')", contains],
    [
      'if x or not x and (passed or x)',
      {
        kind: 'or',
        conditions: [
          truthy,
          {
            kind: 'and',
            conditions: [
              { kind: 'not', condition: truthy },
              { kind: 'or', conditions: [{ kind: 'status', passed: true }, truthy] },
            ],
          },
        ],
      },
    ],
    ['if available Codex', { kind: 'available', name: 'Codex', known: true, runner: 'codex' }],
    ['if available nobody', { kind: 'available', name: 'nobody', known: false }],
    ['if "passed"', { kind: 'model', key: 'passed', question: ['passed'], mentions: [] }],
    ["if it's broken", { kind: 'model', key: "it's broken", question: ["it's broken"], mentions: [] }],
    [
      'if x contains ban or numbers',
      {
        kind: 'model',
        key: 'x contains ban or numbers',
        question: ['x contains ban or numbers'],
        mentions: [x],
      },
    ],
    ['if "{x} is fine"', { kind: 'model', key: '{x} is fine', question: [x, ' is fine'], mentions: [x] }],
  ])('(%s)', (written, condition) => {
    expect(nodesOf('choice', `a:x -> (${written})~> b:"{{ENV}}"`)[0]?.arms[0]?.tests).toEqual([
      { condition, text: written },
    ]);
  });
});

describe('the shape of `a`', () => {
  test.each<[string, Shape | undefined]>([
    ['a:x -> b:"{x}"', undefined],
    ['a:x -> b:"{x[0]}"', list(any)],
    ['a:x -> b:"{x.length}"', list(any)],
    ['a:x -> b:"{x.title} {x.tags[1].name}"', object({ title: any, tags: list(object({ name: any })) })],
    ['a:x (if x.critical)~> b', object({ critical: any })],
    ['a:x (if x >= 7)~> b', { type: 'number' }],
    ['a:x (if x.ok == true and x.hits.length > 0)~> b', object({ ok: { type: 'boolean' }, hits: list(any) })],
    ['a:x (if x.passed)~> b', undefined],
    ['a:x -> each({x.posts}, as=p) => [b:"{p.title}"]', object({ posts: list(object({ title: any })) })],
    ['[b || a]:x -> c:"{x[1].id}"', object({ id: any })],
    ['[a || b]:x -> c:"{x[1].id}"', undefined],
    ['each([1]) => [b -> a]:x -> each({x}, as=r) => [c:"{r.id}"]', object({ id: any })],
    ['race() => [b || a]:x -> c:"{x.id}"', object({ id: any })],
    ['a:x -> b:x -> c:"{x.id}"', undefined],
    ['a:x -> [ (if "more")~> b:x ] -> c:"{x.id}"', object({ id: any })],
    ['b:x -> @l -> c:"{x.id}" -> a:x (if "again")~> @l', object({ id: any })],
    ['@call:inner:x -> c:"{x.id}"', object({ id: any })],
    [
      'a(output={verdict: "go"|"rework", concerns: [string], score: number}):x -> b:"{x.other}"',
      {
        type: 'object',
        fields: {
          verdict: { type: 'enum', values: ['go', 'rework'] },
          concerns: list({ type: 'string' }),
          score: { type: 'number' },
        },
      },
    ],
  ])('in %j', (text, shape) => {
    expect(
      nodesOf('agent', text, withFlows({ inner: 'b -> a' })).find(({ name }) => name === 'a')?.output,
    ).toEqual(shape);
  });
});

test('an agent whose output is tested for emptiness may say nothing', () => {
  expect(nodesOf('agent', 'a:x -> b:y -> (if !x or y.z)~> c').map(({ mayBeEmpty }) => mayBeEmpty)).toEqual([
    true,
    undefined,
    undefined,
  ]);
});

test.each([
  ['a -> b (if passed)~> c', 'b'],
  ['a -> b (if "fine")~> c', ''],
  ['a -> [ (if failed)~> b ]', 'a'],
  ['[a -> b] (if failed)~> c', 'b'],
  ['[a || [b -> c]] (any failed)~> d', 'a c'],
  ['each([1]) => [a -> b] (all success)~> c', 'b'],
  ['a -> @call:inner (if failed)~> b', 'last'],
  ['a:x -> b -> (if x.passed)~> c', 'a'],
  ['a -> @review (if rejected)~> b', ''],
  ['a -> [ (if "more")~> b ] (if failed)~> c', 'a b'],
])('in %j, the agents that state a verdict are %j', (text, names) => {
  const steps = nodesOf('agent', text, withFlows({ inner: 'first -> last' }));
  expect(steps.flatMap(({ name, verdict }) => (verdict ? name : [])).join(' ')).toBe(names);
});
