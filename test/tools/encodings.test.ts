import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { encodingOf } from '../../activities/tools/encodings';
import { replaceText } from '../../activities/tools/replace-text';
import { useWorld } from '../support/world';
import { edit, failed, grep, ok, read, resultsOf, write } from './calls';

const world = useWorld();

const raw = (text: string) => Buffer.from(text, 'latin1');
const little = (text: string) => Buffer.from(text, 'utf16le');
const big = (text: string) => little(text).swap16();

function replaced(bytes: Buffer, before: string, after: string) {
  return replaceText(bytes, encodingOf(bytes)!, { file: 'f', before, after }).bytes;
}

test.each([
  [Buffer.from(''), 'UTF-8'],
  [Buffer.from('café'), 'UTF-8'],
  [raw('caf\xc3\xa9 \xc3\xa9t\xc3\xa9 \xff'), 'UTF-8'],
  [raw('\xef\xbb\xbfcaf\xe9 \xe9t\xe9'), 'UTF-8'],
  [raw('caf\xe9'), 'Windows-1252'],
  [little('\ufeff漢字'), 'UTF-16LE'],
  [big('\ufeff漢字'), 'UTF-16BE'],
  [little('café'), 'UTF-16LE'],
  [big('café'), 'UTF-16BE'],
  [raw('\xff\xfe\0\0a\0\0\0'), undefined],
  [raw('\x7fELF\x02\x01\x01\0'), undefined],
])('the encoding of sample %#', (bytes, encoding) => {
  expect(encodingOf(bytes)).toBe(encoding);
});

test.each([
  ['bytes with no meaning', raw('\x81\x9d caf\xe9'), 'café', '“thé” €', raw('\x81\x9d \x93th\xe9\x94 \x80')],
  ['a stray byte in UTF-8', raw('\xff caf\xc3\xa9'), 'é', 'è', raw('\xff caf\xc3\xa8')],
  ['half a surrogate pair', big('\ufeff\ud800 a'), 'a', '😀', big('\ufeff\ud800 😀')],
  [
    'characters whose bytes spell the text',
    little('\ufeff\u6120\u2000a'),
    'a',
    'b',
    little('\ufeff\u6120\u2000b'),
  ],
  ['mixed line ends', raw('a\r\nb\nc\r\nd\n'), 'a\nb\nc\nd', 'a\nb\nC\nx\nd', raw('a\r\nb\nC\r\nx\r\nd\n')],
  ['a last line with no end', raw('a\r\nb'), 'b', 'b\nc', raw('a\r\nb\r\nc')],
  ['CRLF that the model writes itself', raw('a\r\nb\r\n'), 'a\r\nb', 'x\r\nb', raw('x\r\nb\r\n')],
])('an edit keeps %s', (_, bytes, before, after, expected) => {
  expect(replaced(bytes, before, after)).toEqual(expected);
});

test('an edit means the same in every encoding, with either line end', () => {
  const text = (minLength: number) =>
    fc.string({ unit: fc.constantFrom(...'aéè\n'), minLength, maxLength: minLength * 2 + 2 });
  const form = fc.constantFrom(raw, little, big, (one: string) => Buffer.from(one));
  fc.assert(
    fc.property(
      text(8),
      text(1),
      text(0),
      form,
      fc.constantFrom('\n', '\r\n'),
      (body, before, after, save, end) => {
        const saved = (one: string) => save(`${'#'.repeat(40)}ü${one}`.replaceAll('\n', end));
        const whole = `\n${body}`;
        expect(replaced(saved(whole), before, after)).toEqual(saved(whole.replaceAll(before, after)));
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test('the tools read, search, edit and write files in their own encodings', async () => {
  const folder = world.folder({
    'latin.txt': raw('caf\xe9 noir\r\n'),
    'wide.txt': little('\ufeffcafé crème\r\n'),
    'usual.txt': 'café au lait\n',
    'über.txt': big('\ufeffold\r\n'),
  });
  const everyLine = 'latin.txt:1:café noir\nusual.txt:1:café au lait\nwide.txt:1:café crème';
  expect(
    await resultsOf(world, folder, [
      read('latin.txt'),
      read('wide.txt'),
      grep('caf'),
      grep('café'),
      grep('caf. '),
      grep('Ã'),
      grep('old'),
      edit('latin.txt', 'noir', '→'),
      write('latin.txt', '→'),
      edit('latin.txt', 'noir', 'serré\n€'),
      edit('wide.txt', 'crème', '→'),
      write('über.txt', 'née\n'),
    ]),
  ).toEqual([
    ok(expect.stringMatching(/Windows-1252.*\n1\tcafé noir\n$/)),
    ok(expect.stringMatching(/UTF-16LE.*\n1\tcafé crème\n$/)),
    ok(everyLine),
    ok(everyLine),
    ok(everyLine),
    ok('No matches.'),
    ok('über.txt:1:old'),
    failed('Windows-1252, which has no → (U+2192)'),
    failed('was not changed'),
    ok('Edited latin.txt.'),
    ok('Edited wide.txt.'),
    ok('Wrote über.txt, and kept its format (UTF-16BE, BOM, CRLF).'),
  ]);
  expect(['latin.txt', 'wide.txt', 'über.txt'].map((name) => readFileSync(join(folder.path, name)))).toEqual([
    raw('caf\xe9 serr\xe9\r\n\x80\r\n'),
    little('\ufeffcafé →\r\n'),
    big('\ufeffnée\r\n'),
  ]);
});
