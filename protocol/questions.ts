import type { Question } from './run';

/** The open question with this id or name, or the only one. Otherwise, the reason that there is none. */
export function findQuestion(open: Question[], wanted: string | undefined): Question | string {
  const named = open.filter(({ name }) => wanted === undefined || name === wanted.replace(/^@/, ''));
  const found = open.find(({ id }) => id === wanted) ?? (named.length === 1 ? named[0] : undefined);
  if (found) return found;
  if (open.length === 0) return 'no question is open';
  const ids = (named.length > 0 ? named : open).map(({ id }) => id).join(', ');
  return named.length > 0
    ? `several questions are open, so name one: ${ids}`
    : `${wanted} is not open. Open: ${ids}`;
}

const CLOSED = ' is no longer open: it was ';

/** Why an answer comes too late. `ending` is such as `approved by ada`. */
export function closedReason(id: string, ending: string): string {
  return id + CLOSED + ending;
}

/** The ending in a reason that `closedReason` gave. Absent for any other reason. */
export function endingIn(reason: string, id: string): string | undefined {
  return reason.startsWith(id + CLOSED) ? reason.slice((id + CLOSED).length) : undefined;
}

/**
 * What a person means by sending this text. The default that they saw may have lost its secrets and its line ends,
 * so if they left it alone, the run takes its own.
 */
export function replyWith(
  text: string,
  { default: usual }: Question,
): { decision: 'approve' } | { text: string } {
  const unified = (one?: string): string | undefined => one?.replace(/\r\n?/g, '\n');
  return unified(text) === unified(usual) ? { decision: 'approve' } : { text };
}

export function promptOf({ prompt, kind }: Question): string {
  return prompt.trim() || (kind === 'approval' ? 'Go on?' : 'Your answer?');
}

/** The output of the step before, or nothing if the prompt quotes that itself. */
export function unquotedContext({ prompt, context }: Question): string {
  return prompt.includes(context.trim()) ? '' : context.trim();
}

/** As in `review-2 · src/cart.ts`. */
export function idWithItem({ id, item }: Pick<Question, 'id' | 'item'>): string {
  return item === undefined ? id : `${id} · ${item}`;
}
