import { NAME } from './names';
import type { Scanner } from './scanner';
import { endOfString } from './strings';
import type { BrokenToken, Unplaced } from './tokens';

const OPERATOR = /->|\|\||~>/y;
const LAST_CAPTURE = new RegExp(String.raw`(?<=["')]:)${NAME}$`, 'u');

/** Skips the rest of a malformed token that began at `start`: to the next operator, or the end of its line. */
export function skipBroken(scanner: Scanner, start: number): Unplaced<BrokenToken> {
  const failedAt = Math.max(scanner.offset, start + 1);
  let depth = 0;
  for (scanner.offset = start; !scanner.atEnd;) {
    const character = scanner.text.charAt(scanner.offset);
    const endsToken = scanner.sees(OPERATOR) || (depth <= 0 && '\n]#'.includes(character));
    if (endsToken && scanner.offset >= failedAt) break;
    if ('([{'.includes(character)) depth++;
    if (')]}'.includes(character)) depth--;
    const afterString =
      character === '"' && (endOfString(scanner.text, scanner.offset) ?? scanner.text.length);
    scanner.offset = afterString || scanner.offset + 1;
  }
  const text = LAST_CAPTURE.exec(scanner.text.slice(start, scanner.offset).trimEnd())?.[0];
  return {
    kind: 'broken',
    capture: text === undefined ? undefined : { text, span: scanner.spanFrom(start) },
  };
}
