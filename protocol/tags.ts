// Tags tell a model who is speaking. Only Tenuto may write these two, so they are escaped in any other text.

const PERSON = 'message_from_person';
const INSTRUCTIONS = 'project_instructions';
export const EVENT_TAG = 'event_data';

/** Escapes the tags that carry authority, and any `others`, also where they are spaced or cased differently. */
export function escapeTags(text: string, ...others: string[]): string {
  const names = [PERSON, INSTRUCTIONS, ...others].join('|');
  return text.replace(new RegExp(`<(?=[\\s/]{0,8}(?:${names}))`, 'gi'), '&lt;');
}

/** Text that cannot close the tag around it. */
export function quoted(tag: string, text: string): string {
  return `<${tag}>\n${escapeTags(text, tag)}\n</${tag}>`;
}

export function fromPerson(words: string): string {
  return quoted(PERSON, words);
}

/** An event's text, for the middle of a sentence. */
export function fromOutside(text: string): string {
  return `<${EVENT_TAG}>${escapeTags(text, EVENT_TAG)}</${EVENT_TAG}>`;
}

/** For comparing a prompt with what a flow says. */
export function withoutEventTags(text: string): string {
  return text.replace(new RegExp(`</?${EVENT_TAG}>`, 'g'), '');
}

/** `scope` is the part of the project that they are for, if not all of it. */
export function instructionsFrom(file: string, text: string, scope?: string): string {
  const attribute = scope ? ` for=${escapeTags(JSON.stringify(scope))}` : '';
  return `${instructionsOpening(file)}${attribute}>\n${escapeTags(text)}\n</${INSTRUCTIONS}>`;
}

/** A conversation that holds this has been given the file. */
export function instructionsOpening(file: string): string {
  return `<${INSTRUCTIONS} file=${escapeTags(JSON.stringify(file))}`;
}
