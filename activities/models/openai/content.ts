import type Anthropic from '@anthropic-ai/sdk';
import type { Block } from '../conversation';

// What both of OpenAI's protocols need from a conversation in the Messages API's shape.

/** Tools that Anthropic's own servers run have no schema, and no counterpart. */
export function functionsIn(
  tools: Anthropic.ToolUnion[],
): { name: string; description?: string; parameters: Anthropic.Tool.InputSchema }[] {
  return tools
    .filter((tool) => 'input_schema' in tool)
    .map(({ name, description, input_schema }) => ({ name, description, parameters: input_schema }));
}

export function wordsFor(block: Block): string {
  return block.type === 'text' ? block.text : `[This model cannot be shown the ${block.type}.]`;
}

export function dataUrlOf(block: Block, type: 'image' | 'document'): string | undefined {
  if (block.type !== type || block.source.type !== 'base64') return undefined;
  return `data:${block.source.media_type};base64,${block.source.data}`;
}
