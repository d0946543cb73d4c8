/** The most JSON that goes to a worker which is not Tenuto's. Temporal refuses a payload over 2 MB. */
export const MAX_INLINE_BYTES = 1_500_000;

export function jsonBytes(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}
