import type { Reporter } from '../diagnostics/reporter';
import { linesOf, type Source, type Span, textOf, trimmed } from './source';

export interface Layout {
  frontMatter?: Span;
  /** Where the flow text starts. Only the lexer can tell whether a `---` line in it is part of a string. */
  flow: Span;
  /** How the flow text is introduced: by nothing, by a line of its own, or by a front matter key. */
  under: 'nothing' | 'heading' | 'block-key' | 'inline-key';
  /** Where notes start, when the flow text is in the front matter. */
  notes?: number;
}

const FENCE = /^---\s*$/;
const BLANK_OR_COMMENT = /^\s*(#|$)/;
const HEADING = /^workflow:\s*(?:[|>][-+\d]{0,2}\s*)?(?:#.*)?$/i;
const FLOW_TEXT = /"|->|~>|\|\||:=/;

export function readLayout(source: Source, reporter: Reporter): Layout {
  const fenced = findFrontMatter(source, reporter);
  if (!fenced) return underHeading(source.span());
  const { frontMatter, rest } = fenced;
  const inKey = underKey(frontMatter);
  return inKey ? { frontMatter, ...inKey, notes: rest.start } : { frontMatter, ...underHeading(rest) };
}

function findFrontMatter(source: Source, reporter: Reporter): { frontMatter: Span; rest: Span } | undefined {
  let opening: Span | undefined;
  for (const line of linesOf(source.span())) {
    const text = textOf(line);
    if (FENCE.test(text)) {
      if (opening)
        return { frontMatter: source.span(opening.end + 1, line.start), rest: after(line, source.span()) };
      opening = line;
    } else if (!opening && !BLANK_OR_COMMENT.test(text)) return undefined;
  }
  return opening && reporter.giveUp(opening, 'open-front-matter');
}

/** What stands above a heading is a title or notes, unless it reads as flow text. */
function underHeading(body: Span): Layout {
  for (const line of linesOf(body)) {
    const text = textOf(line);
    if (HEADING.test(text.trim())) return { flow: after(line, body), under: 'heading' };
    if (FENCE.test(text) || (!BLANK_OR_COMMENT.test(text) && FLOW_TEXT.test(text))) break;
  }
  return { flow: body, under: 'nothing' };
}

/** The text is read where it stands, not through YAML, so that positions are those of the file. */
function underKey(frontMatter: Span): Layout | undefined {
  const lines = [...linesOf(frontMatter)];
  const index = lines.findIndex((line) => /^workflow:(\s|$)/i.test(textOf(line)));
  const key = lines[index];
  if (!key) return undefined;
  const nextKey = lines.slice(index + 1).find((line) => /^[^\s#]/.test(textOf(line)));
  const entry = key.source.span(key.start, nextKey?.start ?? frontMatter.end);
  if (HEADING.test(textOf(key))) return { flow: after(key, entry), under: 'block-key' };
  const value = trimmed({ ...entry, start: key.start + 'workflow:'.length });
  const quotes = /^("[^"]*"|'[^']*')$/.test(textOf(value)) ? 1 : 0;
  return { flow: key.source.span(value.start + quotes, value.end - quotes), under: 'inline-key' };
}

function after(line: Span, whole: Span): Span {
  return { ...whole, start: Math.min(line.end + 1, whole.end) };
}
