import { isDeepStrictEqual as isSame } from 'node:util';
import type { Fault } from './refusals';

interface Message {
  role: string;
  content?: string | { text?: string }[];
  tool_calls?: { extra_content?: object }[];
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: object[];
}

interface Body {
  model: string;
  messages: Message[];
  tools?: object[];
  reasoning_effort?: string;
}

/** How a service departs from OpenAI's chat completions. */
export interface Dialect {
  /** The deltas in which it streams its reasoning. */
  thinks?(turn: number): object[];
  /** What it adds to the first tool call of a reply. */
  signs?(turn: number): object;
  /** Checks the reasoning of an earlier reply, and returns the message without it. What is left must be standard. */
  takeBack?(message: Message, turn: number): Message | string;
  refuses?(body: Body): string | undefined;
  fingerprint?: string;
  errorBody?(fault: Fault): unknown;
}

const signature = (turn: number) => ({ extra_content: { google: { thought_signature: `sig-${turn}` } } });
const detail = (type: string, fields: object) => ({ type: `reasoning.${type}`, index: 0, ...fields });
const thinking = (text: string) => ({ type: 'thinking', thinking: [{ type: 'text', text }] });

/** By the start of the model's name. */
const DIALECTS: Record<string, Dialect> = {
  'gpt-reasoner': {
    refuses: ({ tools, model }) =>
      tools &&
      `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`,
  },
  // It reasons only when it is given an effort.
  'gpt-optional': {
    refuses: ({ tools, reasoning_effort, model }) =>
      tools &&
      reasoning_effort &&
      `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. Please use /v1/responses instead.`,
  },
  'gpt-': {},
  'deepseek-': {
    // It may skip its thinking, and still wants the field back.
    thinks: (turn) =>
      (turn === 2 ? [''] : ['', 'Step ', `${turn}`]).map((text) => ({
        content: null,
        reasoning_content: text,
      })),
    takeBack: ({ reasoning_content, ...rest }, turn) =>
      rest.tool_calls && reasoning_content !== (turn === 2 ? '' : `Step ${turn}`)
        ? 'The `reasoning_content` in the thinking mode must be passed back to the API.'
        : rest,
  },
  'gemini-': {
    signs: signature,
    takeBack(message, turn) {
      if (!message.tool_calls) return message;
      const [{ extra_content, ...first }, ...others] = message.tool_calls;
      return isSame({ extra_content }, signature(turn))
        ? { ...message, tool_calls: [first, ...others] }
        : 'Function call is missing a thought_signature in functionCall parts.';
    },
    errorBody: ({ status, message }) => [{ error: { code: status, message, status: 'INVALID_ARGUMENT' } }],
  },
  // Every piece has the index 0, and a signature comes alone, after its text.
  'router-': {
    thinks: (turn) => [
      ...['Step ', `${turn}`].map((text) => ({
        reasoning: text,
        reasoning_details: [detail('text', { text, signature: '' })],
      })),
      { reasoning: null, reasoning_details: [detail('text', { signature: 'first' })] },
      { reasoning_details: [detail('text', { text: 'More', signature: 'second' })] },
      ...['In ', 'short'].map((summary) => ({ reasoning_details: [detail('summary', { summary })] })),
      { reasoning_details: ['a', 'b'].map((data) => detail('encrypted', { data })) },
      { reasoning_details: [] },
    ],
    takeBack: ({ reasoning, reasoning_details, ...rest }, turn) =>
      reasoning === `Step ${turn}` &&
      isSame(reasoning_details, [
        detail('text', { text: `Step ${turn}`, signature: 'first' }),
        detail('text', { text: 'More', signature: 'second' }),
        detail('summary', { summary: 'In short' }),
        ...['a', 'b'].map((data) => detail('encrypted', { data })),
      ])
        ? rest
        : 'messages.1.content.0: Invalid `signature` in `thinking` block',
  },
  'magistral-': {
    thinks: (turn) => ['Step ', `${turn}`].map((text) => ({ content: [thinking(text)] })),
    takeBack: (message, turn) =>
      Array.isArray(message.content) && isSame(message.content[0], thinking(`Step ${turn}`))
        ? { ...message, content: message.content[1]?.text ?? '' }
        : message,
    refuses: ({ messages }) =>
      /tool,user/.test(messages.map(({ role }) => role).join())
        ? "Unexpected role 'user' after role 'tool'"
        : undefined,
    errorBody: ({ message }) => ({ object: 'error', message, type: 'invalid_request_error' }),
  },
  'ollama-': {
    fingerprint: 'fp_ollama',
    refuses: ({ reasoning_effort }) =>
      reasoning_effort === 'xhigh' ? "invalid reasoning value: 'xhigh'" : undefined,
  },
  // A gateway that passes reasoning on, and refuses to be sent it.
  'one-way-': { thinks: () => [{ reasoning_content: 'Hm.' }] },
};

export function dialectOf(model: string): Dialect | undefined {
  return Object.entries(DIALECTS).find(([start]) => model.startsWith(start))?.[1];
}
