import { compile, frontMatterOf, type Param } from '../../dsl';
import { compiledOf, nodesOf, problemsOf, structureOf } from './support';

const LAYOUTS = {
  'flow text alone': ['# note\nPlan:"one\n  two" -> Explore\n', 2, 1],
  'after front matter': ['---\nname: x\n---\nPlan:"one\n  two" -> Explore\n---\nNotes: "open', 4, 1],
  'under a heading': [
    '---\nname: x\n---\n# Title\n\nWorkflow:\n\nPlan:"one\n  two" -> Explore\n\n---\n',
    8,
    1,
  ],
  'under a block heading': ['---\nname: x\n---\nworkflow: |\n  Plan:"one\n  two" -> Explore\n', 5, 3],
  'in the front matter': [
    '---\nworkflow: |\n  Plan:"one\n    two" -> Explore\nname: x\n---\nNotes -> "',
    3,
    3,
  ],
} as const;

describe.each(Object.entries(LAYOUTS))('%s', (_, [text, line, column]) => {
  test('has the positions of the file', () => {
    expect(nodesOf('agent', text)).toMatchObject([
      { prompt: ['one\ntwo'], at: { line, column } },
      { name: 'Explore' },
    ]);
  });

  test('means the same with a BOM, CRLF or no final newline', () => {
    expect(compiledOf(`\ufeff${text.trimEnd().replaceAll('\n', '\r\n')}`)).toEqual(compiledOf(text));
  });

  test('means the same with tabs', () => {
    expect(nodesOf('agent', text.replaceAll('  ', '\t'))[0]?.prompt).toEqual(['one\ntwo']);
  });
});

test('the flow text may be a short value in the front matter', () => {
  expect(structureOf('---\nworkflow: "a -> b"\n---\n')).toBe('a b');
});

test.each([
  ['flows/my réview.flow', 'Plan', 'my réview'],
  ['v1.2.flow.test', 'Plan', 'v1.2'],
  ['-', 'Plan', 'stdin'],
  ['a.flow', '---\nname: "Big release"\n---\nPlan', 'Big release'],
])('the name of %s', (file, text, name) => {
  expect(compile({ file, text }).compiled?.name).toBe(name);
});

test('front matter gives a description, a budget and a model, and other keys are ignored', () => {
  const text =
    '---\ndescription: Step one: look\nbudget: $2.50\nmodel: haiku\ntags: [a]\n---\nPlan -> Plan(opus) -> codex';
  expect(compiledOf(text)).toMatchObject({ description: 'Step one: look', budgetUsd: 2.5 });
  expect(nodesOf('agent', text).map(({ model }) => model)).toEqual(['haiku', 'opus', undefined]);
});

test.each<[string, Param[]]>([
  [
    'parameters: {A: 1.10, b: "", C: }',
    [{ name: 'A', default: '1.10' }, { name: 'b', default: '' }, { name: 'C' }],
  ],
  ['parameters:\n  - A: x\n  - B', [{ name: 'A', default: 'x' }, { name: 'B' }]],
  [
    'params:\n  A: Where to (default: eu (west))\n  B: What to do\n  C: How many (default: "3")\n  D: 7',
    [
      { name: 'A', description: 'Where to', default: 'eu (west)' },
      { name: 'B', description: 'What to do' },
      { name: 'C', description: 'How many', default: '3' },
      { name: 'D', default: '7' },
    ],
  ],
  [
    'params:\n  KEY: {description: The key, secret: true}\n  N: {default: 007}',
    [
      { name: 'KEY', description: 'The key', secret: true },
      { name: 'N', default: '007' },
    ],
  ],
  ['params:\n  - name: A\n    default: x', [{ name: 'A', default: 'x' }]],
])('%j', (declaration, params) => {
  expect(compiledOf(`---\n${declaration}\n---\nPlan`).params).toEqual(params);
});

test('in a flow test, params gives values', () => {
  const text = '---\nparams: {ENV: staging}\nmocks: {a: [1]}\n---\nPlan';
  expect(compile({ file: 'a.flow.test', text }).compiled?.params).toEqual([
    { name: 'ENV', default: 'staging' },
  ]);
  expect(frontMatterOf(text)).toEqual({ params: { ENV: 'staging' }, mocks: { a: [1] } });
});

test.each([
  ['---\nname: x\nPlan', '1:1 error: the front matter is never closed; end it with a `---` line'],
  [
    '---\nname: x\nbudget: lots\n---\nPlan',
    '3:1 error: `budget` in the front matter has the wrong form; write an amount of dollars, such as `5`',
  ],
  [
    '---\nname: "x\n---\nPlan',
    '2:1 error: the front matter is not valid YAML: Missing closing "quote; check the indentation, and put text in quotes',
  ],
  [
    '---\njust words\n---\nPlan',
    '2:1 error: the front matter is not a set of keys; write lines such as `name: release`',
  ],
  ['P\0l\0', '1:2 error: the file holds a NUL character, so it is not UTF-8 text; save it as UTF-8'],
])('%j', (text, error) => {
  expect(problemsOf(text)).toEqual([error]);
});

describe('schedules', () => {
  test.each([
    ['"0 8 * * MON-fri"', { when: { cron: '0 8 * * MON-fri' }, overlap: 'skip' }],
    ['"*/15 0-6,22 1 jan *"', { when: { cron: '*/15 0-6,22 1 jan *' }, overlap: 'skip' }],
    [
      '"every 6h", tz="Europe/Warsaw", overlap=buffer, catchup=1h30m, jitter="5 minutes"',
      {
        when: { everyMs: 21_600_000 },
        timeZone: 'Europe/Warsaw',
        overlap: 'buffer',
        catchupMs: 5_400_000,
        jitterMs: 300_000,
      },
    ],
  ])('%s', (options, schedule) => {
    expect(compiledOf(`@schedule(${options}) -> Plan`).schedule).toEqual(schedule);
  });

  test.each([
    ['61 * * * *', 'the minute `61` is not from 0 to 59'],
    ['0 8 * *', '`0 8 * *` does not have five fields'],
    ['*/0 * * * *', 'the step in `*/0` is not a number above 0'],
    ['0 9-5 * * *', 'the range `9-5` runs backwards'],
    ['0 0 30 2 *', 'month 2 has no day 30'],
    ['every 6', '`6` is not a length of time'],
  ])('%s is refused', (when, reason) => {
    expect(problemsOf(`@schedule("${when}")\nPlan`)).toEqual([
      `1:11 error: invalid schedule: ${reason}; write five cron fields, as in "0 8 * * *", or "every 6h"`,
    ]);
  });

  test('a schedule stands first, and its zone exists', () => {
    expect(problemsOf('Plan\n@schedule("@daily", tz="Mars/Base")')).toEqual([
      '2:1 error: a flow has one `@schedule`, which stands before the first step; move or remove this one',
      '2:24 error: `tz` cannot be `"Mars/Base"`; expected a time zone such as "Europe/Warsaw"',
    ]);
  });
});
