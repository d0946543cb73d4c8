import { createLogUpdate } from 'log-update';
import { Keyboard } from './keyboard';
import { fitWords, widthOf } from './layout';

/** The part of the terminal that is redrawn in place: a backdrop, and under it the prompt that is open. */
export class Screen {
  readonly keyboard: Keyboard | undefined;
  private readonly update = createLogUpdate(process.stderr);
  private backdrop: (height: number) => string[] = () => [];

  constructor(interactive: boolean) {
    this.keyboard = interactive ? new Keyboard(() => this.draw()) : undefined;
  }

  static isPossible(): boolean {
    return process.stderr.isTTY === true && process.env.TERM !== 'dumb';
  }

  static height(): number {
    return process.stderr.rows || 24;
  }

  static canAsk(): boolean {
    return Screen.isPossible() && process.stdin.isTTY === true;
  }

  /** Asks for one choice. Absent if the person pressed Ctrl-C. */
  static async choose<T extends string>(
    title: string,
    options: readonly T[],
    first?: T,
  ): Promise<T | undefined> {
    const screen = new Screen(true);
    const interrupt = new AbortController();
    if (screen.keyboard) screen.keyboard.onInterrupt = () => interrupt.abort();
    const choice = await screen.keyboard?.select(title, options, { first, signal: interrupt.signal });
    screen.close();
    return choice;
  }

  get width(): number {
    return widthOf(process.stderr);
  }

  show(backdrop: (height: number) => string[]): void {
    this.backdrop = backdrop;
    this.draw();
  }

  /** Lines that stay in the scrollback, above what is redrawn. */
  keep(lines: string[]): void {
    this.update.clear();
    process.stderr.write(`${lines.join('\n')}\n`);
    this.draw();
  }

  close(lastLines: string[] = []): void {
    this.keyboard?.close();
    this.update.clear();
    this.update.done();
    if (lastLines.length > 0) process.stderr.write(`${lastLines.join('\n')}\n`);
  }

  private draw(): void {
    const prompt = this.keyboard?.lines(this.width) ?? [];
    const height = Screen.height() - 1 - prompt.length;
    this.update([...this.backdrop(height), ...prompt].map((line) => fitWords(line, this.width)).join('\n'));
  }
}
