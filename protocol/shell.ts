/** Text as one word of a shell's command line. */
export function shellWord(text: string): string {
  return /^$|[^\p{L}\p{N}_./:@-]/u.test(text) ? `'${text.replaceAll("'", `'\\''`)}'` : text;
}

/** A command to copy. Its words may come from a flow or a model. */
export function tenutoCommand(...words: string[]): string {
  return ['tenuto', ...words].map(shellWord).join(' ');
}
