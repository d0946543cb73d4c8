// A server with no parser for the model's reasoning leaves it in the text.

/** It has no end if the reply was cut off. */
const BLOCK = /^\s*<think>.*?(<\/think>\s*|$)/s;
const END = '</think>';

/** `isParsed` says that the server has sent reasoning apart from the text. */
export function withoutThinking(text: string, isParsed: boolean): string {
  if (BLOCK.test(text)) return text.replace(BLOCK, '');
  // Many chat templates write the opening tag themselves, so the reply has only the closing one.
  const end = text.indexOf(END);
  if (isParsed || end < 0 || isOnlyMentioned(text.slice(0, end))) return text;
  return text.slice(end + END.length).trimStart();
}

/** Whether a closing tag after this text is in mid-sentence, in JSON, in code or in an example. */
function isOnlyMentioned(before: string): boolean {
  const isInFence = before.split('```').length % 2 === 0;
  return !/(^|[\n.!?。])$/.test(before) || /^\s*[{[]|<think>/.test(before) || isInFence;
}
