import { walk } from '../../dsl';
import { compiledOf, problemsOf } from '../dsl/support';

const kindsIn = (text: string) => [...walk(compiledOf(text).body)].map(({ kind }) => kind);

test.each([
  ['activity:charge', 'activity:charge(queue="…")'],
  ['activity:charge:paid', 'activity:charge(queue="…")'],
  ['activity:charge(cents=1)', 'activity:charge(queue="…")'],
  ['activity:charge(queue="q", args=[1], cents=1)', 'takes no other argument'],
  ['activity:charge(queue="q", timeout=soon)', 'a time such as'],
  ['activity:charge(queue="q"):"now"', 'prompt'],
])('%s is an error', (text, words) => {
  expect(problemsOf(text)).toEqual([expect.stringContaining(words)]);
});

test('an agent may still be called `activity`', () => {
  expect(kindsIn('activity:"Sum up the week":summary')).toContain('agent');
});
