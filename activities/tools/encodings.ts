import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';

/** Windows-1252 is Latin-1 with letters in place of its unused control codes. */
export type Encoding = 'UTF-8' | 'UTF-16LE' | 'UTF-16BE' | 'Windows-1252';

export const BOM = '\ufeff';
const SAMPLE_BYTES = 4096;
const UTF8_SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/g;

/** Absent if the bytes are not text. */
export function encodingOf(bytes: Buffer): Encoding | undefined {
  const wide = (['UTF-16LE', 'UTF-16BE'] as const).find((encoding) => isUtf16(bytes, encoding));
  if (wide || bytes.includes(0)) return wide;
  return isUtf8(bytes) || isDamagedUtf8(bytes) ? 'UTF-8' : 'Windows-1252';
}

export function hasBom(bytes: Buffer, encoding: Encoding): boolean {
  return decode(bytes.subarray(0, 4), encoding).startsWith(BOM);
}

/** A BOM stays in the text. */
export function decode(bytes: Buffer, encoding: Encoding): string {
  return iconv.decode(bytes, encoding, { stripBOM: false });
}

/** Throws if the encoding cannot hold the text. */
export function encode(text: string, encoding: Encoding, file: string): Buffer {
  const lost = firstUnencodable(text, encoding);
  if (lost === undefined) return iconv.encode(text, encoding);
  const code = lost.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  throw new Error(
    `${file} is in ${encoding}, which has no ${lost} (U+${code}), so the file was not changed. ` +
      'Use another character or an escape for it.',
  );
}

export function firstUnencodable(text: string, encoding: Encoding): string | undefined {
  if (encoding !== 'Windows-1252') return undefined;
  // U+FFFD stands for any of the five bytes that have no meaning.
  return [...new Set(text)].find(
    (character) =>
      character === '\ufffd' || decode(iconv.encode(character, encoding), encoding) !== character,
  );
}

/** With no BOM, it is known by text that is mostly ASCII. */
function isUtf16(bytes: Buffer, encoding: Encoding): boolean {
  if (bytes.length % 2 !== 0) return false;
  const sample = decode(bytes.subarray(0, SAMPLE_BYTES), encoding);
  if (sample.includes('\0')) return false;
  return sample.startsWith(BOM) || 2 * sample.replace(/[^\t\n\r -~]/g, '').length > sample.length;
}

/** UTF-8 with a few stray bytes. In Latin-1, next to nothing happens to be a sequence of UTF-8. */
function isDamagedUtf8(bytes: Buffer): boolean {
  const high = (text: string): number => text.replace(/[^\x80-\xff]+/g, '').length;
  const text = bytes.toString('latin1');
  return hasBom(bytes, 'UTF-8') || 2 * high(text.replace(UTF8_SEQUENCE, '')) < high(text);
}
