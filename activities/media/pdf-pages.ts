import { inflateSync } from 'node:zlib';
import { PDF_PAGES } from './limits';

const PAGE = /\/Type\s{0,9}\/Page\b/g;
/** The start of a stream of compressed objects. */
const OBJECT_STREAM = /\/ObjStm\b[^]{0,300}?stream\r?\n/g;
const MOST_STREAMS = 1000;
const MOST_UNPACKED_BYTES = 10_000_000;

/** An estimate that parses nothing, so it is safe outside the sandbox. Where it cannot tell, it gives the most there can be. */
export function estimatePages(pdf: Buffer): number {
  const text = pdf.toString('latin1');
  const pagesIn = (objects: string): number => objects.match(PAGE)?.length ?? 0;
  let pages = pagesIn(text);
  let room = MOST_UNPACKED_BYTES;
  let streams = 0;
  try {
    for (const { 0: start, index } of text.matchAll(OBJECT_STREAM)) {
      if (++streams > MOST_STREAMS) return PDF_PAGES;
      const objects = inflateSync(pdf.subarray(index + start.length), { maxOutputLength: room });
      room -= objects.length;
      pages += pagesIn(objects.toString('latin1'));
    }
  } catch {
    // The stream is too large, or is not compressed in the usual way.
    return PDF_PAGES;
  }
  return Math.min(pages || PDF_PAGES, PDF_PAGES);
}
