import { structuredPatch } from 'diff';
import type { Colors } from './terminal';

const DIFF_MS = 2000;

/** The lines of a text that is about to be trusted. `printable` would drop an escape sequence, and what hides in it. */
export function revealed(text: string): string[] {
  return text
    .replace(/[^\P{Cc}\t\n]|\p{Cf}/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`)
    .split('\n');
}

export function changesText(before: string, after: string, colors: Colors): string {
  const patch = structuredPatch('', '', before, after, '', '', { stripTrailingCr: true, timeout: DIFF_MS });
  if (!patch) return 'The two have little in common.';
  const paint = (line: string): string =>
    line.startsWith('+') ? colors.green(line) : line.startsWith('-') ? colors.red(line) : line;
  return patch.hunks
    .flatMap(({ oldStart, lines }) => [
      colors.dim(`line ${oldStart}:`),
      ...lines.flatMap(revealed).map(paint),
    ])
    .join('\n');
}
