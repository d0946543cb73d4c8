import { append } from '../../dsl/lists';

const LINE = /([^\r\n]*)(\r\n?|\n|$)/g;

/** A line that `saved` has too keeps its ending. Any other gets that of most lines. */
export function withEndingsOf(saved: string, text: string): string {
  const lines = [...saved.matchAll(LINE)].filter(([, , ending]) => ending);
  const usual = lines.filter(([, , ending]) => ending === '\r\n').length > lines.length / 2 ? '\r\n' : '\n';
  // Equal lines take their endings in order, from the back of each list.
  const known = new Map<string, string[]>();
  for (const [, line = '', ending = ''] of lines.reverse()) append(known, line, ending);
  return text.replace(LINE, (_, line: string, ending: string) => {
    // A lone CR before an empty line would read as one ending with the next.
    const own = known.get(line)?.pop()?.replace(/^\r$/, usual);
    return line + (ending && (own ?? usual));
  });
}
