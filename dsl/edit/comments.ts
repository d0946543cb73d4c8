import type { Document } from '../source/document';
import { lineOf, type Span } from '../source/source';
import { leadAt } from './splices';

/** The comments that are about a step. */
export interface Comments {
  /** On the lines right above it, from the top. */
  above: Span[];
  /** At the end of its last line. */
  trailing?: Span;
}

export function commentsAbove({ start, source }: Span, { comments }: Document): Span[] {
  const startsLine = (offset: number): boolean => leadAt(source.text, offset).trim() === '';
  if (!startsLine(start)) return [];
  const ownLines = new Map(
    comments.filter(({ span }) => startsLine(span.start)).map(({ span }) => [lineOf(span), span]),
  );
  const above: Span[] = [];
  let line = source.positionOf(start).line;
  for (let next = ownLines.get(--line); next; next = ownLines.get(--line)) above.push(next);
  // In a file that has no other comment lines, the ones that open it are about the whole flow.
  return line === 0 && above.length === ownLines.size ? [] : above.reverse();
}

/** A comment on a line that several steps share is about none of them alone. */
export function commentsOf(site: Span, document: Document): Comments {
  const { source, start, end } = site;
  const lineStart = start - leadAt(source.text, start).length;
  const lineEnd = source.endOfLine(end);
  const sharesLine = document.tokens.some(
    ({ kind, span }) =>
      kind === 'step' &&
      ((span.end > lineStart && span.end <= start) || (span.start >= end && span.start < lineEnd)),
  );
  if (sharesLine) return { above: [] };
  const trailing = document.comments.find(({ span }) => span.start >= end && span.start < lineEnd)?.span;
  return { above: commentsAbove(site, document), trailing };
}
