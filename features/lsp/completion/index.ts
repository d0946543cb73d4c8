import type { Document } from '../../../dsl/source/document';
import type { Span } from '../../../dsl/source/source';
import type { Inspection, Surroundings } from '../inspection';
import { holds } from '../syntax';
import { FlowCompleter } from './flow-text';
import { completeFrontMatter } from './front-matter';
import { scan } from './nesting';
import type { Completion } from './vocabulary';

/** `inspect` compiles the flow as it is typed, which most places do not need. */
export function complete(
  document: Document,
  offset: number,
  surroundings: Surroundings,
  inspect: () => Inspection,
): Completion | undefined {
  const {
    source,
    layout: { frontMatter },
  } = document;
  const completer = (part: Span, isFlowText = true): FlowCompleter => {
    const from = part.start;
    const open = isFlowText ? scan(source.text, from, offset).open : [];
    return new FlowCompleter(
      { source, offset, open, from, limit: Math.max(part.end, offset) },
      surroundings,
      inspect,
    );
  };

  if (holds(document.span, offset)) {
    const started = [...document.tokens, ...document.declarations, ...document.comments].filter(
      ({ span }) => span.start < offset,
    );
    const last = started.reduce(
      (latest, { span }) => (span.start > latest.start ? span : latest),
      started[0]?.span ?? document.span,
    );
    return completer(last).complete();
  }
  if (frontMatter && holds(frontMatter, offset))
    return completeFrontMatter(source.text.slice(frontMatter.start, offset), offset, inspect());

  // In the section of definitions, a field's text reaches to the end of its last line.
  const fields = document.entries.flatMap(({ fields }) => [...fields]);
  const [key, text] =
    fields.find(([, span]) => holds({ ...span, end: source.endOfLine(span.end) }, offset)) ?? [];
  if (!text) return undefined;
  return key === 'workflow' ? completer(text).complete() : completer(text, false).placeholder();
}
