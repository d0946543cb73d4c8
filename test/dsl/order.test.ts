import { walk } from '../../dsl';
import { compiledOf, nodesOf, problemsOf, structureOf } from './support';

const GOES_ON = 'none of it runs unless the condition holds';

describe('flows that read one way', () => {
  test.each([
    ['a -> b || c -> d', 'a (b | c) d'],
    ['[a || b]:both -> c', '(a | b):both c'],
    ['[[a -> b] || c]', '([a b] | c)'],
    ['[a || b ||\n] -> c ->', '(a | b) c'],
    ['a->b-c||d', 'a (b-c | d)'],
    ['a (if passed)~> b', 'a {if passed: b}'],
    ['a -> (if passed)~> b', 'a {if passed: b}'],
    ['a ~> (if passed) b', 'a {if passed: b}'],
    ['a ~> (if passed) b ~> (if failed) c', 'a {if passed: b; if failed: c}'],
    ['a -> (if passed)~> b\n  -> (if failed)~> c', 'a {if passed: b; if failed: c}'],
    ['a\n(if passed)~> b\n(if failed)~> c', 'a {if passed: b; if failed: c}'],
    ['a -> (if "safe")~> b -> c', 'a {if "safe": b c}'],
    ['a -> (if x)~> (if y)~> b', 'a {if x, if y: b}'],
    ['a -> [ (if x)~> b ] -> c', 'a [{if x: b}] c'],
    ['a -> [ (if x)~> b || (if y)~> c || (else)~> d ] -> e', 'a [{if x: b; if y: c; else: d}] e'],
    ['a ->\n(if x)~>\n  b -> c ->\nd', 'a {if x: b c} d'],
    ['a\n-> (if x)~>\n\tb\n\t-> c\n-> d', 'a {if x: b c} d'],
    ['a ->\n(if x)~>\n  b:"one\ntwo" -> c ->\n# note\n  d ->\ne', 'a {if x: b c d} e'],
    ['a ->\n(if passed)~>\n  b -> c ->\n(if failed)~>\n  d ->\ne', 'a {if passed: b c; if failed: d} e'],
    ['a (if passed)~> b -> c (if failed)~> d', 'a {if passed: b c {if failed: d}}'],
    ['a (if passed)~> b (else)~> c', 'a {if passed: b; else: c}'],
    ['a -> (if x)~> [b -> (if y)~> c] -> (if z)~> d', 'a {if x: [b {if y: c}]; if z: d}'],
    ['a ->\n(if x)~>\n  b ->\n  (if y)~> c ->\n  (else)~> d ->\ne', 'a {if x: b {if y: c; else: d}} e'],
    ['a -> (if x)~> b:n -> (if n > 1)~> c', 'a {if x: b:n {if n > 1: c}}'],
    ['a ->\n(if x)~>\n  b:n ->\n(if n > 1)~> c', 'a {if x: b:n} {if n > 1: c}'],
    ['a (if passed):ok~> (if ok)~> b -> (if !ok)~> c', 'a {if passed as ok; if ok: b; if !ok: c}'],
    ['a (if passed):ok~> b -> (if !ok)~> c', 'a {if passed as ok: b; if !ok: c}'],
    ['a -> [ (if passed):ok~> ] -> b', 'a [{if passed as ok}] b'],
    ['[a || b] -> (all success)~> c -> (any failed)~> d', '(a | b) {all success: c; any failed: d}'],
    ['@try(max=3) -> a (if failed)~> @try -> b', '@try×3 a {if failed: ↺@try} b'],
    ['@try -> a (if failed)~> @try -> (if passed)~> b', '@try×5 a {if failed: ↺@try; if passed: b}'],
    ['@try -> a (if failed)~> [b -> @try] -> c', '@try×5 a {if failed: [b ↺@try]} c'],
    ['@look -> a -> @look', '@look a @look'],
    ['a (if passed)~> @review -> b -> @review', 'a {if passed: @review b @review}'],
    ['@look -> a (if failed)~> @look:"Again?"', '@look a {if failed: @look}'],
    ['@wait("1s") -> a (if failed)~> @stop', '@wait a {if failed: @stop}'],
    ['@x := a\n@x -> b (if failed)~> @x', '[a] b {if failed: [a]}'],
    ['a:xs -> EACH({xs}, as=x) => [b:"{x}"]:ys', 'a:xs each[b]:ys'],
    ['race() => [a || [b -> c]]:first', 'race(a | [b c]):first'],
    [
      'route() => [ (if "x")~> a:y || (if "y")~> b || (else)~> c ] -> d',
      'route{if "x": a:y; if "y": b; else: c} d',
    ],
    ['worktree() => [a -> b]', 'worktree[a b]'],
    ['a ->\n$x := {prompt: "p"}\n-> $x\n$y := {}\n-> $y', 'a $x $y'],
  ])('%j', (text, structure) => {
    expect(structureOf(text)).toBe(structure);
    expect(problemsOf(text)).toEqual([]);
  });
});

describe('flows that could be read two ways', () => {
  test.each([
    [
      '[a -> b || c -> d]',
      '[a (b | c) d]',
      '1:1 warning: these brackets mix `->` and `||`, and `||` binds tighter; add brackets: `[[a -> b] || c]` or `[a -> [b || c]]`',
    ],
    [
      'a ->\n(if x)~> b ->\nc',
      'a {if x: b c}',
      `2:1 warning: this arm reaches line 3 and runs to the end of the text; ${GOES_ON}`,
    ],
    [
      'a -> [\n  (if x)~>\n  b\n] -> c',
      'a [{if x: b}] c',
      `2:3 warning: this arm reaches line 3 and runs to the closing bracket; ${GOES_ON}`,
    ],
    [
      'a -> (if x)~> b || c',
      'a {if x: (b | c)}',
      '1:17 warning: the step after this `||` is part of the arm before it; write `(if …)~> [a || b]`, or `[ (if …)~> a ] || b` to run it in any case',
    ],
    [
      'a (if x)~> b (if y)~> c -> (if z)~> d',
      'a {if x: b {if y: c; if z: d}}',
      '1:28 warning: this is the next arm of the inner choice on line 1, not of the outer one on line 1; settle it with brackets',
    ],
    [
      'a -> (if passed)~> b -> c -> (if failed)~> d',
      'a {if passed: b c; if failed: d}',
      '1:30 warning: this is the next arm of the choice on line 1, so it is not about the step just before it; to ask about that step, drop the operator; otherwise put the arm above in brackets',
    ],
    [
      'a -> (if passed)~>\n       b\n  -> (if failed)~> c',
      'a {if passed: b {if failed: c}}',
      '3:6 warning: this starts a new choice inside the indented arm of line 1; for a next arm, indent it no deeper than line 1',
    ],
    [
      '@review -> a (if failed)~> @review',
      '@review×5 @review a {if failed: ↺@review}',
      '1:28 warning: this jumps back to `@review` on line 1, which pauses on every pass; for a new checkpoint, give this one a prompt or another name',
    ],
    [
      '@try(max=2) -> a',
      '@try a',
      '1:1 warning: nothing jumps back to `@try`, so it is a checkpoint and `max` does nothing; add a jump such as `(if failed)~> @try`',
    ],
    [
      'a (if x)~> @stop -> b',
      'a {if x: @stop b}',
      '1:21 warning: this never runs, because it follows `@stop`; to go on in other cases, write `[ (if …)~> @stop ] -> …`',
    ],
  ])('%j', (text, structure, warning) => {
    expect(structureOf(text)).toBe(structure);
    expect(problemsOf(text)).toEqual([warning]);
  });
});

describe('flows with no reading', () => {
  const OUT =
    'error: the jump to `@x` would leave a `||` branch or a block; jump after the closing bracket, or move the label inside';
  const IN =
    'error: the jump to `@x` on line 1 would enter a bracket or an arm that has closed; move the label out; for a new checkpoint, give this one a prompt or another name';

  test.each([
    ['@x -> [[a (if failed)~> @x] || b]', `1:25 ${OUT}`],
    ['@x -> worktree() => [a (if failed)~> @x]', `1:38 ${OUT}`],
    ['[@x -> a] -> b (if failed)~> @x', `1:30 ${IN}`],
    ['a -> (if p)~> @x -> (if q)~> @x', `1:30 ${IN}`],
    ['@x || a -> b (if failed)~> @x', `1:28 ${IN}`],
    [
      'a -> (else)~> b',
      '1:6 error: `(else)` has no condition before it; put it after an arm such as `(if …)~> step`',
    ],
    [
      'a (if p)~>\n  (if q)~>\nb',
      '2:3 error: no step follows this condition; write `~>` and the step that it guards',
    ],
    [
      'a (if passed) -> b',
      '1:3 error: no step follows this condition; write `~>` and the step that it guards',
    ],
    [
      'a (if passed):ok -> b',
      '1:3 error: no step follows this condition; write `~>` and the step that it guards',
    ],
    [
      '(if passed)~> a',
      '1:1 error: no step comes before this condition, so there is no status to ask for; put it after a step',
    ],
    [
      'race() => [a -> b]',
      '1:1 error: `race` takes branches joined by `||`; give a branch of several steps its own brackets',
    ],
    [
      'route() => [a || b]',
      '1:1 error: `route` takes only arms; write `[ (if "…")~> a || (if "…")~> b || (else)~> c ]`',
    ],
    ['eech([1]) => [a]', '1:1 error: `eech` is not a block; did you mean `each`?'],
    ['each() => [a]', '1:1 error: `each` is incomplete; write `each({files}, as=file) => [ … ]`'],
    ['each([1]) -> a', '1:1 error: no steps follow `each(…) =>`; write `each(…) => [ … ]`'],
  ])('%j', (text, error) => {
    expect(problemsOf(text)).toEqual([error]);
  });
});

test('a jump goes to the latest open label of its name', () => {
  const text = '@x -> a -> @x -> [@x -> b] -> c (if failed)~> @x';
  expect(structureOf(text)).toBe('@x a @x×5 [@x b] c {if failed: ↺@x}');
  expect(nodesOf('jump', text)[0]?.label).toBe(nodesOf('label', text)[0]?.id);
});

test('each has defaults for its item and its limit', () => {
  expect(nodesOf('each', 'each(["a", 2]) => [b]')).toMatchObject([
    { as: 'item', limit: 8, over: { list: [{ text: ['a'] }, { literal: 2 }] } },
  ]);
});

test('nodes are numbered in source order, with actions expanded', () => {
  const { body } = compiledOf('@x := [a || b]\n@x -> @x');
  expect([...walk(body)].map(({ id, kind }) => `${id} ${kind}`).join(', ')).toBe(
    '0 sequence, 1 sequence, 2 parallel, 3 agent, 4 agent, 5 sequence, 6 parallel, 7 agent, 8 agent',
  );
});
