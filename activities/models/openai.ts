import OpenAI from 'openai';
import { fetchFor } from '../../project/network';
import type { Endpoint } from '../../project/settings/types';
import { HIDDEN } from '../../protocol/text';
import type { ActivityContext } from '../context';
import { explain } from './openai-errors';
import { toChatMessages, toChatTools } from './openai-messages';
import { ChatReply } from './openai-reply';
import { type Completion, keyIn, type Provider, type Reply, ServiceError } from './provider';
import { splitInput } from './tokens';

/** A request that can pay for this many names no limit, and gets the model's own. */
const MAX_OUTPUT_TOKENS = 128_000;

/** What a request can do without, and the words by which a service refuses it. */
const EXTRAS = {
  schema: /response_format|json[ _](schema|mode)/i,
  effort: /reasoning[ _.]effort|support thinking/i,
  usage: /stream_options/i,
  images: /image|vision|multimodal/i,
  // Most servers know only `max_tokens`. OpenAI's reasoning models refuse it, and name its successor.
  maxTokens: /max_completion_tokens/i,
  // A limit is refused when the model's own is lower.
  limit: /max[_ ]?(completion_|output_?|new_)?tokens|(completion|output) tokens|in the completion/i,
};

type Extra = keyof typeof EXTRAS;
type Body = OpenAI.ChatCompletionCreateParamsStreaming;

/** A registered service that speaks OpenAI's chat completions. */
export function openai({ variables }: Pick<ActivityContext, 'variables'>, endpoint: Endpoint): Provider {
  const { url, keyVariable } = endpoint;
  const key = keyVariable && keyIn(variables, keyVariable);
  // Temporal owns retries. Whatever is left out here, the SDK would take from the worker's own variables.
  const client = new OpenAI({
    baseURL: url,
    apiKey: key || 'none',
    defaultHeaders: key ? {} : { Authorization: null },
    adminAPIKey: null,
    organization: null,
    project: null,
    fetch: fetchFor(variables),
    maxRetries: 0,
    logLevel: 'off',
  });
  const hide = (text: string): string => (key ? text.replaceAll(key, HIDDEN) : text);

  /** A refused request costs nothing, so it is sent again without the part that was refused. */
  async function complete(request: Completion, without: Extra[]): Promise<Reply> {
    try {
      return await stream(client, bodyOf(request, endpoint, without), request);
    } catch (error) {
      request.signal.throwIfAborted();
      const failure = explain(error, endpoint, request.model, hide);
      const refused = (Object.keys(EXTRAS) as Extra[]).find(
        (extra) => !without.includes(extra) && EXTRAS[extra].test(failure.message),
      );
      const isAboutLimit = failure.kind === 'too-long' && (refused === 'maxTokens' || refused === 'limit');
      if (refused && (failure.kind === 'invalid' || isAboutLimit))
        return complete(request, [...without, refused]);
      throw failure;
    }
  }

  return {
    maxTokens: MAX_OUTPUT_TOKENS,
    complete: (request) =>
      complete(request, request.maxTokens < MAX_OUTPUT_TOKENS ? [] : ['maxTokens', 'limit']),
  };
}

function bodyOf(request: Completion, endpoint: Endpoint, without: Extra[]): Body {
  const { model, system, messages, effort, schema, maxTokens } = request;
  const has = (extra: Extra): boolean => !without.includes(extra);
  const tools = toChatTools(request.tools);
  // A local server may hold every token to the schema, and then the model can never call a tool.
  const enforces = tools.length === 0 || (endpoint.schemaWithTools ?? endpoint.keyVariable !== undefined);
  return {
    model,
    messages: toChatMessages(system, messages, has('images')),
    stream: true,
    ...(has('limit') &&
      (has('maxTokens') ? { max_tokens: maxTokens } : { max_completion_tokens: maxTokens })),
    ...(has('usage') && { stream_options: { include_usage: true } }),
    ...(tools.length > 0 && { tools }),
    ...(effort && has('effort') && { reasoning_effort: effort }),
    ...(schema &&
      enforces &&
      has('schema') && {
        response_format: { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
      }),
  };
}

async function stream(
  client: OpenAI,
  body: Body,
  { meter, onText, onProgress, stallMs, signal }: Completion,
): Promise<Reply> {
  const { data: chunks, response } = await client.chat.completions
    .create(body, { signal, timeout: stallMs })
    .withResponse();
  if (response.headers.get('content-type')?.startsWith('text/html')) {
    chunks.controller.abort();
    throw new ServiceError(
      'fatal',
      `${new URL(client.baseURL).origin} sent a web page. Check the endpoint's URL`,
    );
  }
  meter.isAccepted = true;
  const reply = new ChatReply(onText);
  for await (const chunk of chunks) {
    if (isProgress(chunk)) {
      onProgress();
      meter.heard({ ...chunk.choices[0]?.delta, role: undefined });
    }
    const { prompt_tokens, prompt_tokens_details, completion_tokens } = chunk.usage ?? {};
    meter.report({
      ...splitInput(prompt_tokens, prompt_tokens_details?.cached_tokens),
      output: completion_tokens,
    });
    reply.add(chunk);
  }
  return reply.end();
}

/** Some services keep the connection open with empty chunks. Each has a field of its own for reasoning. */
function isProgress({ choices }: Partial<OpenAI.ChatCompletionChunk>): boolean {
  const { role, ...delta } = choices?.[0]?.delta ?? {};
  return Object.values(delta).some((value: unknown) =>
    Array.isArray(value) ? value.length > 0 : Boolean(value),
  );
}
