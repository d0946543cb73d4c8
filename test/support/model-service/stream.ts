import type { ServerResponse } from 'node:http';
import type Anthropic from '@anthropic-ai/sdk';
import { errorBody } from './errors';
import type { Reply } from './reply';
import { type Body, inputTokensOf } from './request';

type Event = Anthropic.RawMessageStreamEvent;

export function streamMessage(
  response: ServerResponse,
  body: Body,
  message: Anthropic.Message,
  { breakStream, streamError = { status: 529 }, usage, rawUsage }: Reply,
): void {
  const send = (name: string, data: object): boolean =>
    response.write(`event: ${name}\ndata: ${JSON.stringify(data)}\n\n`);
  // At the start, the model has read the conversation only once.
  const soFar = rawUsage ? {} : { input_tokens: inputTokensOf(body), ...usage };
  const events = eventsOf(message, soFar);
  // A broken stream stops inside its last block.
  const end = breakStream ? events.findLastIndex(({ type }) => type === 'content_block_stop') : undefined;

  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' });
  for (const event of events.slice(0, end)) {
    send(event.type, event);
    if (event.type === 'message_start') send('ping', { type: 'ping' });
  }
  if (breakStream === 'error') send('error', errorBody(streamError));
  if (breakStream === 'pings') {
    const pings = setInterval(() => send('ping', { type: 'ping' }) && response.write(': alive\n\n'), 100);
    response.on('close', () => clearInterval(pings));
  } else if (breakStream !== 'stall') response.end();
}

function eventsOf(message: Anthropic.Message, soFar: Partial<Anthropic.Usage>): Event[] {
  const { content, stop_reason, stop_details, stop_sequence, container, usage } = message;
  const opening = {
    content: [],
    stop_reason: null,
    stop_details: null,
    usage: usage && { ...usage, ...soFar, output_tokens: 1 },
  };
  return [
    { type: 'message_start', message: { ...message, ...opening } },
    ...content.flatMap((block, index): Event[] => {
      const [start, deltas] = split(block);
      return [
        { type: 'content_block_start', index, content_block: start },
        ...deltas.map((delta): Event => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    }),
    { type: 'message_delta', delta: { stop_reason, stop_details, stop_sequence, container }, usage },
    { type: 'message_stop' },
  ];
}

function split(block: Anthropic.ContentBlock): [Anthropic.ContentBlock, Anthropic.RawContentBlockDelta[]] {
  switch (block.type) {
    case 'text':
      return [{ ...block, text: '' }, pieces(block.text).map((text) => ({ type: 'text_delta', text }))];
    case 'thinking':
      return [
        { ...block, thinking: '', signature: '' },
        [
          ...pieces(block.thinking).map((thinking) => ({ type: 'thinking_delta' as const, thinking })),
          { type: 'signature_delta', signature: block.signature },
        ],
      ];
    case 'tool_use':
    case 'server_tool_use':
      return [
        { ...block, input: {} },
        pieces(JSON.stringify(block.input)).map((partial_json) => ({
          type: 'input_json_delta',
          partial_json,
        })),
      ];
    default:
      return [block, []];
  }
}

/** At most eight, and none cuts a character in two. */
function pieces(text: string): string[] {
  const characters = [...text];
  const size = Math.max(12, Math.ceil(characters.length / 8));
  return Array.from({ length: Math.ceil(characters.length / size) }, (_, index) =>
    characters.slice(index * size, (index + 1) * size).join(''),
  );
}
