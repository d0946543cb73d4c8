// A run may comment with its user's own token, so the author does not tell its comments from the user's. A mark does.

/** Only at the start of a line, so that a person's reply which quotes a run has no mark. */
const MARK = /^<!-- tenuto:(\S*) -->/m;

/** GitHub does not show the mark. It comes first, where no open code block of the text can take it in. */
export function withMark(body: string, key: string): string {
  return `<!-- tenuto:${Buffer.from(key).toString('base64url')} -->\n${body}`;
}

/** The key of a text that a run wrote. Anyone can copy a mark, so check the author before you rely on its key. */
export function markOf(body: string | null | undefined): string | undefined {
  const [, key] = MARK.exec(body ?? '') ?? [];
  return key === undefined ? undefined : Buffer.from(key, 'base64url').toString();
}
