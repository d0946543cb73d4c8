import type Anthropic from '@anthropic-ai/sdk';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { ToolOutput } from '../models/conversation';
import { abridged } from '../tools/long-output';
import type { ToolContext } from '../tools/tool';

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;
/** As base64. A larger image would have every later request of the conversation refused. */
const IMAGE_CHARS = 5 * 1024 * 1024;

/** All that a result says in words. Other content is named. */
export function textOf({ content, structuredContent }: CallToolResult): string {
  const hasText = content.some(({ type }) => type === 'text');
  const data = hasText || structuredContent === undefined ? [] : [JSON.stringify(structuredContent)];
  return [...data, ...content.map(wordsFor)].join('\n');
}

/** A result for a model. */
export function outputOf(result: CallToolResult, context: ToolContext): ToolOutput {
  const text = abridged(textOf(result).trim() || '(no output)', context);
  if (result.isError) return { content: text, is_error: true };
  return { content: [{ type: 'text', text }, ...result.content.flatMap(imageIn)] };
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

function imageIn(block: ContentBlock): Anthropic.ImageBlockParam[] {
  if (block.type !== 'image' || block.data.length > IMAGE_CHARS) return [];
  const media_type = IMAGE_TYPES.find((type) => type === block.mimeType);
  return media_type ? [{ type: 'image', source: { type: 'base64', media_type, data: block.data } }] : [];
}
