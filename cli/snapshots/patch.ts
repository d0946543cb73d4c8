import { revealed } from '../../display/changes';
import type { Colors } from '../../display/terminal';

/** For a terminal. A control code in a file is spelt out, so it can neither act nor hide. */
export function patchLines(patch: Buffer, colors: Colors, columns = Infinity): string[] {
  let isHeader = false;
  return revealed(patch.toString().replace(/\n$/, '')).map((whole) => {
    const line = whole.length > columns ? `${whole.slice(0, columns)}…` : whole;
    if (line.startsWith('diff --git ')) isHeader = true;
    else if (line.startsWith('@@ ')) isHeader = false;
    if (isHeader) return colors.bold(line);
    if (line.startsWith('@@ ')) return colors.cyan(line);
    return line.startsWith('+') ? colors.green(line) : line.startsWith('-') ? colors.red(line) : line;
  });
}
