import { closeItems, reopenItems } from '../../features/plans/client/closing';
import type { PlanRecord } from '../../features/plans/record';

function record() {
  const items = Array.from({ length: 8 }, (_, index) => ({ number: index + 1, kind: 'review', text: '' }));
  return { items, closings: [] } as unknown as PlanRecord;
}

const closed = (line: string, from = record()) =>
  closeItems(from, line).map(({ number, closed: how }) =>
    [number, how!.as, how!.note].filter(Boolean).join(' '),
  );

test.each([
  ['1-3 done, 8 ticket', ['1 done', '2 done', '3 done', '8 ticket']],
  ['1, 3 5–6 Drop', ['1 drop', '3 drop', '5 drop', '6 drop']],
  ['#2', ['2 done']],
  ['1 done 2-3 ticket', ['1 done', '2 ticket', '3 ticket']],
  ['2 ticket: APP-12, ask Billing; 4 done', ['2 ticket APP-12, ask Billing', '4 done']],
])('%s', (line, expected) => expect(closed(line)).toEqual(expected));

test.each([
  ['9 done', 'there is no item 9'],
  ['1-99999999999 done', 'there is no item 99999999999'],
  ['3-1 done', 'runs backwards'],
  ['1 tikcet', 'did you mean `ticket`?'],
  ['1 done, 1 drop', 'closed twice'],
  ['done', 'is not understood'],
  ['', 'names nothing'],
])('"%s" is refused', (line, message) => expect(() => closed(line)).toThrow(message));

test('`all` and ranges pass over what is closed, and each undo takes back one line', () => {
  const plan = record();
  closed('2-7 drop', plan);
  expect(closed('all done', plan)).toEqual(['1 done', '8 done']);
  expect(reopenItems(plan).map(({ number }) => number)).toEqual([1, 8]);
  expect(closed('1-8', plan)).toEqual(['1 done', '8 done']);
  expect([reopenItems(plan).length, reopenItems(plan).length]).toEqual([2, 6]);
  expect(() => reopenItems(plan)).toThrow('nothing to undo');
});
