import { randomUUID } from 'node:crypto';
import { TOKENS, type Wire } from './wire';

/** OpenAI's chat completions, which Qwen Code and OpenCode speak. */
export const chatCompletions: Wire = {
  path: /\/chat\/completions$/,
  read: ({ model, tools = [], messages }) => ({
    model,
    tools: tools.map((tool) => tool.function.name),
    results: messages.filter(({ role }) => role === 'tool').map(({ content }) => JSON.stringify(content)),
  }),
  events({ text, call }, model) {
    const chunk = { id: `chatcmpl-${randomUUID()}`, object: 'chat.completion.chunk', created: 1, model };
    const tool_calls = call && [
      {
        index: 0,
        id: `call_${randomUUID()}`,
        type: 'function',
        function: { name: call.name, arguments: JSON.stringify(call.input) },
      },
    ];
    const usage = {
      prompt_tokens: TOKENS.input,
      completion_tokens: TOKENS.output,
      total_tokens: TOKENS.input + TOKENS.output,
      prompt_tokens_details: { cached_tokens: TOKENS.cached },
    };
    return [
      { ...chunk, choices: [{ index: 0, delta: { role: 'assistant', content: text, tool_calls } }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }] },
      { ...chunk, choices: [], usage },
      '[DONE]',
    ];
  },
  error: ({ message, type, code }) => ({ error: { message, type, code } }),
};
