import type { IncomingHttpHeaders } from 'node:http';
import type Anthropic from '@anthropic-ai/sdk';

export type Body = Anthropic.MessageCreateParams;
export type Block = Anthropic.ContentBlockParam;

export interface ModelRequest {
  body: Body;
  headers: IncomingHttpHeaders;
  /** The text of the first user message. */
  prompt: string;
  system: string;
  /** 1 for the request that opens a conversation. */
  turn: number;
  /** Those of the last user message. */
  toolResults: { content: string; isError: boolean }[];
  /** The HTTP status of the reply; absent while the script holds it. */
  status?: number;
  /** Why the request was refused. */
  error?: string;
}

export function blocksOf(content: string | readonly { type: string }[] | undefined): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : ((content ?? []) as Block[]);
}

/** An image or a PDF counts as 1,500 tokens, whatever its size. */
export function tokensIn(value: unknown): number {
  const json = JSON.stringify(value, (_key, part) => (part?.type === 'base64' ? ' '.repeat(6000) : part));
  return Math.ceil(json.length / 4);
}

export function inputTokensOf({ system, tools, messages }: Body): number {
  return tokensIn([system, tools, messages]);
}

function textOf(content: Parameters<typeof blocksOf>[0]): string {
  return blocksOf(content)
    .flatMap((block) => (block.type === 'text' ? block.text : []))
    .join('\n');
}

export function describeRequest(raw: string, headers: IncomingHttpHeaders): ModelRequest {
  const request: ModelRequest = {
    body: {} as Body,
    headers,
    prompt: '',
    system: '',
    turn: 1,
    toolResults: [],
  };
  try {
    const { messages, system } = (request.body = JSON.parse(raw) as Body);
    const fromUser = messages.filter(({ role }) => role === 'user');
    request.prompt = textOf(fromUser[0]?.content);
    request.system = textOf(system);
    request.turn += messages.filter(({ role }) => role === 'assistant').length;
    request.toolResults = blocksOf(fromUser.at(-1)?.content)
      .filter((block) => block.type === 'tool_result')
      .map((block) => ({ content: textOf(block.content), isError: block.is_error ?? false }));
  } catch {
    // A malformed request is logged as far as it can be read, and then refused.
  }
  return request;
}
