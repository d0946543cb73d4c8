import fc from 'fast-check';
import { compile, renderDiagnostic, walk } from '../../dsl';
import { nonsense } from './flows';
import { compiledOf, problemsOf, withFlows } from './support';

const TOO_DEEP = 'error: nesting is over the limit of 100 levels; put these parts one after another instead';
const CYCLE = 'remove this use; to repeat, use a loop';

const times = (count: number, line: (index: number) => string): string[] =>
  Array.from({ length: count }, (_, index) => line(index));
const unplaced = (problems: string[]): string[] => problems.map((problem) => problem.replace(/^\S+ /, ''));

test('any text gives a plan or an error, and every problem has a place in the file', () => {
  const answers = (text: string): void => {
    const { compiled, diagnostics } = compile({ file: 'self.flow', text }, withFlows({ self: text }));
    expect(compiled === undefined).toBe(diagnostics.some(({ severity }) => severity === 'error'));
    for (const diagnostic of diagnostics) {
      const line = text.split(/\r\n?|\n/)[diagnostic.line - 1];
      expect(diagnostic.column).toBeLessThanOrEqual((line?.length ?? -1) + 1);
      expect(renderDiagnostic(diagnostic)).not.toMatch(/[^\P{Cc}\n]/u);
    }
  };
  fc.assert(fc.property(nonsense, answers), { seed: 1, numRuns: 1500 });
});

test('a flow over 5 MB is refused, counted in bytes', () => {
  expect(problemsOf(`Plan:"${'é'.repeat(2.5 * 1024 * 1024)}"`)).toEqual([
    '1:1 error: the flow is over the limit of 5 MB; keep data in files that steps read',
  ]);
});

test('100 levels are allowed', () => {
  expect(problemsOf(`${'['.repeat(100)}a${']'.repeat(100)}`)).toEqual([]);
});

test.each([
  ['brackets', `${'['.repeat(101)}a${']'.repeat(101)}`],
  ['open brackets', '['.repeat(100_000)],
  ['arms', `a${' (if passed)~> a'.repeat(101)}`],
  ['shapes', `a(output=${'['.repeat(100_000)})`],
  ['conditions', `a (if ${'!'.repeat(100_000)}x)~> b`],
  ['actions', `${times(200, (n) => `@a${n} := @a${n + 1}`).join('\n')}\n@a0`],
  ['constants', `${times(200, (n) => `$a${n} := "$a${n + 1}"`).join('\n')}\na:"$a0"`],
])('deeper %s are refused', (_, text) => {
  expect(unplaced(problemsOf(text))).toEqual([TOO_DEEP]);
});

test('cycles are refused', () => {
  expect(problemsOf('@a := [x -> @b]\n@b := [@a]\n@a')).toEqual([
    `2:8 error: these use each other without end: @a -> @b -> @a; ${CYCLE}`,
  ]);
  expect(problemsOf('@call:a', withFlows({ a: '@call:b', b: 'x -> @call:a' }))).toEqual([
    `1:6 error: these use each other without end: a -> b -> a; ${CYCLE}`,
  ]);
  expect(problemsOf('$A := "$B"\n$B := "$A"\nx:"$A"')).toEqual([
    `2:8 error: these use each other without end: $A -> $B -> $A; ${CYCLE}`,
  ]);
});

test('what doubles at each level is refused', () => {
  const tooMany =
    'error: actions and called flows expand to over the limit of 100,000 steps; each use is a copy; repeat work with `each` or a loop';
  const actions = times(40, (n) => `@a${n} := [@a${n + 1} -> @a${n + 1}]`).join('\n');
  expect(unplaced(problemsOf(`${actions}\n@a0`))).toEqual([tooMany]);

  const calls = times(40, (n) => `@call:f${n + 1} -> @call:f${n + 1}`).map((text, n) => [`f${n}`, text]);
  expect(unplaced(problemsOf('@call:f0', withFlows({ ...Object.fromEntries(calls), f40: 'a' })))).toEqual([
    tooMany,
  ]);

  const constants = times(40, (n) => `$a${n} := "$a${n + 1} $a${n + 1}"`).join('\n');
  expect(unplaced(problemsOf(`${constants}\na:"$a0"`))).toEqual([
    'error: definitions and called flows expand to over the limit of 20 MB of text; each use is a copy; keep long text in a file that steps read',
  ]);
});

test('errors stop at a thousand', () => {
  const problems = unplaced(problemsOf('a '.repeat(5000)));
  expect([problems.length, problems.at(-1)]).toEqual([
    1001,
    'error: stopped after 1000 errors; is this a flow file?',
  ]);
});

test('10,000 steps compile', () => {
  const { body } = compiledOf(`a:v0 -> ${times(9999, (n) => `a:"{v${n}.id}":v${n + 1}`).join(' -> ')}`);
  expect([...walk(body)].filter(({ kind }) => kind === 'agent')).toHaveLength(10_000);
});
