import type { Argument, Reference, Template, VariableReference } from '../compiled-flow';
import type { Span } from '../source/source';
import type { Data } from '../syntax/data';
import type { Piece, Placeholder } from '../syntax/text';
import { piecesOfData, withConstants } from './constants';
import type { FlowContext } from './context';
import type { Moment } from './timeline';

/** The place in a flow from which names are looked up. */
export interface Site {
  flow: FlowContext;
  item: Moment;
}

/** What to say about a `{name}` that no step captures. */
export type WhenUncaptured = 'nothing' | 'warn' | 'refuse';

export interface Use {
  reference: Reference;
  span: Span;
}

const NUMBER = /^-?\d{1,15}(\.\d+)?$/;

export function templateOf(pieces: Piece[], site: Site, uncaptured: WhenUncaptured = 'nothing'): Template {
  return resolvePieces(pieces, site, uncaptured).map((part) =>
    typeof part === 'string' ? part : part.reference,
  );
}

/** A template whose references still know where they were written. */
export function resolvePieces(pieces: Piece[], site: Site, uncaptured: WhenUncaptured): (string | Use)[] {
  const parts: (string | Use)[] = [];
  let plain = '';
  for (const piece of withConstants(pieces, site.flow)) {
    const reference = typeof piece === 'string' ? undefined : referenceOf(piece, site, uncaptured);
    if (typeof piece === 'string') plain += piece;
    else if (!reference) plain += piece.typed;
    else {
      if (plain) parts.push(plain);
      parts.push({ reference, span: piece.span });
      plain = '';
    }
  }
  if (plain) parts.push(plain);
  return parts;
}

export function argumentOf(data: Data, site: Site): Argument {
  switch (data.kind) {
    case 'list':
      return { list: data.items.map((item) => argumentOf(item, site)) };
    case 'record':
      return {
        fields: Object.fromEntries(
          data.fields.map(({ name, value }) => [name.text, argumentOf(value, site)]),
        ),
      };
    case 'word':
      if (NUMBER.test(data.word) && String(Number(data.word)) === data.word)
        return { literal: Number(data.word) };
      if (data.word === 'null') return { literal: null };
      return /^(true|false)$/i.test(data.word) ? { literal: /true/i.test(data.word) } : { text: [data.word] };
    case 'text':
    case 'union':
      return { text: dataTemplate(data, site) };
  }
}

/** A placeholder with no quotes around it must stand for something. */
export function dataTemplate(data: Data, site: Site): Template {
  return templateOf(piecesOfData(data), site, data.kind === 'text' && data.bare ? 'refuse' : 'nothing');
}

export function isVariable(part: string | Reference): part is VariableReference {
  return typeof part !== 'string' && 'variable' in part;
}

/** The text of a template that has no references. */
export function fixedText(template: Template): string | undefined {
  return template.every((part) => typeof part === 'string') ? template.join('') : undefined;
}

function referenceOf(
  placeholder: Placeholder,
  site: Site,
  uncaptured: WhenUncaptured,
): Reference | undefined {
  const { name, span } = placeholder;
  const { variables, params, inference, reporter, observer } = site.flow;
  if (placeholder.kind === 'constant') return undefined;
  observer?.value(site.flow, site.item, placeholder.kind, name, span);
  if (placeholder.kind === 'param') return params.refer(name, placeholder.default);

  const found = variables.lookUp(name, site.item);
  if (found.kind === 'variable') {
    inference.require(found.origin, 'any', placeholder.path);
    return { variable: name, path: placeholder.path };
  }
  if (uncaptured === 'refuse' && params.has(name) && placeholder.path.length === 0) {
    observer?.value(site.flow, site.item, 'param', name, span);
    return params.refer(name);
  }
  const meant = found.kind === 'unknown' ? variables.meantBy(name) : undefined;
  // The `{3}` of a regular expression was never meant as a variable.
  const isWorthAWord = found.kind === 'unknown' && !/^[\d-]+$/.test(name);
  if ('line' in found) reporter.report(span, found.kind, { name, line: found.line });
  else if (meant) reporter.report(span, 'variable-slip', { name, meant });
  else if (uncaptured === 'refuse') reporter.report(span, 'not-captured', { name });
  else if (uncaptured === 'warn' && isWorthAWord)
    reporter.report(span, 'stays-as-typed', { name, isParam: params.has(name) });
  return undefined;
}
