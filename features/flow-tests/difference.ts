import { structuredPatch } from 'diff';

const CONTEXT_LINES = 4;

/** A heading, then the lines of both with `-` before the expected and `+` before the actual. */
export function difference(what: string, expected: string[], actual: string[]): string {
  const asFile = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');
  const { hunks } = structuredPatch('', '', asFile(expected), asFile(actual), '', '', {
    context: CONTEXT_LINES,
  });
  const lines = hunks.flatMap(({ lines, oldStart }) => [...(oldStart > 1 ? [' …'] : []), ...lines]);
  const shown = lines.map((line) => `  ${line.charAt(0)} ${line.slice(1)}`);
  return [`${what} differs (- expected, + actual):`, ...shown].join('\n');
}
