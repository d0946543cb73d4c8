import { Cursor } from '../cursor';
import { MAX_DEPTH } from '../limits';
import type { Findings } from './findings';
import { HOLE } from './word';

/** Bash would not read the command either, or not in a way that can be foreseen. */
export class Unreadable extends Error {}

export interface Heredoc {
  delimiter: string;
  isQuoted: boolean;
  stripsTabs: boolean;
  /** Told the values in the body, once that has been read. */
  feed: (values: number[]) => void;
}

/** A cursor in a command, which decides what takes the place of each value. */
export class ShellReader extends Cursor {
  /** Heredocs whose bodies start after the next newline. */
  heredocs: Heredoc[] = [];
  /** By the offset at which each replaced stretch starts. */
  private readonly replacements = new Map<number, { end: number; text: string }>();
  private readonly valueAt = new Map<number, number>();
  private depth = 0;

  constructor(
    text: string,
    readonly findings: Findings,
    /** Commands are made of words, and a word may hold commands: this reads those, up to their `)`. */
    private readonly readCommands: (reader: ShellReader) => number[],
  ) {
    super(text);
    for (let at = text.indexOf(HOLE); at >= 0; at = text.indexOf(HOLE, at + 1))
      this.valueAt.set(at, this.valueAt.size);
  }

  /** Empty at the end. */
  get next(): string {
    return this.text.charAt(this.offset);
  }

  /** Takes the value that is next, after `lead` characters that go with it, and writes its expansion. */
  takeValue(quote: (expansion: string) => string, lead = 0): number {
    const start = this.offset;
    const value = this.valueAt.get(start + lead) ?? 0;
    this.offset += lead + 1;
    this.replacements.set(start, { end: this.offset, text: quote(`\${__tenuto_${value}}`) });
    return value;
  }

  /** Skips to an offset, and returns the values on the way. They get no expansion that could run. */
  skipTo(end: number): number[] {
    const values: number[] = [];
    while (this.offset < end) {
      if (this.next === HOLE) values.push(this.takeValue(() => ''));
      else this.offset++;
    }
    return values;
  }

  /** After `$(`. Gives the values that its commands may print. */
  readSubstitution(): number[] {
    const outer = this.heredocs;
    this.heredocs = [];
    const printed = this.readCommands(this);
    if (this.heredocs.length > 0) throw new Unreadable();
    this.heredocs = outer;
    return printed;
  }

  endOfLine(): number {
    const end = this.text.indexOf('\n', this.offset);
    return end < 0 ? this.text.length : end;
  }

  nested<T>(read: () => T): T {
    if (++this.depth > MAX_DEPTH) throw new Unreadable();
    const result = read();
    this.depth--;
    return result;
  }

  /** Reads as if the command ended at `end`. */
  upTo<T>(end: number, read: () => T): T {
    const whole = this.text;
    this.text = whole.slice(0, end);
    try {
      return read();
    } finally {
      this.text = whole;
    }
  }

  script(): string {
    let script = '';
    let done = 0;
    for (const [start, { end, text }] of this.replacements) {
      script += this.text.slice(done, start) + text;
      done = end;
    }
    return script + this.text.slice(done);
  }
}
