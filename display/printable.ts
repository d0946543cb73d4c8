import { stripVTControlCharacters } from 'node:util';

// Control characters other than tab and newline, and the marks that reorder text. A match for each one of
// millions would take gigabytes.
const UNPRINTABLE = /[^\P{Cc}\t\n]{1,4096}|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a step, a model or a file, made unable to move the cursor or restyle the terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(UNPRINTABLE, ({ length }) => '\ufffd'.repeat(length));
}

export function printableLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}
