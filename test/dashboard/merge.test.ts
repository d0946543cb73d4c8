import fc from 'fast-check';
import { changesBetween, follow } from '../../dashboard/page/editor/changes';
import { merge } from '../../dashboard/page/editor/merge';

/** Each character is a line. */
const lines = (text: string) => [...text].join('\n');

test.each([
  ['abc', 'Abc', 'aBc', 'ABc'],
  ['abc', 'xabc', 'Abcy', 'xAbcy'],
  ['abc', 'ac', 'abC', 'aC'],
  ['abc', 'ABc', 'aBC', 'ABC'],
  ['abc', 'axbc', 'axbc', 'axbc'],
  ['', 'a', '', 'a'],
])('%j, changed to %j and to %j, merges', (base, mine, theirs, merged) => {
  expect(merge(lines(base), lines(mine), lines(theirs))).toEqual({ text: lines(merged), conflicts: [] });
});

test.each([
  ['abc', 'Axc', 'ayC', 'AxC', 'AyC'],
  ['abc', 'ac', 'aBc', 'ac', 'aBc'],
  ['ab', 'axb', 'ayb', 'axb', 'ayb'],
  ['abcd', 'ad', 'abxcd', 'ad', 'abxcd'],
])('%j, changed to %j and to %j, conflicts', (base, mine, theirs, withMine, withTheirs) => {
  const merged = (keep) => merge(lines(base), lines(mine), lines(theirs), keep);
  expect(merged('both').conflicts).toHaveLength(1);
  expect([merged('mine').text, merged('theirs').text]).toEqual([lines(withMine), lines(withTheirs)]);
});

test('a merge loses no line that either side wrote, and changes lead from one text to the other', () => {
  const text = (letters: string) => fc.string({ unit: fc.constantFrom(...letters) }).map(lines);
  fc.assert(
    fc.property(text('abc'), text('abcxy'), text('abcyz'), (base, mine, theirs) => {
      const count = (within: string, letter: string) => within.split(letter).length;
      const merged = merge(base, mine, theirs).text;
      expect([count(merged, 'x'), count(merged, 'z')]).toEqual([count(mine, 'x'), count(theirs, 'z')]);
      expect([merge(base, mine, base).text, merge(base, base, theirs).text]).toEqual([mine, theirs]);
      const changed = changesBetween(base, mine).reduceRight(
        (old, { from, to, insert }) => old.slice(0, from) + insert + old.slice(to),
        base,
      );
      expect(changed).toBe(mine);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a place is followed past changes on both sides of it', () => {
  expect(follow(2, 'a\nb\nc', 'new\naa\nb\ncc')).toBe(7);
});
