import type { Document } from '../source/document';
import { type Span, textOf } from '../source/source';
import type { Token } from '../syntax/tokens';
import { commentsOf } from './comments';
import type { Incoming } from './insertion';
import type { Site } from './sites';
import { cut, holds, type Splice } from './splices';

/** The last item in a bracket or an arm takes that along. */
export function extentOfRemoval(site: Site): Site {
  return site.siblings.length === 1 && site.parent ? extentOfRemoval(site.parent) : site;
}

/** An item goes with its comments and one of its operators. */
export function removal(item: Site, document: Document): Splice[] {
  const site = extentOfRemoval(item);
  const { siblings, start, end } = site;
  const operator = (token: Token | undefined): Span | undefined =>
    token && ['->', '||', '~>'].includes(token.kind) ? token.span : undefined;
  const before = operator(document.tokens.findLast(({ span }) => span.end <= start));
  const after = operator(document.tokens.find(({ span }) => span.start >= end));
  const spare = siblings[0] === site ? after : siblings.at(-1) === site || !after ? before : before && after;
  const { above, trailing } = commentsOf(site, document);
  return [site, ...above, trailing ?? [], spare ?? []].flat().map(cut);
}

/** An item that moves, with every comment that its removal takes away. */
export function lifted(item: Site, document: Document): Incoming {
  const site = extentOfRemoval(item);
  const { above, trailing } = commentsOf(site, document);
  const around = document.comments
    .map(({ span }) => span)
    .filter((span) => holds(site, span) && !holds(item, span));
  return {
    text: textOf(item),
    from: item.start,
    above: [...above, ...around].map(textOf),
    trailing: trailing && textOf(trailing),
  };
}
