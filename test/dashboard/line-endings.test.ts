import { withEndingsOf } from '../../dashboard/server/line-endings';

test.each([
  ['a new file', '', 'a\nb\n', 'a\nb\n'],
  ['CRLF', 'a\r\nb', 'a\nb\n\nc', 'a\r\nb\r\n\r\nc'],
  ['one CRLF among LFs', 'a\nb\r\nc\n', 'new\na\nb\nC\n', 'new\na\nb\r\nC\n'],
  ['equal lines', 'a\r\n\na\n\r\nb\r\n', 'a\n\na\n\nB\n', 'a\r\n\na\n\r\nB\r\n'],
])('saving keeps the line endings: %s', (_, saved, text, expected) => {
  expect(withEndingsOf(saved, text)).toBe(expected);
});
