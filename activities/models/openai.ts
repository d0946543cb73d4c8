import OpenAI, { type APIError, type ClientOptions } from 'openai';
import { fetchFor } from '../../project/network';
import type { Endpoint } from '../../project/settings/types';
import type { Variables } from '../../project/variables';
import { hiding } from '../../protocol/text';
import { echoIn } from './echo';
import { FAULTS, unusable } from './faults';
import type { Api, Extra } from './openai/api';
import { chatCompletions } from './openai/chat';
import { errorBody, explain, MalformedCall } from './openai/errors';
import { wasTruncated } from './openai/ollama';
import { replyOf } from './openai/reply';
import { responses } from './openai/responses';
import { stream } from './openai/stream';
import { type Completion, keyIn, type Provider, type Reply, ServiceError } from './provider';

/** A request that can pay for this many names no limit, and gets the model's own. */
const MAX_OUTPUT_TOKENS = 128_000;

/** A shorter key is a placeholder such as `x`. To hide it would garble the words by which errors are sorted. */
const SHORTEST_KEY = 6;

type ApiName = NonNullable<Endpoint['api']>;

const APIS: Record<ApiName, Api> = { chat: chatCompletions, responses };

/** The words by which a service refuses each extra. */
const REFUSALS: Record<Extra, RegExp> = {
  include: /encrypted content is not supported|'include'/i,
  echo: /reasoning(?![ _.](effort|value))|extra_content|signature|encrypted.content|item with id|type of 'item'/i,
  schema: /response_format|text\.format|json[ _](schema|mode)/i,
  effort: /reasoning[ _.](effort|value)|support thinking|supported values are:.*'medium'/i,
  usage: /stream_options/i,
  userAfterTool: /role 'user' after role 'tool'|roles must alternate/i,
  // Most servers know only `max_tokens`. OpenAI's reasoning models refuse it, and name its successor.
  maxTokens: /max_completion_tokens/i,
  // A limit is refused when the model's own is lower.
  limit: /max[_ ]?(completion_|output_?|new_)?tokens|(completion|output) tokens|in the (completion|output)/i,
};
const LIMITS: Extra[] = ['maxTokens', 'limit'];

/** OpenAI's reasoning models take tools only on the Responses API. Most other services have only chat completions. */
export function apiOf({ api, url }: Endpoint): ApiName {
  return api ?? (/(^|\.)api\.openai\.com$/.test(new URL(url).hostname) ? 'responses' : 'chat');
}

/** A registered service that speaks one of OpenAI's protocols. */
export function openai({ variables }: { variables: Variables }, endpoint: Endpoint): Provider {
  const { url, keyVariable } = endpoint;
  const key = keyVariable && keyIn(variables, keyVariable);
  // It is declared here, so that the SDK loads on first use.
  class Client extends OpenAI {
    constructor(options: ClientOptions) {
      super(options);
      // It has added the worker's own OPENAI_CUSTOM_HEADERS, which may be meant for another service.
      this._options.defaultHeaders = options.defaultHeaders;
    }

    protected override makeStatusError(
      ...[status, body, text, headers]: [number, object, string | undefined, Headers]
    ): APIError {
      return super.makeStatusError(status, errorBody(body), text, headers);
    }
  }
  // Temporal owns retries. Whatever is left out here, the SDK would take from the worker's own variables.
  const client = new Client({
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
  const hide = hiding(key && key.length >= SHORTEST_KEY ? [key] : []);

  /** A refused request costs nothing, so it is sent again without the part that was refused. */
  async function complete(request: Completion, name: ApiName, without: Extra[]): Promise<Reply> {
    const api = APIS[name];
    const service = `${name} ${url.replace(/\/$/, '')}`;
    const bodyWithout = (extras: Extra[]): object =>
      api.bodyOf(request, {
        has: (extra) => !extras.includes(extra),
        echoIn: (content) => (extras.includes('echo') ? undefined : echoIn(content, service)),
      });
    const body = bodyWithout(without);
    try {
      const draft = await stream(client, api, body, request);
      if (draft === 'stuck') return unusable(FAULTS.repeated);
      if (wasTruncated(request, draft.echo ?? {}, (content) => echoIn(content, service)))
        throw new ServiceError('too-long', 'the server dropped the start of the conversation');
      const reply = replyOf(draft, service, request);
      if (!without.includes('effort')) return reply;
      return { ...reply, warning: `${request.model} refused effort=${request.effort}, so it runs without` };
    } catch (error) {
      request.signal.throwIfAborted();
      const failure = explain(error, endpoint, request.model, hide);
      if (failure instanceof MalformedCall) return unusable(FAULTS.unparsed);
      const refused = suspectsOf(failure).find(
        (extra) => JSON.stringify(bodyWithout([...without, extra])) !== JSON.stringify(body),
      );
      // OpenAI's models say so behind Azure and gateways too. There, the effort can stay.
      if (name === 'chat' && !endpoint.api && failure.message.includes('v1/responses'))
        return complete(request, 'responses', leftOutOf(request, endpoint)).catch((again: unknown) => {
          // The gateway may have no such route.
          if (!refused || !(again instanceof ServiceError) || again.kind !== 'fatal') throw again;
          return complete(request, name, [...without, refused]);
        });
      if (refused) return complete(request, name, [...without, refused]);
      throw failure;
    }
  }

  return {
    maxTokens: MAX_OUTPUT_TOKENS,
    complete: (request) => complete(request, apiOf(endpoint), leftOutOf(request, endpoint)),
  };
}

function leftOutOf({ maxTokens, tools }: Completion, { schemaWithTools, keyVariable }: Endpoint): Extra[] {
  // A local server may hold every token to the schema, and then the model can never call a tool.
  const enforces = tools.length === 0 || (schemaWithTools ?? keyVariable !== undefined);
  return [...(maxTokens < MAX_OUTPUT_TOKENS ? [] : LIMITS), ...(enforces ? [] : (['schema'] as const))];
}

function suspectsOf({ kind, message }: ServiceError): Extra[] {
  const extras = kind === 'invalid' ? (Object.keys(REFUSALS) as Extra[]) : kind === 'too-long' ? LIMITS : [];
  return extras.filter((extra) => REFUSALS[extra].test(message));
}
