import type { Span } from '../source/source';
import type { Name } from './scanner';
import type { StepToken } from './tokens';
import { keywordOf } from './tree';

/** Prefixes, and how many segments a name that starts with one has at least. */
export const PREFIXES = new Map([
  ['orchestration', 2],
  ['tool', 2],
  ['tenuto', 2],
  ['activity', 2],
  ['@call', 2],
  ['mcp', 3],
]);

/** Decides whether the last segment of `a:b` belongs to the name, or is a capture. */
export function splitName(
  token: StepToken,
  isDefined: (name: string) => boolean,
): { name: string; span: Span; capture?: Name } {
  const { segments } = token;
  const [head] = segments;
  if (segments.length === 1) return { name: head.text, span: head.span, capture: token.capture };
  const isOneName =
    token.options !== undefined ||
    token.prompt !== undefined ||
    segments.length <= (PREFIXES.get(keywordOf(token)) ?? 1) ||
    isDefined(join(segments));
  const named = isOneName ? segments : segments.slice(0, -1);
  return {
    name: join(named),
    span: head.span.source.span(head.span.start, (named.at(-1) ?? head).span.end),
    capture: isOneName ? token.capture : segments.at(-1),
  };
}

function join(segments: Name[]): string {
  return segments.map(({ text }) => text).join(':');
}
