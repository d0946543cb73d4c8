import fc from 'fast-check';
import { compile, format } from '../../dsl';
import { flows } from './flows';
import { compiledOf, withoutPositions } from './support';

const formatted = (text: string): string | undefined => format({ file: 'test.flow', text }).text;

test.each([
  ['a->b||c', 'a ->\nb ||\nc\n'],
  ['Plan (opus) : "x" :y\n\n\n  -> b ->', 'Plan(opus):"x":y ->\n\nb\n'],
  ['[ a||b ]:c -> [\nd ||\n\ne ||\n# more\n]', '[a || b]:c ->\n[\n  d ||\n\n  e\n  # more\n]\n'],
  ['a # one\n  # two\n-> b # three\n\n# four', 'a -> # one\n# two\nb # three\n\n# four\n'],
  ['a ~> (if passed) b ~> (if failed) c', 'a ->\n(if passed)~> b ->\n(if failed)~> c\n'],
  ['a ->\n(if x)~> b ->\nc', 'a ->\n(if x)~>\n  b ->\n  c\n'],
  ['@try -> a (if failed) ~> @try -> b', '@try ->\na (if failed)~> @try ->\nb\n'],
  ['[a:"one\n  two" || b]', '[\n  a:"one\n    two" ||\n  b\n]\n'],
  ['    $a := {\n      prompt: "p" # why\n    }\n    $a', '$a := {\n  prompt: "p" # why\n}\n$a\n'],
  [
    '---\nname:   x\n---\n\nWorkflow:\na -> b\n\n---\nNotes ->  stay',
    '---\nname:   x\n---\n\nWorkflow:\na ->\nb\n\n---\nNotes ->  stay',
  ],
  [
    '---\nworkflow: |\n    a -> b\nname: x\n---\nNotes\n',
    '---\nworkflow: |\n    a ->\n    b\nname: x\n---\nNotes\n',
  ],
  ['\ufeffa -> b\r\n', '\ufeffa ->\r\nb\r\n'],
])('%j', (text, laidOut) => {
  expect(formatted(text)).toBe(laidOut);
  expect(formatted(laidOut)).toBe(laidOut);
});

test('a flow that does not compile is not laid out', () => {
  expect(format({ file: 'test.flow', text: 'a b' })).toMatchObject({
    errors: [{ kind: 'missing-operator' }],
  });
  expect(formatted('a b')).toBeUndefined();
});

test('fmt keeps the plan and the comments, and has nothing left to do', () => {
  const commentsOf = (text: string): string[] => text.match(/# \w+/g) ?? [];
  const keeps = (text: string): void => {
    fc.pre(compile({ file: 'test.flow', text }).compiled !== undefined);
    const laidOut = formatted(text) ?? '';
    expect(withoutPositions(compiledOf(laidOut))).toEqual(withoutPositions(compiledOf(text)));
    expect(commentsOf(laidOut)).toEqual(commentsOf(text));
    expect(formatted(laidOut)).toBe(laidOut);
  };
  fc.assert(fc.property(flows, keeps), { seed: 1, numRuns: 400 });
});
