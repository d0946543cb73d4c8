import Anthropic, { AnthropicError, APIConnectionError, APIError } from '@anthropic-ai/sdk';
import type { ActivityContext } from '../context';
import {
  classifyStatus,
  type Completion,
  keyIn,
  type Provider,
  type Reply,
  retryAfterMs,
  ServiceError,
} from './provider';

const DEFAULT_URL = 'https://api.anthropic.com';
const MAX_OUTPUT_TOKENS = 64_000;

export function anthropic({ variables }: ActivityContext): Provider {
  const baseURL = variables.ANTHROPIC_BASE_URL || DEFAULT_URL;
  if (!/^https?:\/\//.test(baseURL) || !URL.canParse(baseURL)) {
    throw new ServiceError('fatal', 'ANTHROPIC_BASE_URL is not an http or https URL');
  }
  // Temporal owns retries.
  const client = new Anthropic({
    apiKey: keyIn(variables, 'ANTHROPIC_API_KEY'),
    baseURL,
    maxRetries: 0,
  });
  return {
    complete: (request) =>
      complete(client, request).catch((error: unknown) => {
        throw error instanceof AnthropicError
          ? explain(error, request.model, new URL(baseURL).origin)
          : error;
      }),
  };
}

async function complete(client: Anthropic, request: Completion): Promise<Reply> {
  const { model, system, tools, messages, effort, schema, onText, onProgress, stallMs, signal } = request;
  const format = schema && { type: 'json_schema' as const, schema };
  const stream = client.messages
    .stream(
      {
        model,
        system,
        messages,
        max_tokens: MAX_OUTPUT_TOKENS,
        cache_control: { type: 'ephemeral' },
        ...(tools.length > 0 && { tools }),
        ...((effort ?? format) && { output_config: { effort, format } }),
      },
      { signal, timeout: stallMs, streamIdleTimeout: stallMs },
    )
    .on('streamEvent', onProgress)
    .on('text', (text) => onText(text));
  const { content, stop_reason, usage } = await stream.finalMessage().catch((error: unknown) => {
    // The reply is whole, and only the end of the connection did not come.
    const [whole] = stream.receivedMessages;
    if (whole) return whole;
    throw error;
  });
  if (!stop_reason) throw new ServiceError('temporary', 'the reply ended early');
  return {
    content,
    stopReason: stop_reason,
    tokens: {
      input: usage.input_tokens,
      cacheRead: usage.cache_read_input_tokens ?? 0,
      cacheWrite: usage.cache_creation_input_tokens ?? 0,
      output: usage.output_tokens,
      webSearches: usage.server_tool_use?.web_search_requests,
    },
  };
}

function explain(error: AnthropicError, model: string, origin: string): ServiceError {
  if (error instanceof APIConnectionError)
    return new ServiceError('temporary', `no answer from ${origin}: ${error.message}`);
  if (!(error instanceof APIError))
    return new ServiceError('temporary', `the reply broke off: ${error.message}`);

  const { status, headers, type, apiMessage, message } = error as APIError;
  const said = apiMessage ?? message;
  if (status === 401)
    return new ServiceError('fatal', `${origin} refused the key (${said}). Check ANTHROPIC_API_KEY`);
  if (status === 404)
    return new ServiceError('fatal', `${origin} does not know the model ${model} (${said})`);
  if (type === 'billing_error') return new ServiceError('fatal', said);
  // The service gives this cause no code of its own.
  if (status === 400 && /prompt is too long/i.test(said)) return new ServiceError('too-long', said);
  // An error in mid-stream has no status.
  const trouble = status ? classifyStatus(status) : type === 'rate_limit_error' ? 'limited' : 'temporary';
  return new ServiceError(trouble, `${model}: ${said}`, retryAfterMs(headers));
}
