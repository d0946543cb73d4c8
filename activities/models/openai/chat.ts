import type Anthropic from '@anthropic-ai/sdk';
import type OpenAI from 'openai';
import { type Block, blocksOf, textOf } from '../conversation';
import type { Api, Wording } from './api';
import { type ChatEcho, ChatReader } from './chat-reader';
import { dataUrlOf, functionsIn, wordsFor } from './content';

type Message = OpenAI.ChatCompletionMessageParam;
type UserContent = OpenAI.ChatCompletionUserMessageParam['content'];

export const chatCompletions: Api<OpenAI.ChatCompletionCreateParamsStreaming, OpenAI.ChatCompletionChunk> = {
  bodyOf({ model, system, messages, tools, effort, schema, maxTokens }, wording) {
    const { has } = wording;
    const functions = functionsIn(tools);
    const translated = messages.flatMap(({ role, content }) =>
      role === 'assistant' ? fromAssistant(blocksOf(content), wording) : fromUser(blocksOf(content)),
    );
    return {
      model,
      messages: alternating([{ role: 'system', content: system }, ...translated], wording),
      stream: true,
      ...(has('limit') &&
        (has('maxTokens') ? { max_tokens: maxTokens } : { max_completion_tokens: maxTokens })),
      ...(has('usage') && { stream_options: { include_usage: true } }),
      ...(functions.length > 0 && { tools: functions.map((tool) => ({ type: 'function', function: tool })) }),
      ...(effort && has('effort') && { reasoning_effort: effort }),
      ...(schema &&
        has('schema') && {
          response_format: { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
        }),
    };
  },
  send: (client, body, options) => client.chat.completions.create(body, options),
  reader: (listener) => new ChatReader(listener),
};

function fromAssistant(blocks: Anthropic.ContentBlockParam[], { echoIn }: Wording): Message {
  const echo = echoIn(blocks) as ChatEcho | undefined;
  const tool_calls = blocks
    .filter((block) => block.type === 'tool_use')
    .map(({ id, name, input }) => ({
      id,
      type: 'function' as const,
      function: { name, arguments: JSON.stringify(input) },
      ...echo?.calls[id],
    }));
  return {
    role: 'assistant',
    content: textOf(blocks),
    ...(tool_calls.length > 0 && { tool_calls }),
    ...echo?.message,
  };
}

/** A tool's message holds only text, so its images follow in a message of the user's. */
function fromUser(blocks: Block[]): Message[] {
  const urlOf = (block: Block): string | undefined => dataUrlOf(block, 'image');
  const results = blocks.filter((block) => block.type === 'tool_result');
  const messages: Message[] = results.map(({ tool_use_id, content, is_error }) => {
    const words = blocksOf(content).map((block) => (urlOf(block) ? '[The image follows.]' : wordsFor(block)));
    return {
      role: 'tool',
      tool_call_id: tool_use_id,
      content: `${is_error ? 'Error: ' : ''}${words.join('\n')}`,
    };
  });
  const pictures = results
    .flatMap(({ content }) => blocksOf(content).flatMap((block) => urlOf(block) ?? []))
    .map((url) => ({ type: 'image_url' as const, image_url: { url } }));
  if (pictures.length > 0) messages.push({ role: 'user', content: pictures });
  const rest = blocks.filter((block) => block.type !== 'tool_result');
  return rest.length > 0 ? [...messages, { role: 'user', content: rest.map(wordsFor).join('\n') }] : messages;
}

/** Many chat templates refuse two messages of the user's in a row. Mistral's also refuses one after a tool's. */
function alternating(given: Message[], { has }: Wording): Message[] {
  const messages: Message[] = [];
  for (const message of given) {
    const last = messages.at(-1);
    if (message.role === 'user' && last?.role === 'tool' && !has('userAfterTool'))
      messages.push({ role: 'assistant', content: 'I have the results.' });
    if (message.role === 'user' && last?.role === 'user')
      last.content = joined(last.content, message.content);
    else messages.push(message);
  }
  return messages;
}

function joined(...contents: UserContent[]): UserContent {
  if (contents.every((content) => typeof content === 'string')) return contents.join('\n\n');
  return contents.flatMap((text) => (typeof text === 'string' ? [{ type: 'text', text }] : text));
}
