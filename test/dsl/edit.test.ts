import fc from 'fast-check';
import { chartOf } from '../../display/chart';
import { compile, walk } from '../../dsl';
import { edit, type Edited, survey } from '../../dsl/edit';
import { flows } from './flows';
import { compiledOf, withoutPositions } from './support';

const file = (text: string) => ({ file: 'test.flow', text });
const idOf = (text: string, name: string) =>
  [...walk(compiledOf(text).body)].find((node) => ('name' in node ? node.name : node.kind) === name)!.id;

/** Nodes are given by name. */
function edited(text: string, wanted) {
  const ids = ['node', 'of', 'to'].filter((key) => wanted[key]).map((key) => [key, idOf(text, wanted[key])]);
  const result = edit(file(text), { ...wanted, ...Object.fromEntries(ids) });
  return 'text' in result ? result.text : result;
}

test.each([
  ['a -> b', 'after', 'a', 'a -> N -> b'],
  ['a -> b', 'before', 'b', 'a -> N -> b'],
  ['a -> # why a\nb # why b\n', 'after', 'a', 'a -> # why a\nN ->\nb # why b\n'],
  ['a ->\nb # why b\n', 'after', 'b', 'a ->\nb -> # why b\nN\n'],
  ['a ->\n# why b\nb', 'before', 'b', 'a ->\nN ->\n# why b\nb'],
  ['a:"x\n# y" ->\nb', 'before', 'b', 'a:"x\n# y" ->\nN ->\nb'],
  ['a (if passed)~> b', 'after', 'choice', 'a -> [(if passed)~> b] -> N'],
  ['[a -> b]', 'after', 'sequence', '[a -> b] ->\nN'],
  ['a:x (if x)~> b', 'after', 'a', 'a:x -> N (if x)~> b'],
  ['a -> b', 'beside', 'b', 'a -> [b || N]'],
  ['[\n  a ||\n  b\n]', 'beside', 'b', '[\n  a ||\n  b ||\n  N\n]'],
  ['[a || b]', 'after', 'a', '[[a -> N] || b]'],
  ['[a || b]:both', 'after', 'parallel', '[a || b]:both ->\nN'],
  ['a ->\n(if passed)~>\n  b ->\nc', 'after', 'b', 'a ->\n(if passed)~>\n  b ->\n  N ->\nc'],
  ['---\nworkflow: |\n  a\nname: x\n---\n', 'after', 'a', '---\nworkflow: |\n  a ->\n  N\nname: x\n---\n'],
])('inserts into %j, %s %s', (text, side, of, expected) => {
  expect(edited(text, { kind: 'insert', text: 'N', side, of })).toBe(expected);
});

test.each([
  ['a -> b -> c', 'b', 'a -> c'],
  ['a -> # why a\nb\n', 'b', 'a # why a\n'],
  ['a ->\n# why b\nb -> # and more\nc\n', 'b', 'a ->\nc\n'],
  ['# all\na ->\nb\n', 'a', '# all\nb\n'],
  ['a -> b # both\n', 'b', 'a # both\n'],
  ['# all\na ->\nb ->\nc\n', 'b', '# all\na ->\nc\n'],
  ['[a || b || c]', 'c', '[a || b]'],
  ['a -> [ (if passed)~> b ] -> c', 'b', 'a -> c'],
  ['@l -> a (if failed)~> @l ->\nb', 'choice', 'a ->\nb'],
  ['z -> @review -> a (if failed)~> @review', 'choice', 'z -> @review -> a'],
  ['a ->\n(if passed)~> b ->\n(else)~> c\n', 'c', 'a ->\n(if passed)~> b\n'],
  ['a\n', 'a', ''],
])('removes from %j the node %s', (text, node, expected) => {
  expect(edited(text, { kind: 'remove', node })).toBe(expected);
});

test.each([
  ['a:x -> b', { prompt: 'Say "hi" in C:\\' }, 'a:"Say \\"hi\\" in C:\\\\":x -> b'],
  ['a (opus) : "p" # note', { capture: 'x' }, 'a (opus) : "p":x # note'],
  ['a(opus):"p":x', { model: '', capture: '', name: 'Plan' }, 'Plan:"p"'],
  ['a:x', { model: 'opus' }, 'a(model=opus):x'],
  ['a(retry=1, model="opus", effort=low)', { model: 'm [1m]' }, 'a(model="m [1m]", retry=1, effort=low)'],
  ['a(retry=1, model=opus)', { options: 'retry=2' }, 'a(model=opus, retry=2)'],
  ['a(retry=1, model=opus)', { model: '' }, 'a(retry=1)'],
  ['a:"""x"""', { prompt: 'say "b"' }, 'a:"say \\"b\\""'],
  ['  a:"one\n      two"', { prompt: 'one\n\n2' }, '  a:"one\n\n      2"'],
  ['a:"""x"""', { prompt: 'a "b" \\d' }, 'a:"""a "b" \\d"""'],
])('changes %j with %j', (text, fields, expected) => {
  expect(edited(text, { kind: 'change', node: 'a', fields })).toBe(expected);
});

test('moves, loops, begins, and changes blocks and conditions', () => {
  expect(edited('a ->\nb ->\nc\n', { kind: 'move', node: 'c', side: 'after', of: 'a' })).toBe(
    'a ->\nc ->\nb\n',
  );
  expect(edited('a ->\nb\n', { kind: 'move', node: 'b', side: 'after', of: 'a' })).toBe('a ->\nb\n');
  expect(edited('a ->\nb ->\nc', { kind: 'loop', node: 'b', to: 'a' })).toBe(
    '@again(max=3) ->\na ->\nb (if failed)~> @again ->\nc',
  );
  expect(edited('---\nname: x\n---\n', { kind: 'begin', text: 'N' })).toBe('---\nname: x\n---\nN\n');
  const each = { kind: 'change', node: 'each', fields: { options: '{x}, limit=2', capture: 'all' } };
  expect(edited('a:x -> each({x}) => [b]', each)).toBe('a:x -> each({x}, limit=2) => [b]:all');
  const choice = { kind: 'change', node: 'choice', fields: { conditions: ['if failed'] } };
  expect(edited('a (if passed)~> b', choice)).toBe('a (if failed)~> b');
});

test.each([
  ['# A\na -> # aa\n# B\nb # bb\n', 'a', 'b', '# B\nb -> # bb\n# A\na # aa\n'],
  ['a ->\nb ->\n  # C\n  # CC\n  c # cc\n', 'c', 'a', 'a ->\n# C\n# CC\nc -> # cc\nb\n'],
  ['a -> b ->\n# C\nc # cc\n', 'c', 'a', 'a ->\n  # C\n  # cc\n  c -> b\n'],
  ['a ->\nb ->\n# G\n[\n  # C\n  c\n]\n', 'c', 'a', 'a ->\n# G\n# C\nc ->\nb\n'],
  ['# all\na ->\nb\n', 'a', 'b', '# all\nb ->\na\n'],
])('in %j, comments move with %s', (text, node, of, expected) => {
  expect(edited(text, { kind: 'move', node, side: 'after', of })).toBe(expected);
});

test.each([
  ['[a || b]:both', 'parallel'],
  ['a || b', 'parallel'],
  ['race() => [a || b]', 'race'],
  ['each([1]) => [a]', 'each'],
])('a loop goes back from the group %s', (group, node) => {
  expect(edited(`z ->\n${group} ->\nc`, { kind: 'loop', node, to: 'z' })).toBe(
    `@again(max=3) ->\nz ->\n${group} (if failed)~> @again ->\nc`,
  );
});

const after = (of: string, text = 'N') => ({ kind: 'insert', text, side: 'after', of });

test.each([
  [
    'a\n(if failed)~> b',
    after('a'),
    '`(if failed)` on line 2 is about `a` on line 1, and would be about the new `N`',
  ],
  ['a -> [(if "safe")~> b]', after('a'), 'would be about the new `N`'],
  ['a:x (if x.failed)~> b', after('a'), 'would be about the new `N`'],
  ['a -> route() => [(if "bug")~> b]', after('a'), 'would be about the new `N`'],
  ['a (if passed)~> b', { ...after('a'), side: 'beside' }, 'about `a` on line 1 and the new `N`'],
  ['@do := [(if failed)~> b]\na -> @do', after('a'), 'would be about the new `N`'],
  ['z -> a (if passed)~> b', { kind: 'remove', node: 'a' }, 'would be about `z`'],
  ['a -> @l -> [(if "safe")~> b] -> c (if failed)~> @l', after('a'), 'would be about the new `N`'],
  [
    'a:x -> @l -> b:"{x}" -> c (if failed)~> @l',
    { kind: 'move', node: 'a', side: 'after', of: 'b' },
    'nowhere',
  ],
  ['[a -> @review]:x -> b:"{x}"', { ...after('@review', '@notify:"n"'), side: 'beside' }, '`x` in `b`'],
  ['a (if passed)~> b', after('a', '@wait(1m)'), 'would be about the new `@wait`'],
  ['a -> @review', after('a'), 'would show and retry the new `N`'],
  ['[z -> a]:x -> b:"{x}"', after('a'), '`x` in `b` on line 1 comes from `a` on line 1'],
  ['z -> a:x -> Bash:"rm -r {x}"', { kind: 'remove', node: 'a' }, 'would come from nothing'],
  ['a:x -> Bash:"rm -r {x}"', { kind: 'change', node: 'a', fields: { capture: 'y' } }, 'from nothing'],
  ['a:x -> b:"{x}" -> c:x', { kind: 'move', node: 'c', side: 'after', of: 'a' }, 'would come from `c`'],
  ['z -> @l -> a (if failed)~> @l', { kind: 'remove', node: '@l' }, 'would go back to nothing'],
  ['z -> a (if failed)~> b', { kind: 'loop', node: 'a', to: 'z' }, 'would give way to the new `(if failed)`'],
])('in %j, %j is held back, as it would change what something refers to', (text, wanted, problem) => {
  expect(edited(text, wanted)).toEqual({
    problem: expect.stringContaining(problem),
    anyway: expect.objectContaining({ text: expect.any(String) }),
  });
});

test('refuses an edit that leaves an error, or changes when other steps run', () => {
  expect(edited('a:x -> b:"{x}"', { kind: 'move', node: 'a', side: 'after', of: 'b' })).toEqual({
    problem: expect.stringContaining('`x` is used before it is captured'),
  });
  expect(edited('a (if passed)~> b ->\nc (if failed)~> d', { kind: 'remove', node: 'c' })).toEqual({
    problem: expect.stringContaining('under other conditions'),
  });
});

test('a prompt reads back as it was typed', () => {
  const typed = fc.string({ unit: fc.constantFrom('a', '"', '\\', '{', '}', '#', '\nb', ' '), minLength: 1 });
  fc.assert(
    fc.property(typed, (prompt) => {
      const text = edited('a -> b', { kind: 'change', node: 'a', fields: { prompt } }) as string;
      expect(survey(file(text)).written[idOf(text, 'a')].fields.prompt).toBe(prompt);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('in any layout, a step that is inserted follows its anchor and leaves the rest as it was', () => {
  let checked = 0;
  fc.assert(
    fc.property(flows, fc.nat(), (text, pick) => {
      const { compiled, written } = survey(file(text));
      const steps = [...(compiled ? walk(compiled.body) : [])].filter(
        ({ id, kind }) => kind === 'agent' && written[id],
      );
      if (!compiled) return;
      const anchor = steps[pick % steps.length];
      const asked = edit(file(text), { kind: 'insert', text: 'N', side: 'after', of: anchor.id });
      const result = ('anyway' in asked && asked.anyway) || asked;
      if (!('text' in result)) throw new Error(result.problem);
      expect(result.text[result.at!]).toBe('N');
      const after = compile(file(result.text)).compiled!;
      const ways = (of) => {
        const { nodes, edges } = chartOf(of);
        const kept = nodes.filter(({ name }) => name !== 'N').map(({ id }) => id);
        const into = edges.find(({ to }) => !kept.includes(to));
        const index = (id) => kept.indexOf(kept.includes(id) ? id : into!.from);
        return edges.filter((edge) => edge !== into).map(({ from, to }) => `${index(from)}>${index(to)}`);
      };
      expect(ways(after).sort()).toEqual(ways(compiled).sort());
      if (result.text.includes('-> N]')) return;
      const removed = edit(file(result.text), { kind: 'remove', node: idOf(result.text, 'N') });
      const { text: undone } = (('anyway' in removed && removed.anyway) || removed) as Edited;
      expect(withoutPositions(compiledOf(undone))).toEqual(withoutPositions(compiled));
      checked++;
    }),
    { seed: 1, numRuns: 600 },
  );
  expect(checked).toBeGreaterThan(50);
});

test.each([
  [{ kind: 'insert', side: 'beside', of: 'b', text: 'N' }, 'x -> best() => [a || b || N]'],
  [{ kind: 'insert', side: 'after', of: 'a', text: 'N' }, 'x -> best() => [[a -> N] || b]'],
  [{ kind: 'change', node: 'best', fields: { options: 'by=human' } }, 'x -> best(by=human) => [a || b]'],
  [{ kind: 'remove', node: 'best' }, 'x'],
])('a best block takes the edit %j', (wanted, expected) => {
  expect(edited('x -> best() => [a || b]', wanted)).toBe(expected);
});
