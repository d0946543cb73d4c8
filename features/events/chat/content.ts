import { oneLine } from '../../../protocol/text';
import { type Button, type Content, FOOTER_CHARS } from './bot';
import type { Message } from './store';

type Asked = NonNullable<Message['question']>;

/** What a button does. A number is the place of a choice. */
export type Action = 'approve' | 'reject' | 'retry' | 'default' | number;

interface Offer extends Omit<Button, 'data'> {
  action: Action;
}

export const SECRET_REFUSAL = 'This run asks for a secret, which is never taken from a chat.';

export function openContent({
  key,
  notice,
  question,
}: Pick<Message, 'key' | 'notice' | 'question'>): Content {
  if (!question) return { notice, buttons: [] };
  const buttons = offersFor(question).map(({ action, ...button }) => ({
    ...button,
    data: `${key}:${action}`,
  }));
  return { notice, footer: howToAnswer(question), buttons };
}

/** It loses the command that answers, too. */
export function closedContent({ notice, answer }: Message, outcome: string): Content {
  const footer = oneLine(answer ? `${outcome}: ${answer}` : `${outcome}.`, FOOTER_CHARS);
  return { notice: { ...notice, command: undefined }, footer, buttons: [] };
}

/** The key of the message that a button is on. */
export function keyIn(data: string): string | undefined {
  return /^(\w+):/.exec(data)?.[1];
}

/** Absent unless the message has such a button. */
export function offerIn(data: string, { key, question }: Message): Offer | undefined {
  return question && offersFor(question).find(({ action }) => data === `${key}:${action}`);
}

export function howToAnswer({ kind, secret, choices, canRetry }: Asked): string {
  if (secret) return `${SECRET_REFUSAL} Answer at a terminal or in the dashboard.`;
  if (kind === 'text')
    return choices ? 'Tap a choice, or reply with it.' : 'Reply to this message to answer.';
  const notes = canRetry ? '"retry: what to change" or "reject: why"' : '"reject: why"';
  return `Only the button approves. To give a note, reply ${notes}.`;
}

function offersFor({ kind, secret, choices, canRetry, default: preset }: Asked): Offer[] {
  if (secret) return [];
  const refusals: Offer[] = [
    ...(canRetry ? [{ label: 'Retry', action: 'retry' } as const] : []),
    { label: 'Reject', action: 'reject', style: 'danger' },
  ];
  if (kind === 'approval') return [{ label: 'Approve', action: 'approve', style: 'primary' }, ...refusals];
  const label = (text: string): string => text || '(empty)';
  if (choices) return [...choices.map((choice, action) => ({ label: label(choice), action })), ...refusals];
  if (preset === undefined) return refusals;
  return [{ label: `Use ${label(preset)}`, action: 'default', style: 'primary' }, ...refusals];
}
