import { createInterface, type Interface, type Key } from 'node:readline';
import { Writable } from 'node:stream';
import { printableLine } from '../../display/printable';
import { wrap } from './layout';
import { colorsFor } from './output';

export interface PromptOptions {
  /** Withdraws the prompt, as when someone else has answered. */
  signal?: AbortSignal;
}

interface Prompt {
  lines(width: number): string[];
  onKey?(key: Key): void;
  /** What Enter gives, with the line that was typed. */
  submit(line: string): void;
}

const colors = colorsFor(process.stderr);

/**
 * Prompts that share a frame with a moving tree, which prompt libraries cannot do: they own the screen.
 * Readline does the editing. Keys pressed while no prompt is open are dropped, so type-ahead approves nothing.
 */
export class Keyboard {
  onInterrupt: () => void = () => process.exit(130);
  /** The last one has the keys. */
  private readonly prompts: Prompt[] = [];
  private readonly editor: Interface;

  constructor(private readonly redraw: () => void) {
    const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
    this.editor = createInterface({ input: process.stdin, output: nowhere, terminal: true, historySize: 0 });
    this.editor.on('SIGINT', () => this.onInterrupt());
    this.editor.on('SIGCONT', () => this.editor.resume());
    // Ctrl-D closes the editor, and nothing could be typed after that.
    this.editor.on('close', this.onEnd);
    this.editor.on('line', (line) => this.prompts.at(-1)?.submit(line));
    process.stdin.on('keypress', this.onKeypress);
  }

  lines(width: number): string[] {
    return this.prompts.at(-1)?.lines(width) ?? [];
  }

  /** Arrows, or an option's first letter, move the mark. Enter picks. Absent if it was withdrawn. */
  select<T extends string>(
    title: string,
    options: readonly T[],
    { signal, first }: PromptOptions & { first?: string } = {},
  ): Promise<T | undefined> {
    let marked = Math.max(0, options.indexOf(first as T));
    const line = (option: T, index: number): string =>
      index === marked ? colors.cyan(`  ❯ ${printableLine(option)}`) : `    ${printableLine(option)}`;
    return this.open(signal, (resolve) => ({
      lines: () => [
        title,
        ...options
          .map(line)
          .slice(Math.max(0, marked - 7))
          .slice(0, 8),
      ],
      onKey({ name, sequence = '' }) {
        const step = name === 'down' || name === 'tab' ? 1 : name === 'up' ? -1 : 0;
        const cycle = options.map((_, offset) => (marked + 1 + offset) % options.length);
        const typed = cycle.find(
          (index) => sequence && options[index]?.toLowerCase().startsWith(sequence.toLowerCase()),
        );
        marked = typed ?? (marked + step + options.length) % options.length;
      },
      submit: () => resolve(options[marked]),
    }));
  }

  text(
    title: string,
    { signal, secret }: PromptOptions & { secret?: boolean } = {},
  ): Promise<string | undefined> {
    return this.open(signal, (resolve) => ({
      lines: (width) => {
        const { line, cursor } = this.editor;
        const shown = secret ? '•'.repeat(line.length) : line.replace(/\p{Cc}/gu, ' ');
        const [under = ' ', ...after] = shown.slice(cursor);
        const caret = under === ' ' && after.length === 0 ? '█' : colors.inverse(under);
        return [title, ...wrap(`  ❯ ${shown.slice(0, cursor)}${caret}${after.join('')}`, width)];
      },
      submit: resolve,
    }));
  }

  close(): void {
    process.stdin.off('keypress', this.onKeypress);
    this.editor.off('close', this.onEnd).close();
  }

  private readonly onEnd = (): void => process.exit(130);

  private readonly onKeypress = (_text: string, key: Key): void => {
    this.prompts.at(-1)?.onKey?.(key);
    this.redraw();
  };

  private async open<T>(
    signal: AbortSignal | undefined,
    create: (resolve: (value?: T) => void) => Prompt,
  ): Promise<T | undefined> {
    if (signal?.aborted) return undefined;
    let resolve: (value?: T) => void = () => undefined;
    const answer = new Promise<T | undefined>((settle) => (resolve = settle));
    const prompt = create(resolve);
    signal?.addEventListener('abort', () => resolve(), { once: true });
    this.prompts.push(prompt);
    // Ctrl-E, then Ctrl-U: drop whatever was typed before.
    for (const name of ['e', 'u']) this.editor.write(null, { ctrl: true, name });
    this.redraw();
    const value = await answer;
    this.prompts.splice(this.prompts.indexOf(prompt), 1);
    return value;
  }
}
