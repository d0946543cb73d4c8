import fc from 'fast-check';
import { chartOf } from '../../display/chart';
import { compile, walk } from '../../dsl';
import { edit, survey } from '../../dsl/edit';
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
  ['# all\na ->\nb ->\nc\n', 'b', '# all\na ->\nc\n'],
  ['[a || b || c]', 'c', '[a || b]'],
  ['a -> [ (if passed)~> b ] -> c', 'b', 'a -> c'],
  ['@l -> a (if failed)~> @l ->\nb', 'choice', '@l -> a ->\nb'],
  ['a ->\n(if passed)~> b ->\n(else)~> c\n', 'c', 'a ->\n(if passed)~> b\n'],
  ['a\n', 'a', ''],
])('removes from %j the node %s', (text, node, expected) => {
  expect(edited(text, { kind: 'remove', node })).toBe(expected);
});

test.each([
  ['a:x -> b', { prompt: 'Say "hi" in C:\\' }, 'a:"Say \\"hi\\" in C:\\\\":x -> b'],
  ['a (opus) : "p" # note', { capture: 'x' }, 'a (opus) : "p":x # note'],
  ['a(opus):"p":x', { options: '', capture: '', name: 'Plan' }, 'Plan:"p"'],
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
      const result = edit(file(text), { kind: 'insert', text: 'N', side: 'after', of: anchor.id });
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
      const undone = edited(result.text, { kind: 'remove', node: 'N' }) as string;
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
