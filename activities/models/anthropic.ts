import type Anthropic from '@anthropic-ai/sdk';
import { AnthropicError, APIConnectionError, APIError } from '@anthropic-ai/sdk';
import { MessageStream } from '@anthropic-ai/sdk/lib/MessageStream';
import { Stream } from '@anthropic-ai/sdk/streaming';
import { z } from 'zod';
import type { Variables } from '../../project/variables';
import { type AnthropicClient, anthropicClient } from './claude/client';
import { endingOf } from './endings';
import {
  classifyStatus,
  type Completion,
  type Provider,
  type Reply,
  retryAfterMs,
  ServiceError,
} from './provider';
import { countsIn } from './tokens';
import { saysTooLong } from './too-long';

const MAX_OUTPUT_TOKENS = 64_000;

const faultyBlocks = z.object({ paths: z.array(z.string()) });

export function anthropic({ variables }: { variables: Variables }): Provider {
  const client = anthropicClient(variables);
  return {
    maxTokens: MAX_OUTPUT_TOKENS,
    complete: (request) =>
      complete(client, request).catch((error: unknown) => {
        throw error instanceof AnthropicError ? explain(error, request.model, client.origin) : error;
      }),
  };
}

async function complete(client: AnthropicClient, request: Completion): Promise<Reply> {
  const { model, system, tools, messages, effort, schema, maxTokens, onText, stallMs, signal } = request;
  const format = schema && { type: 'json_schema' as const, schema };
  const events = await client.send(
    {
      model,
      system,
      messages,
      stream: true,
      max_tokens: maxTokens,
      cache_control: { type: 'ephemeral' },
      ...(tools.length > 0 && { tools }),
      ...((effort ?? format) && { output_config: { effort, format } }),
    },
    { signal, timeout: stallMs, streamIdleTimeout: stallMs },
  );
  request.meter.isAccepted = true;
  const stream = MessageStream.fromReadableStream(
    new Stream(() => metered(events, request), events.controller).toReadableStream(),
  )
    .on('text', (text) => onText(text))
    .on('contentBlock', ({ type }) => type === 'server_tool_use' && onText('\n'));
  const { content, stop_reason, stop_details } = await stream.finalMessage().catch((error: unknown) => {
    // The reply is whole, and only the end of the connection did not come.
    const [whole] = stream.receivedMessages;
    if (whole) return whole;
    events.controller.abort();
    throw error;
  });
  if (!stop_reason) throw new ServiceError('temporary', 'the reply ended early');
  const ending = endingOf(stop_reason);
  if (ending.stopReason === 'max_tokens') request.meter.filled(maxTokens);
  return { ...ending, content: ending.fault ? [] : content, refusal: stop_details ?? ending.refusal };
}

/** Takes the usage out of the events, since the SDK drops a whole reply over one that has none. */
async function* metered(
  events: AsyncIterable<Anthropic.RawMessageStreamEvent>,
  { meter, onProgress }: Completion,
): AsyncGenerator<object> {
  for await (const event of events) {
    onProgress();
    meter.heard(
      event.type === 'content_block_delta' && event.delta.type !== 'signature_delta' ? event.delta : {},
    );
    if (event.type === 'message_start') {
      // Its count of output is of the reply so far.
      meter.report({ ...countsIn(event.message.usage), output: undefined });
      meter.opened();
      yield { ...event, message: { ...event.message, usage: {} } };
    } else if (event.type === 'message_delta') {
      meter.report(countsIn(event.usage));
      yield { ...event, usage: {} };
    } else {
      if (event.type === 'content_block_start' && event.content_block.type === 'web_search_tool_result')
        meter.searched();
      yield event;
    }
  }
}

function explain(error: AnthropicError, model: string, origin: string): ServiceError {
  if (error instanceof APIConnectionError)
    return new ServiceError('temporary', `no answer from ${origin}: ${error.message}`);
  if (!(error instanceof APIError))
    return new ServiceError('temporary', `the reply broke off: ${error.message}`);

  const { status = 500, headers, type, apiMessage, message, errorCode, details } = error as APIError;
  const said = apiMessage ?? message;
  if (status === 404)
    return new ServiceError('fatal', `${origin} does not know the model ${model} (${said})`);
  // A spend limit comes as a rate limit, but lasts until the month ends or a person raises it.
  if (type === 'billing_error' || errorCode?.endsWith('spend_limit_reached'))
    return new ServiceError('fatal', said);
  const trouble = classifyStatus(status);
  if (['invalid', 'temporary'].includes(trouble) && saysTooLong(said))
    return new ServiceError('too-long', said);
  const { paths } = faultyBlocks.safeParse(details).data ?? {};
  return new ServiceError(trouble, `${model}: ${said}`, retryAfterMs(headers), paths);
}
