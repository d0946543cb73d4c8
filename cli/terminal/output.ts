import { createColors } from 'picocolors';
import type { Colors } from '../../display/terminal';

export interface JsonOption {
  json?: boolean;
}

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  return createColors(stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== 'dumb');
}

/** Results go to stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Progress and problems go to stderr. */
export function report(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  // JSON.stringify leaves DEL and the C1 controls raw, and terminals obey some of them.
  const escape = (control: string): string => `\\u00${control.charCodeAt(0).toString(16)}`;
  print(JSON.stringify(value, null, 2).replace(/[\u007f-\u009f]/g, escape));
}
