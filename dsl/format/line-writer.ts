import type { Document } from '../source/document';
import { indentOf, type Span, textOf } from '../source/source';
import type { Comment, Declaration, Place } from '../syntax/tokens';

const STEP = '  ';
const BLANK_LINE = /\n[ \t]*\n/;

/** The lines being written. Comments, declarations and blank lines go back between the same tokens. */
export class LineWriter {
  private readonly lines: string[] = [];
  private readonly asides: (Comment | Declaration)[];
  private nextAside = 0;
  /** How far the source has been written out. */
  private offset: number;
  private indent = '';
  private mayLeaveBlank = false;
  private endsInComment = false;

  constructor(
    private readonly document: Document,
    private readonly margin: string,
  ) {
    this.asides = [...document.comments, ...document.declarations].sort(
      (a, b) => a.span.start - b.span.start,
    );
    this.offset = document.span.start;
  }

  /** Starts a line for the token at `span`. */
  startLine(level: number, span: Span): void {
    this.writeAsides(level, span.start);
    this.newLine(level, span.start);
  }

  /** Starts the line of a closing bracket. What is left inside the brackets stays inside. */
  startClosingLine(level: number, span: Span): void {
    this.writeAsides(level + 1, span.start);
    this.mayLeaveBlank = false;
    this.newLine(level, span.start);
  }

  /** Adds to the line. `from` is the token that the text stands for. */
  write(text: string, from?: Place): void {
    this.lines.push((this.lines.pop() ?? '') + (from ? this.reindented(text, from) : text));
    this.offset = Math.max(this.offset, from?.span.end ?? 0);
  }

  /** No blank line follows the start of a bracket or an arm. */
  open(): void {
    this.mayLeaveBlank = false;
  }

  hasAsideBefore({ start }: Span): boolean {
    return (this.asides[this.nextAside]?.span.start ?? Infinity) < start;
  }

  finish(): string {
    this.writeAsides(0, Infinity);
    return this.lines.join('\n');
  }

  private writeAsides(level: number, before: number): void {
    for (
      let aside = this.asides[this.nextAside];
      aside && aside.span.start < before;
      aside = this.asides[++this.nextAside]
    ) {
      const isTrailing = aside.kind === 'comment' && this.canTrail(aside.span);
      if (isTrailing) this.write(' ');
      else this.newLine(level, aside.span.start);
      this.write(textOf(aside.span).trimEnd(), aside);
      this.endsInComment = aside.kind === 'comment';
    }
  }

  private canTrail({ source, start }: Span): boolean {
    const lineStart = start - source.positionOf(start).column + 1;
    return this.lines.length > 0 && !this.endsInComment && /\S/.test(source.text.slice(lineStart, start));
  }

  private newLine(level: number, start: number): void {
    if (this.mayLeaveBlank && BLANK_LINE.test(this.document.source.text.slice(this.offset, start)))
      this.lines.push('');
    this.indent = this.margin + STEP.repeat(level);
    this.lines.push(this.indent);
    this.endsInComment = false;
    this.mayLeaveBlank = true;
  }

  /**
   * Later lines that hang under the first move with it. That keeps a string's meaning, since their common
   * indentation is no part of it. Lines that do not hang there stay where their author put them.
   */
  private reindented(text: string, from: Place): string {
    const shift = indentOf(this.indent) - from.indent;
    if (shift === 0 || !text.includes('\n') || /\n *\t/.test(text)) return text;
    const [first, ...later] = text.split('\n');
    if (later.some((line) => /[^ ]/.test(line) && line.search(/[^ ]/) < from.indent)) return text;
    const move = (line: string): string =>
      shift < 0 ? line.slice(-shift) : line && ' '.repeat(shift) + line;
    return [first, ...later.map(move)].join('\n');
  }
}
