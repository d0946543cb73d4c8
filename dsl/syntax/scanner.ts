import { Cursor } from '../cursor';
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

/** A cursor in a part of a file. */
export class Scanner extends Cursor {
  readonly source: Source;

  constructor(
    part: Span,
    readonly reporter: Reporter,
  ) {
    // The text starts where the file does, so that offsets are those of the file.
    super(part.source.text.slice(0, part.end), part.start);
    this.source = part.source;
  }

  get atEnd(): boolean {
    return this.offset >= this.text.length;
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
