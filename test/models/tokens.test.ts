import { deflateSync } from 'node:zlib';
import { tokensIn } from '../../activities/models/tokens';
import { pdf } from './samples';

/** Most programs write a PDF's objects into compressed streams. */
const packed = (objects: string) =>
  Buffer.concat([
    Buffer.from('%PDF-1.5\n1 0 obj\n<</Type/ObjStm/Filter/FlateDecode>>\nstream\r\n'),
    deflateSync(objects),
    Buffer.from('\nendstream\nendobj\n%%EOF\n'),
  ]);

test.each([
  ['many pages in few bytes', pdf(90), 90],
  ['one page in many bytes', pdf(1, { padding: 5_000_000 }), 1],
  ['compressed objects', packed(`<</Type/Pages>>${'<</Type/Page>>'.repeat(40)}`), 40],
  ['more than can be unpacked', packed(' '.repeat(20_000_000)), 100],
])('a PDF with %s counts by its pages', (_, bytes, pages) => {
  const source = { type: 'base64', media_type: 'application/pdf', data: bytes.toString('base64') };
  expect(tokensIn({ type: 'document', source }) / 3000).toBeCloseTo(pages, 1);
});
