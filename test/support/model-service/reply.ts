import { randomUUID } from 'node:crypto';
import type Anthropic from '@anthropic-ai/sdk';
import type { Fault } from './errors';
import { type Body, inputTokensOf, tokensIn } from './request';
import { signatureOf } from './signature';

export interface Reply {
  text?: string;
  /** Sent as text, as structured output is. */
  json?: unknown;
  tools?: { name: string; input: unknown }[];
  /** Raw content blocks. They follow the thinking block and precede the rest. */
  blocks?: object[];
  stopReason?: Anthropic.StopReason;
  /** Why the model declined. */
  refusal?: Pick<Anthropic.RefusalStopDetails, 'category' | 'explanation'>;
  usage?: Partial<Anthropic.Usage>;
  /** Sent in place of the whole of `usage`. */
  rawUsage?: { usage?: unknown };
  error?: Fault;
  /** Break off in mid-reply: end the stream, send an `error` event, go silent, or send only pings. */
  breakStream?: 'close' | 'error' | 'stall' | 'pings';
  /** What the `error` event says, if not that the service is overloaded. */
  streamError?: Fault;
}

const THINKING = 'Let me think about what is being asked.';

const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;

export function composeMessage(body: Body, reply: Reply): Anthropic.Message {
  const { tools = [], blocks = [] } = reply;
  const text = reply.json === undefined ? reply.text : JSON.stringify(reply.json);
  const content = [
    { type: 'thinking', thinking: THINKING, signature: signatureOf(THINKING, body, body.messages.length) },
    ...blocks,
    ...(text ? [{ type: 'text', text, citations: null }] : []),
    ...tools.map((tool) => ({ type: 'tool_use', id: newId('toolu'), caller: { type: 'direct' }, ...tool })),
  ] as Anthropic.ContentBlock[];
  const callsTools = content.some(({ type }) => type === 'tool_use');
  const outputTokens = reply.usage?.output_tokens ?? tokensIn(content);
  const isCutOff = outputTokens > body.max_tokens;

  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model: body.model,
    content,
    container: null,
    diagnostics: null,
    stop_reason: isCutOff ? 'max_tokens' : (reply.stopReason ?? (callsTools ? 'tool_use' : 'end_turn')),
    stop_details:
      reply.stopReason === 'refusal'
        ? { type: 'refusal', category: null, explanation: null, ...reply.refusal }
        : null,
    stop_sequence: null,
    usage: {
      input_tokens: summedInputTokens(body, content),
      output_tokens: tokensIn(content),
      output_tokens_details: null,
      cache_creation: null,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 0,
      inference_geo: null,
      server_tool_use: null,
      service_tier: 'standard',
      speed: null,
      ...reply.usage,
      ...(isCutOff && { output_tokens: body.max_tokens }),
    },
    ...(reply.rawUsage && { usage: reply.rawUsage.usage as Anthropic.Usage }),
  };
}

/** The model reads everything again after each result of the service's own tools, and each reading counts. */
function summedInputTokens(body: Body, content: Anthropic.ContentBlock[]): number {
  const opening = inputTokensOf(body);
  return content.reduce(
    (sum, { type }, index) =>
      type.endsWith('_tool_result') ? sum + opening + tokensIn(content.slice(0, index + 1)) : sum,
    opening,
  );
}
