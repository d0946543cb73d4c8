import type { Problem } from '../diagnostics/problems';
import type { Reporter } from '../diagnostics/reporter';
import type { Source, Span } from '../source/source';
import { NAME } from './names';

/** Abandons a token whose problem has been reported. */
export class Malformed extends Error {}

export interface Name {
  text: string;
  span: Span;
}

const A_NAME = new RegExp(NAME, 'uy');
const NEXT_THING = new RegExp(`${NAME}|->|~>|\\|\\||[^]`, 'uy');
const SPACE = /\s*/y;
const COMMENT = /#[^\n]*/y;

/** A cursor in a part of a file. Its patterns must be sticky. */
export class Scanner {
  readonly source: Source;
  /** The file up to the end of the part, so that offsets are those of the file. */
  readonly text: string;
  offset: number;

  constructor(
    part: Span,
    readonly reporter: Reporter,
  ) {
    this.source = part.source;
    this.text = part.source.text.slice(0, part.end);
    this.offset = part.start;
  }

  get atEnd(): boolean {
    return this.offset >= this.text.length;
  }

  peek(pattern: RegExp | string): string | undefined {
    if (typeof pattern === 'string') return this.text.startsWith(pattern, this.offset) ? pattern : undefined;
    pattern.lastIndex = this.offset;
    return pattern.test(this.text) ? this.text.slice(this.offset, pattern.lastIndex) : undefined;
  }

  sees(pattern: RegExp | string): boolean {
    return this.peek(pattern) !== undefined;
  }

  take(pattern: RegExp | string): string | undefined {
    const text = this.peek(pattern);
    this.offset += text?.length ?? 0;
    return text;
  }

  takeName(pattern = A_NAME): Name | undefined {
    const start = this.offset;
    const text = this.take(pattern);
    return text === undefined ? undefined : { text, span: this.spanFrom(start) };
  }

  /** Skips white space and comments. */
  skipTrivia(): void {
    do this.take(SPACE);
    while (this.take(COMMENT));
  }

  spanFrom(start: number): Span {
    return this.source.span(start, this.offset);
  }

  spanAhead(length: number): Span {
    return this.source.span(this.offset, this.offset + length);
  }

  fail(span: Span, ...problem: Problem): never {
    this.reporter.report(span, ...problem);
    throw new Malformed();
  }

  expected(what: string): never {
    const found = this.peek(NEXT_THING) ?? '';
    return this.fail(this.spanAhead(found.length), 'expected', { what, found });
  }
}
