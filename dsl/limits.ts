const MEGABYTE = 1024 * 1024;

export const MAX_FILE_BYTES = 5 * MEGABYTE;
export const MAX_DEPTH = 100;

/** What actions, called flows and constants may add to a compiled flow, since each use is a copy. */
export const MAX_COPIED_STEPS = 100_000;
export const MAX_COPIED_CHARACTERS = 20 * MEGABYTE;

/** A file with this many errors is no flow, and the rest would help nobody. */
export const MAX_ERRORS = 1000;

/** How many different parts of one output shape inference asks for. */
export const MAX_INFERRED_PARTS = 100;

/** Keys, values, marks and spaces. The YAML library takes far longer over each than the lexer does. */
export const MAX_YAML_TOKENS = 200_000;

export function inMegabytes(bytes: number): string {
  return `${bytes / MEGABYTE} MB`;
}
