import { type DocumentSymbol, type Range, SymbolKind } from 'vscode-languageserver';
import { type Span, textOf } from '../../dsl/source/source';
import { asTyped } from '../../dsl/syntax/text';
import type { Declaration } from '../../dsl/syntax/tokens';
import type { ArmItem, Item } from '../../dsl/syntax/tree';
import type { Inspection } from './inspection';

interface Heading {
  name: string;
  kind: SymbolKind;
  detail?: string;
  /** It grows to hold the children. */
  span: Span;
  children?: Heading[];
}

const LONGEST = 60;

export function outlineOf(inspection: Inspection, rangeOf: (span: Span) => Range): DocumentSymbol[] {
  const { document, record, words } = inspection;
  const keysAt = (depth: number, above?: string): Heading[] =>
    words
      .filter(({ isKey, path }) => isKey && path.length === depth && path[0] === above)
      .map(({ text, span }) => ({
        name: text,
        kind: SymbolKind.Property,
        span,
        children: depth === 0 ? keysAt(1, text.toLowerCase()) : [],
      }));
  const headings = [
    ...keysAt(0),
    ...(document?.declarations.flatMap(headingsOfDeclaration) ?? []),
    ...(record?.items.flatMap(headingsOf) ?? []),
    ...(document?.entries.map(({ name, kind, span }) => ({
      name,
      kind: SymbolKind.Function,
      detail: kind,
      span,
    })) ?? []),
  ];
  const symbolOf = (heading: Heading): DocumentSymbol => ({
    name: oneLine(heading.name) || '…',
    detail: heading.detail && oneLine(heading.detail),
    kind: heading.kind,
    range: rangeOf({ ...heading.span, end: endOf(heading) }),
    selectionRange: rangeOf({
      ...heading.span,
      end: Math.min(heading.span.end, heading.span.start + heading.name.length),
    }),
    children: heading.children?.map(symbolOf),
  });
  return headings.sort((a, b) => a.span.start - b.span.start).map(symbolOf);
}

function headingsOf(item: Item): Heading[] {
  const capture = item.capture && `→ ${item.capture.text}`;
  switch (item.kind) {
    case 'step':
    case 'action':
    case 'jump': {
      const kind = item.name.startsWith('@') ? SymbolKind.Event : SymbolKind.Method;
      const detail = [capture, item.token.prompt && asTyped(item.token.prompt)].filter(Boolean).join(' ');
      return [{ name: item.name, kind, detail, span: item.token.span }];
    }
    case 'group': {
      const children = item.items.flatMap(headingsOf);
      const span = { ...item.span, end: (item.close ?? item.open).span.end };
      return [
        {
          name: item.header ? textOf(item.header.span) : '[ … ]',
          kind: SymbolKind.Namespace,
          detail: capture,
          span,
          children,
        },
      ];
    }
    case 'parallel':
      return item.branches.flatMap(headingsOf);
    case 'choice':
      return item.arms.map(headingOfArm);
    case 'broken':
      return [];
  }
}

function headingOfArm({ tests: [{ token }], items }: ArmItem): Heading {
  return {
    name: `(${textOf(token.inside)})`,
    kind: SymbolKind.Boolean,
    span: token.span,
    children: items.flatMap(headingsOf),
  };
}

function headingsOfDeclaration(declaration: Declaration): Heading[] {
  const { span } = declaration;
  if (declaration.kind === 'agents')
    return declaration.agents.map(({ name, value }) => ({
      name: `$${name.text}`,
      kind: SymbolKind.Class,
      span: { ...name.span, end: value.span.end },
    }));
  if (!('name' in declaration)) return [{ name: textOf(span), kind: SymbolKind.Event, span }];
  return [
    {
      name: textOf(declaration.name.span),
      kind: declaration.kind === 'constant' ? SymbolKind.Constant : SymbolKind.Function,
      span,
    },
  ];
}

function endOf({ span, children }: Heading): number {
  const last = children?.at(-1);
  return Math.max(span.end, last ? endOf(last) : 0);
}

function oneLine(text: string): string {
  const line = text.slice(0, LONGEST).replace(/\s+/g, ' ').trim().toWellFormed();
  return text.length > LONGEST ? `${line}…` : line;
}
