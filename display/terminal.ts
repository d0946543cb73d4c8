import truncate from 'cli-truncate';
import type { createColors } from 'picocolors';
import stringWidth from 'string-width';

export type Colors = ReturnType<typeof createColors>;

export function fit(text: string, width: number): string {
  return stringWidth(text) <= width ? text : truncate(text, Math.max(1, width));
}
