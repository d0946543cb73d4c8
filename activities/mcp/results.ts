import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { imageBlocks, Undecodable } from '../media/decoder';
import type { ToolOutput } from '../models/conversation';
import { abridged } from '../tools/long-output';
import type { ToolContext } from '../tools/tool';

/** All that a result says in words. Other content is named. */
export function textOf({ content, structuredContent }: CallToolResult): string {
  const hasText = content.some(({ type }) => type === 'text');
  const data = hasText || structuredContent === undefined ? [] : [JSON.stringify(structuredContent)];
  return [...data, ...content.map(wordsFor)].join('\n');
}

/** A result for a model. */
export async function outputOf(result: CallToolResult, context: ToolContext): Promise<ToolOutput> {
  const text = abridged(textOf(result).trim() || '(no output)', context);
  if (result.isError) return { content: text, is_error: true };
  const images = await Promise.all(result.content.map((block) => imageIn(block, context)));
  return { content: [{ type: 'text', text }, ...images.flat()] };
}

function wordsFor(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource':
      return 'text' in block.resource ? block.resource.text : `[binary resource ${block.resource.uri}]`;
    case 'resource_link':
      return `[${block.name}](${block.uri})`;
    default:
      return `[${block.mimeType}]`;
  }
}

/** The call has had its effect, so a bad image must not cost the rest of its result. */
async function imageIn(block: ContentBlock, context: ToolContext): ReturnType<typeof imageBlocks> {
  if (block.type !== 'image') return [];
  return imageBlocks(Buffer.from(block.data, 'base64'), context).catch((error: unknown) => {
    if (error instanceof Undecodable) return [{ type: 'text', text: `[${error.message}]` }];
    throw error;
  });
}
