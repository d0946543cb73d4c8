import type { Chunk } from '../syntax/chunks';
import { partsOf, wordsOf } from '../terms';

const MAX_WORDS = 64;
const MAX_REPEATS = 2;
const NOISE = new Set(
  `public private protected internal static final const let var def func fn function void return returns self this new
  if else end null nil none true false int string str bool boolean import from export package using use pub mut param
  code link p see since throws summary cref name type override readonly`.split(/\s+/),
);

/** Code as words, which is how a model of English reads it best. */
export function plainWords(text: string): string[] {
  return wordsOf(text).flatMap((word) => (/^\w+$/.test(word) ? partsOf(word) : word));
}

/** What the model is given for a chunk: its name, and the start of its text. It has no path, so a rename keeps it. */
export function passageOf({ startLine, endLine, symbol = '' }: Chunk, lines: string[]): string {
  const counts = new Map<string, number>();
  const words = plainWords(lines.slice(startLine - 1, endLine).join('\n')).filter((word) => {
    counts.set(word, (counts.get(word) ?? 0) + 1);
    return !NOISE.has(word) && !/^(\d+|\w)$/.test(word) && (counts.get(word) ?? 0) <= MAX_REPEATS;
  });
  return `${plainWords(symbol).join(' ')}: ${words.slice(0, MAX_WORDS).join(' ')}`.slice(0, 1_000);
}
