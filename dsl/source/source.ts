import type { Position } from '../compiled-flow';
import { countWhile } from '../lists';

const TAB_STOP = 8;

export interface SourceFile {
  file: string;
  text: string;
}

export interface Span {
  source: Source;
  start: number;
  end: number;
}

/** A file's text with no BOM and only LF. Everything that is read from it points back into it. */
export class Source {
  readonly file: string;
  readonly text: string;
  private readonly lineStarts = [0];

  constructor({ file, text }: SourceFile) {
    this.file = file;
    this.text = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
    for (let at = this.text.indexOf('\n'); at >= 0; at = this.text.indexOf('\n', at + 1)) {
      this.lineStarts.push(at + 1);
    }
  }

  span(start = 0, end = this.text.length): Span {
    return { source: this, start, end };
  }

  positionOf(offset: number): Position {
    const line = countWhile(this.lineStarts, (start) => start <= offset);
    return { line, column: offset - (this.lineStarts[line - 1] ?? 0) + 1 };
  }

  /** A position past the end of its line is at that end. */
  offsetOf({ line, column }: Position): number {
    const start = this.lineStarts[line - 1] ?? this.text.length;
    return Math.min(start + Math.max(column - 1, 0), this.endOfLine(start));
  }

  endOfLine(offset: number): number {
    return (this.lineStarts[this.positionOf(offset).line] ?? this.text.length + 1) - 1;
  }
}

export function textOf({ source, start, end }: Span): string {
  return source.text.slice(start, end);
}

export function lineOf({ source, start }: Span): number {
  return source.positionOf(start).line;
}

export function trimmed(span: Span): Span {
  const text = textOf(span);
  const start = span.end - text.trimStart().length;
  return span.source.span(start, start + text.trim().length);
}

/** Without their newlines. */
export function* linesOf({ source, start, end }: Span): Iterable<Span> {
  for (let from = start; from < end;) {
    const to = Math.min(source.endOfLine(from), end);
    yield source.span(from, to);
    from = to + 1;
  }
}

/** The column at which a line's text starts, counted from 0. */
export function indentOf(line: string): number {
  let width = 0;
  for (const character of line) {
    if (character === '\t') width += TAB_STOP - (width % TAB_STOP);
    else if (character === ' ' || character === '\u00a0') width++;
    else break;
  }
  return width;
}
