import { decode, encode, type Encoding, firstUnencodable } from './encodings';

// A file is edited as a string of its code units, never as decoded text. So a byte that decodes to nothing survives.

export interface Replaced {
  bytes: Buffer;
  count: number;
}

/** Replaces every occurrence. `read` shows no carriage returns, so a line end in `before` matches either kind. */
export function replaceText(
  bytes: Buffer,
  encoding: Encoding,
  { file, before, after }: { file: string; before: string; after: string },
): Replaced {
  if (firstUnencodable(before, encoding)) return { bytes, count: 0 };
  const isWide = encoding.startsWith('UTF-16');
  const unitsOf = (data: Buffer): string => (isWide ? decode(data, encoding) : data.toString('latin1'));
  const units = unitsOf(bytes);
  const sought = withLf(unitsOf(encode(before, encoding, file)));
  const fresh = unitsOf(encode(after, encoding, file));
  // What the two share at their ends is left as it is, with the line ends that it has.
  const [head, tail] = sharedEnds(sought, fresh);
  const inserted = fresh.slice(head, fresh.length - tail);

  const gaps = withLf(units).split(sought).slice(0, -1);
  const cursor = new Cursor(units);
  let result = '';
  for (const gap of gaps) {
    result += cursor.take(gap.length + head);
    result += cursor.isInCrlfLine() ? withCrlf(inserted) : inserted;
    cursor.take(sought.length - head - tail);
    result += cursor.take(tail);
  }
  result += cursor.rest();
  return {
    bytes: isWide ? encode(result, encoding, file) : Buffer.from(result, 'latin1'),
    count: gaps.length,
  };
}

export function withCrlf(text: string): string {
  return text.replace(/\r?\n/g, '\r\n');
}

function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** How many units they share at their start, and then at their end. Neither part splits a CRLF of `fresh`. */
function sharedEnds(old: string, fresh: string): [number, number] {
  const shortest = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === fresh[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === fresh.at(-1 - tail) && fresh.at(-2 - tail) !== '\r')
    tail++;
  return [head, tail];
}

/** Moves through a text, and counts a CRLF as one unit. */
class Cursor {
  private at = 0;
  private lineEnd = -1;
  private readonly lastLineEnd: number;

  constructor(private readonly text: string) {
    this.lastLineEnd = text.lastIndexOf('\n');
  }

  take(count: number): string {
    const start = this.at;
    for (let left = count; left > 0; left--) this.at += this.text.startsWith('\r\n', this.at) ? 2 : 1;
    return this.text.slice(start, this.at);
  }

  /** A last line that has no end counts as the one before it. */
  isInCrlfLine(): boolean {
    if (this.at > this.lastLineEnd) this.lineEnd = this.lastLineEnd;
    else if (this.at > this.lineEnd) this.lineEnd = this.text.indexOf('\n', this.at);
    return this.text[this.lineEnd - 1] === '\r';
  }

  rest(): string {
    return this.text.slice(this.at);
  }
}
