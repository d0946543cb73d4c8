import type { PersonMessage } from './steering';
import type { Message } from './step';

// How a person's words reach a model.

const TAGGED = /^From .*:\n<message_from_person>\n[^]*?\n<\/message_from_person>/gm;

export const HANDED_BACK =
  'The person has handed the conversation back. Go on with your task, in the light of what they said and did. Files may have changed. End with your final reply in full.';

/** Text follows the results of tool calls. */
export function withText(message: Message, text: string): Message {
  return { ...message, text: 'text' in message ? `${message.text}\n\n${text}` : text };
}

export function withPersonMessages(message: Message, told: PersonMessage[] = []): Message {
  return told.length > 0 ? withText(message, told.map(tagged).join('\n\n')) : message;
}

/** With their senders and tags. */
export function personMessagesIn(text: string): string[] {
  return text.match(TAGGED) ?? [];
}

export function senderOf({ by }: Pick<PersonMessage, 'by'>): string {
  return by?.replace(/[\p{C}<>]/gu, '') || 'a person';
}

function tagged(message: PersonMessage): string {
  const text = message.text.replace(/<(?=\/?message_from_person>)/g, '&lt;');
  return `From ${senderOf(message)}:\n<message_from_person>\n${text}\n</message_from_person>`;
}
