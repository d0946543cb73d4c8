import type Anthropic from '@anthropic-ai/sdk';
import type OpenAI from 'openai';
import { textOf } from './conversation';

type Message = OpenAI.ChatCompletionMessageParam;
type Block =
  | Anthropic.ContentBlockParam
  | Exclude<Anthropic.ToolResultBlockParam['content'], string | undefined>[number];

/** Tools that Anthropic's own servers run have no schema, and no counterpart. */
export function toChatTools(tools: Anthropic.ToolUnion[]): OpenAI.ChatCompletionTool[] {
  return tools
    .filter((tool) => 'input_schema' in tool)
    .map(({ name, description, input_schema }) => ({
      type: 'function',
      function: { name, description, parameters: input_schema },
    }));
}

export function toChatMessages(
  system: string,
  messages: Anthropic.MessageParam[],
  images: boolean,
): Message[] {
  const translated = messages.flatMap(({ role, content }): Message[] => {
    if (role !== 'assistant') return fromUser(blocksOf(content), images);
    return [typeof content === 'string' ? { role, content } : fromAssistant(content)];
  });
  return [{ role: 'system', content: system }, ...translated];
}

function fromAssistant(blocks: Anthropic.ContentBlockParam[]): Message {
  const tool_calls = blocks
    .filter((block) => block.type === 'tool_use')
    .map(({ id, name, input }) => ({
      id,
      type: 'function' as const,
      function: { name, arguments: JSON.stringify(input) },
    }));
  return { role: 'assistant', content: textOf(blocks), ...(tool_calls.length > 0 && { tool_calls }) };
}

/** A tool's message holds only text, so its images follow in a message of the user's. */
function fromUser(blocks: Block[], images: boolean): Message[] {
  const results = blocks.filter((block) => block.type === 'tool_result');
  const messages: Message[] = results.map(({ tool_use_id, content, is_error }) => ({
    role: 'tool',
    tool_call_id: tool_use_id,
    content: `${is_error ? 'Error: ' : ''}${wordsFor(blocksOf(content), images)}`,
  }));
  const pictures = images ? results.flatMap(({ content }) => blocksOf(content).flatMap(pictureIn)) : [];
  if (pictures.length > 0) messages.push({ role: 'user', content: pictures });
  const rest = blocks.filter((block) => block.type !== 'tool_result');
  return rest.length > 0 ? [...messages, { role: 'user', content: wordsFor(rest, false) }] : messages;
}

function wordsFor(blocks: Block[], imagesFollow: boolean): string {
  const words = blocks.map((block) => {
    if (block.type === 'text') return block.text;
    if (block.type === 'image' && imagesFollow) return '[The image follows.]';
    return `[This model cannot be shown the ${block.type}.]`;
  });
  return words.join('\n');
}

function pictureIn(block: Block): OpenAI.ChatCompletionContentPartImage[] {
  if (block.type !== 'image' || block.source.type !== 'base64') return [];
  const { media_type, data } = block.source;
  return [{ type: 'image_url', image_url: { url: `data:${media_type};base64,${data}` } }];
}

function blocksOf(content: string | Block[] = []): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}
