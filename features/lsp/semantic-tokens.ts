import type { Range } from 'vscode-languageserver';
import { BLOCK_KEYWORDS } from '../../dsl/blocks';
import { linesOf, type Span, textOf } from '../../dsl/source/source';
import { STEP_KEYWORDS } from '../../dsl/steps';
import type { Data, Option } from '../../dsl/syntax/data';
import { PREFIXES } from '../../dsl/syntax/step-name';
import type { Declaration, Token } from '../../dsl/syntax/tokens';
import { keywordOf } from '../../dsl/syntax/tree';
import type { Inspection } from './inspection';
import { namesOf } from './names';
import type { Named } from './names/mention';

export const TOKEN_TYPES = [
  'comment',
  'string',
  'number',
  'keyword',
  'operator',
  'property',
  'variable',
  'parameter',
  'macro',
  'class',
  'event',
  'namespace',
  'function',
] as const;

type TokenType = (typeof TOKEN_TYPES)[number];

const BY_KIND: Record<Named['kind'], TokenType> = {
  variable: 'variable',
  param: 'parameter',
  constant: 'macro',
  agent: 'class',
  label: 'event',
  flow: 'namespace',
  definition: 'function',
};
const KEYWORDS = new Set([...STEP_KEYWORDS, ...BLOCK_KEYWORDS, ...PREFIXES.keys()]);
const MARKS = new Set<Token['kind']>(['->', '||', '~>', '=>']);

/** The protocol's semantic tokens. They color all of the flow text, for editors that have no grammar for it. */
export function semanticTokens(inspection: Inspection, rangeOf: (span: Span) => Range): number[] {
  const canvas = new Canvas(inspection.source.text.length);
  const { document, source, words, path } = inspection;
  for (const { isKey, span } of words) if (isKey) canvas.paint(span, 'property');
  for (const { span } of document?.comments ?? []) canvas.paint(span, 'comment');
  for (const declaration of document?.declarations ?? []) canvas.declaration(declaration);
  for (const token of document?.tokens ?? []) canvas.token(token);
  for (const { named, span } of namesOf(inspection).mentions.filter((mention) => mention.path === path)) {
    const hasMark = span.end > span.start && /[$@]/.test(source.text.charAt(span.start - 1));
    canvas.paint(hasMark ? { ...span, start: span.start - 1 } : span, BY_KIND[named.kind]);
  }

  // Tokens may not overlap or span lines, and each is placed from the one before.
  const data: number[] = [];
  let last = { line: 0, character: 0 };
  for (const line of linesOf(source.span())) {
    const origin = rangeOf(line).start;
    for (let start = line.start, end = start; start < line.end; start = end) {
      const color = canvas.colors[start] ?? 0;
      while (end < line.end && canvas.colors[end] === color) end++;
      if (color === 0) continue;
      const character = origin.character + start - line.start;
      data.push(
        origin.line - last.line,
        character - (origin.line === last.line ? last.character : 0),
        end - start,
        color - 1,
        0,
      );
      last = { line: origin.line, character };
    }
  }
  return data;
}

/** A color for each character. What is painted later covers what was there. */
class Canvas {
  readonly colors: Uint8Array;

  constructor(length: number) {
    this.colors = new Uint8Array(length);
  }

  paint({ start, end }: Span, type: TokenType): void {
    this.colors.fill(TOKEN_TYPES.indexOf(type) + 1, start, end);
  }

  token(token: Token): void {
    if (MARKS.has(token.kind)) this.paint(token.span, 'operator');
    if (token.kind === 'condition') {
      const isStatus = ['status', 'branches', 'else'].includes(token.expression?.kind ?? '');
      this.paint(isStatus ? token.inside : { ...token.inside, end: token.prose.span.start }, 'keyword');
      if (!token.expression) this.paint(token.prose.span, 'string');
    }
    if (token.kind !== 'step') return;
    if (KEYWORDS.has(keywordOf(token))) this.paint(token.segments[0].span, 'keyword');
    this.options(token.options?.list ?? []);
    if (token.prompt) this.paint(token.prompt.span, 'string');
  }

  declaration(declaration: Declaration): void {
    const { span } = declaration;
    if (declaration.kind === 'action') for (const token of declaration.tokens) this.token(token);
    else if (declaration.kind === 'constant') this.data(declaration.value);
    else {
      this.paint({ ...span, end: span.start + textOf(span).search(/[\s({:]|$/) }, 'keyword');
      this.options(declaration.kind === 'agents' ? declaration.agents : declaration.options);
    }
  }

  private options(options: Option[]): void {
    for (const { name, value } of options) {
      if (name) this.paint(name.span, 'property');
      this.data(value);
    }
  }

  private data(data: Data): void {
    if (data.kind === 'record') this.options(data.fields);
    else if (data.kind === 'text') this.paint(data.span, 'string');
    else if (data.kind !== 'word')
      for (const part of data.kind === 'list' ? data.items : data.members) this.data(part);
    else if (/^\d/.test(data.word)) this.paint(data.span, 'number');
  }
}
