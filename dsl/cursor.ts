/** A place in a text that is being read. Its patterns must be sticky. */
export class Cursor {
  constructor(
    public text: string,
    public offset = 0,
  ) {}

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
}
