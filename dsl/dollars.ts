/** The amount in `5`, `$2.50` or `3 USD`. */
export function parseDollars(text: string): number | undefined {
  const amount = Number(/^\$?(\d+(?:\.\d+)?|\.\d+)(?: ?usd)?$/i.exec(text.trim())?.[1]);
  return amount > 0 && Number.isFinite(amount) ? amount : undefined;
}
