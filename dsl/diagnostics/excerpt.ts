import type { Span } from '../source/source';
import type { Excerpt } from './diagnostic';

const WIDTH = 72;
const LEAD = 24;

/** The line on which a span starts. Of a long line, only the part around the span. */
export function excerptOf({ source, start, end }: Span): Excerpt {
  const lineStart = start - source.positionOf(start).column + 1;
  const lineEnd = source.endOfLine(start);
  const fits = Math.min(end, lineEnd) - lineStart <= WIDTH;
  const from = fits ? lineStart : Math.max(lineStart, start - LEAD);
  const to = Math.min(lineEnd, from + WIDTH);
  const markEnd = Math.min(end, to);
  return {
    before: (from > lineStart ? '…' : '') + source.text.slice(from, start),
    marked: source.text.slice(start, markEnd),
    after: source.text.slice(markEnd, to) + (to < lineEnd ? '…' : ''),
  };
}
