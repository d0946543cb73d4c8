import ms, { type StringValue } from 'ms';

const PART = /\d+(?:\.\d+)? ?[a-z]+ ?/giy;

/** Milliseconds in `90s`, `1h30m` or `10 minutes`. A bare number has no unit, so it is no duration. */
export function parseDuration(text: string): number | undefined {
  const written = text.trim();
  const parts = written.match(PART);
  if (parts?.join('') !== written) return undefined;
  const total = Math.round(parts.reduce((sum, part) => sum + ms(part.trim() as StringValue), 0));
  return Number.isSafeInteger(total) ? total : undefined;
}
