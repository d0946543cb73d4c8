import type Anthropic from '@anthropic-ai/sdk';

type Block = Anthropic.ContentBlockParam;

/** A call of one of the service's own tools, such as a web search, or its result. */
export function isServerToolBlock({ type }: Block): boolean {
  return type === 'server_tool_use' || type.endsWith('_tool_result');
}

/**
 * The text of a reply, in the stretches that the service's own tools cut it into. Only the last is the answer: those
 * before it say what the model is about to look up.
 */
export function stretchesOf(content: Block[]): string[] {
  const stretches: string[] = [];
  let text = '';
  for (const block of content) {
    // Citations cut text into blocks in mid-sentence.
    if (block.type === 'text') text += block.text;
    if (!isServerToolBlock(block)) continue;
    stretches.push(text);
    text = '';
  }
  return [...stretches, text];
}

/** The service sends blank text blocks, as between cited paragraphs, and refuses to be sent them. Each joins a neighbour. */
export function withoutBlankBlocks(content: Block[]): Block[] {
  const blocks: Block[] = [];
  for (const block of content) {
    const last = blocks.at(-1);
    if (block.type === 'text' && last?.type === 'text' && (isBlank(block) || isBlank(last)))
      blocks[blocks.length - 1] = { ...(isBlank(block) ? last : block), text: last.text + block.text };
    else blocks.push(block);
  }
  return blocks.filter((block) => !isBlank(block));
}

function isBlank(block: Block): boolean {
  return block.type === 'text' && block.text.trim() === '';
}
