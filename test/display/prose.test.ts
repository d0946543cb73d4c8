import { wrapProse } from '../../cli/terminal/layout';

test('a result is broken between words', () => {
  expect(wrapProse('The change keeps every test\n\n  green', 14)).toBe(
    'The change\nkeeps every\ntest\n\n  green',
  );
});

test.each([
  'https://example.com/a/long/address',
  '{"title": "a long title in JSON"}',
  '```sh\ngit commit -m "a long one"\n```',
])('%j stays whole', (text) => {
  expect(wrapProse(text, 14)).toBe(text);
});
