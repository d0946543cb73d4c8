import { randomUUID } from 'node:crypto';
import { TOKENS, type Wire } from './wire';

/** OpenAI's Responses API, which Codex speaks. */
export const responses: Wire = {
  path: /\/responses$/,
  read: ({ model, tools = [], input }) => ({
    model,
    tools: tools.flatMap(({ name, type, tools: inner }) =>
      name?.startsWith('mcp__') && inner ? inner.map((tool) => `${name}.${tool.name}`) : (name ?? type),
    ),
    results: input.filter(({ type }) => /_output$/.test(type)).map(({ output }) => JSON.stringify(output)),
  }),
  events({ text, call }) {
    const id = `resp_${randomUUID()}`;
    const items = [
      text && { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] },
      call && {
        type: 'function_call',
        call_id: `call_${randomUUID()}`,
        // An MCP server's tools are in a namespace.
        ...(call.name.includes('.') && { namespace: call.name.split('.')[0] }),
        name: call.name.split('.').at(-1),
        arguments: JSON.stringify(call.input),
      },
    ].filter(Boolean);
    const usage = {
      input_tokens: TOKENS.input,
      input_tokens_details: { cached_tokens: TOKENS.cached },
      output_tokens: TOKENS.output,
      total_tokens: TOKENS.input + TOKENS.output,
    };
    return [
      { type: 'response.created', response: { id } },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id, usage } },
    ];
  },
  error: ({ message, type, code, fields }) => ({ error: { message, type, code, ...fields } }),
};
