import type Anthropic from '@anthropic-ai/sdk';

// An echo is what an endpoint wants back with its reply: reasoning, signatures and ids. It is stored in the reply, as
// the block that the Messages API has for reasoning that only its author can read. It goes to no other service.

const MARK = 'echo:';

const markOf = (service: string): string => `${MARK}${service}\n`;

function isEcho(block: Anthropic.ContentBlockParam, mark = MARK): boolean {
  return block.type === 'redacted_thinking' && block.data.startsWith(mark);
}

export function echoBlock(service: string, echo: object): Anthropic.RedactedThinkingBlockParam {
  return { type: 'redacted_thinking', data: markOf(service) + JSON.stringify(echo) };
}

export function echoIn(content: Anthropic.ContentBlockParam[], service: string): unknown {
  const mark = markOf(service);
  const block = content.find((block) => isEcho(block, mark));
  return block && 'data' in block ? JSON.parse(block.data.slice(mark.length)) : undefined;
}

/** For the Messages API, when it goes on with a conversation that an endpoint began. */
export function withoutEchoes(messages: Anthropic.MessageParam[]): Anthropic.MessageParam[] {
  return messages.flatMap((message): Anthropic.MessageParam | [] => {
    if (message.role !== 'assistant' || typeof message.content === 'string') return message;
    const content = message.content.filter((block) => !isEcho(block));
    return content.length > 0 ? { ...message, content } : [];
  });
}
