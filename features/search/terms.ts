import { stem } from 'porter2';

// What the index holds of a text. `parseHTTPHeaders` gives `parsehttphead pars http header`.

const WORD = /[\w\u00aa-\u1fff\u2c00-\u2fff\u3040-\ud7ff\uf900-\ufdff\uff10-\uffdc\u{20000}-\u{3ffff}]+/gu;
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー';
const IS_UNSPACED = new RegExp(`[${UNSPACED}]`, 'u');
const RUNS = new RegExp(`[${UNSPACED}]+|[^${UNSPACED}]+`, 'gu');
const PART = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{N}+/gu;
/** Longer ones are hashes and encoded data. */
const MAX_WORD_CHARS = 100;
const MAX_CACHED = 200_000;

const cache = new Map<string, string>();

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** The words that an identifier is made of, in lower case. Scripts with no spaces give each pair of characters. */
export function partsOf(word: string): string[] {
  if (/^\w*$/.test(word)) return word.length > MAX_WORD_CHARS ? [] : split(word);
  return (word.normalize('NFKC').match(RUNS) ?? []).flatMap((run) => {
    if (!IS_UNSPACED.test(run)) return split(run.normalize('NFD').replace(/[\u0300-\u036f]/g, ''));
    const characters = [...run];
    return run.length === 1 ? run : characters.slice(1).map((second, at) => `${characters[at]}${second}`);
  });
}

export function termOf(part: string): string {
  return /^[a-z]+$/.test(part) ? stem(part) : part;
}

/** The term for an identifier as a whole. It is the same for `get_user` and `getUser`. */
export function wholeTermOf(word: string): string | undefined {
  const parts = partsOf(word);
  return parts.length > 0 && !IS_UNSPACED.test(word) ? termOf(parts.join('')) : undefined;
}

/** Each term is followed by a space. */
export function termsOf(text: string): string {
  if (cache.size > MAX_CACHED) cache.clear();
  let terms = '';
  for (const word of wordsOf(text)) terms += cache.get(word) ?? remember(word);
  return terms;
}

function remember(word: string): string {
  const parts = partsOf(word);
  let terms = parts.length > 1 && !IS_UNSPACED.test(word) ? `${termOf(parts.join(''))} ` : '';
  // A word's parts are words too, and mostly known ones.
  for (const part of parts) terms += (/^[a-z]+$/.test(part) && cache.get(part)) || `${termOf(part)} `;
  if (word.length > 1) for (const character of word.match(/\p{sc=Han}/gu) ?? []) terms += `${character} `;
  // A part of a string keeps the whole file in memory, so the key is a copy.
  if (word.length <= MAX_WORD_CHARS) cache.set(` ${word}`.slice(1), terms);
  return terms;
}

function split(word: string): string[] {
  return (word.match(PART) ?? []).map((part) => part.toLowerCase());
}
