import { type Heredoc, type ShellReader, Unreadable } from './reader';
import { readExpandingText } from './words';

const QUOTED = 'in a heredoc with a quoted delimiter, where bash expands nothing';

/** Call after a newline, where the bodies of the heredocs of the line before it start. */
export function readHeredocs(reader: ShellReader): void {
  for (const heredoc of reader.heredocs.splice(0)) {
    const { end, after } = findDelimiter(reader, heredoc);
    if (heredoc.isQuoted) reader.findings.refuse(reader.skipTo(end), QUOTED);
    else heredoc.feed(reader.upTo(end, () => readExpandingText(reader)).values);
    reader.offset = after;
  }
}

function findDelimiter({ text, offset }: ShellReader, heredoc: Heredoc): { end: number; after: number } {
  // In an unquoted heredoc, a backslash joins two lines before they are compared with the delimiter.
  const lines = heredoc.isQuoted ? /[^\n]*(?:\n|$)/y : /(?:[^\n\\]+|\\[^]?){0,10000}(?:\n|$)/y;
  for (let end = offset; end < text.length; end = lines.lastIndex) {
    lines.lastIndex = end;
    const written = lines.exec(text)?.[0];
    if (written === undefined) throw new Unreadable();
    const joined = (heredoc.isQuoted ? written : written.replaceAll('\\\n', '')).replace(/\n$/, '');
    const line = heredoc.stripsTabs ? joined.replace(/^\t+/, '') : joined;
    if (line === heredoc.delimiter) return { end, after: lines.lastIndex };
    // Inside `$(…)`, some versions of bash end the heredoc at `EOF)`.
    if (line.startsWith(`${heredoc.delimiter})`)) throw new Unreadable();
  }
  return { end: text.length, after: text.length };
}
