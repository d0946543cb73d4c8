import truncate from 'cli-truncate';
import type { createColors } from 'picocolors';
import stringWidth from 'string-width';

export type Colors = ReturnType<typeof createColors>;

// eslint-disable-next-line no-control-regex -- a colour starts with one
const COLOUR = /\x1b\[\d+m/g;
/** Most of Tenuto's own lines have only these. */
const NARROW = /^[ -~·…✓✗│]*$/;

/** How many columns a text takes. The library is loaded only if it must be, since that takes 30 ms. */
export function columnsOf(text: string): number {
  const plain = text.replace(COLOUR, '');
  return NARROW.test(plain) ? plain.length : stringWidth(text);
}

export function fit(text: string, width: number): string {
  return columnsOf(text) <= width ? text : truncate(text, Math.max(1, width));
}
