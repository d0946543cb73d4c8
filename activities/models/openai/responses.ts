import type Anthropic from '@anthropic-ai/sdk';
import type { Responses } from 'openai/resources/responses/responses';
import { type Block, blocksOf, textOf } from '../conversation';
import type { Api, Wording } from './api';
import { dataUrlOf, functionsIn, wordsFor } from './content';
import { ResponsesReader } from './responses-reader';

type Item = Responses.ResponseInputItem;

/** The service stores nothing. Each request has the whole conversation, with the model's reasoning encrypted. */
export const responses: Api<Responses.ResponseCreateParamsStreaming, Responses.ResponseStreamEvent> = {
  bodyOf({ model, system, messages, tools, effort, schema, maxTokens }, wording) {
    const { has } = wording;
    const functions = functionsIn(tools);
    return {
      model,
      instructions: system,
      input: messages.flatMap(({ role, content }) =>
        role === 'assistant'
          ? fromAssistant(blocksOf(content), wording)
          : blocksOf(content).map((block) => fromUser(block)),
      ),
      stream: true,
      store: false,
      ...(has('include') && { include: ['reasoning.encrypted_content'] }),
      ...(has('limit') && { max_output_tokens: maxTokens }),
      // A strict tool can have no optional argument.
      ...(functions.length > 0 && {
        tools: functions.map((tool) => ({ type: 'function', ...tool, strict: false })),
      }),
      ...(effort && has('effort') && { reasoning: { effort } }),
      ...(schema &&
        has('schema') && { text: { format: { type: 'json_schema', name: 'reply', strict: true, schema } } }),
    };
  },
  send: (client, body, options) => client.responses.create(body, options),
  reader: (listener) => new ResponsesReader(listener),
};

/** Items that are made anew have no ids, because an id asks for the reasoning that came with it. */
function fromAssistant(blocks: Anthropic.ContentBlockParam[], { echoIn }: Wording): Item[] {
  const items = echoIn(blocks) as Item[] | undefined;
  if (items) return items;
  const content = textOf(blocks);
  const calls = blocks
    .filter((block) => block.type === 'tool_use')
    .map(({ id, name, input }): Item => ({
      type: 'function_call',
      call_id: id,
      name,
      arguments: JSON.stringify(input),
    }));
  return content ? [{ type: 'message', role: 'assistant', content }, ...calls] : calls;
}

function fromUser(block: Block): Item {
  if (block.type !== 'tool_result') return { type: 'message', role: 'user', content: wordsFor(block) };
  const parts = blocksOf(block.content).map(partOf);
  const prefix = block.is_error ? 'Error: ' : '';
  const output = parts.every((part) => part.type === 'input_text')
    ? prefix + parts.map(({ text }) => text).join('\n')
    : [...(prefix ? [{ type: 'input_text' as const, text: prefix }] : []), ...parts];
  return { type: 'function_call_output', call_id: block.tool_use_id, output };
}

function partOf(block: Block): Responses.ResponseFunctionCallOutputItem {
  const image = dataUrlOf(block, 'image');
  if (image) return { type: 'input_image', image_url: image, detail: 'auto' };
  const file = dataUrlOf(block, 'document');
  if (file) return { type: 'input_file', filename: 'document.pdf', file_data: file };
  return { type: 'input_text', text: wordsFor(block) };
}
