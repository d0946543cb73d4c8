import type { Wording } from './diagnostic';

const LONGEST_QUOTE = 60;

export function error(message: string, hint?: string, notes?: string[]): Wording {
  return { severity: 'error', message, hint, notes };
}

export function warning(message: string, hint?: string, notes?: string[]): Wording {
  return { severity: 'warning', message, hint, notes };
}

/** Flow text inside a message: one short line between backticks. */
export function code(text: string): string {
  const line = text.slice(0, LONGEST_QUOTE).replace(/\s+/g, ' ');
  return `\`${line}${text.length > LONGEST_QUOTE ? '…' : ''}\``;
}

/** `a`, `b` or `c` */
export function listOf(names: readonly string[], conjunction: 'and' | 'or'): string {
  const shown = names.slice(0, 12).map(code);
  const last = names.length > shown.length ? `${names.length - shown.length} more` : shown.pop();
  return shown.length > 0 ? `${shown.join(', ')} ${conjunction} ${last}` : (last ?? '');
}

export function didYouMean(name: string | undefined): string | undefined {
  return name === undefined ? undefined : `did you mean ${code(name)}?`;
}
