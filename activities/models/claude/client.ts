import type Anthropic from '@anthropic-ai/sdk';
import { APIError } from '@anthropic-ai/sdk';
import { cloudOf, whyNoClaude, withoutAppCredentials } from '../../../project/claude-service';
import { fetchFor } from '../../../project/network';
import type { Variables } from '../../../project/variables';
import { ServiceError } from '../provider';
import { errorInPlaceOfStream } from '../unstreamed';
import { bedrock } from './bedrock';
import { direct } from './direct';
import { isRefusedLogin, translate } from './errors';
import { foundry } from './foundry';
import { customHeaders, withoutWorkersHeaders } from './headers';
import type { Body, ClaudeService } from './service';
import { vertex } from './vertex';

type Event = Anthropic.RawMessageStreamEvent;
type Events = AsyncIterable<Event> & { controller: AbortController };

const SERVICES = { direct, bedrock, vertex, foundry };

/** The way to Claude that the run's variables choose. Nothing in it comes from the worker's own. */
export interface AnthropicClient {
  /** Takes a request, and throws its errors, in the shape that they have at Anthropic's own service. */
  send(body: Body, options: Anthropic.RequestOptions): Promise<Events>;
  origin: string;
}

export function anthropicClient(ofRun: Variables): AnthropicClient {
  const variables = withoutAppCredentials(ofRun);
  const lack = whyNoClaude(variables);
  if (lack) throw new ServiceError('fatal', lack);
  const serviceFor = (model: string): ClaudeService =>
    SERVICES[cloudOf(variables) ?? 'direct'](variables, model);
  return {
    send: (body, options) => send(serviceFor(body.model), variables, body, options),
    origin: new URL(serviceFor('').url).origin,
  };
}

async function send(
  service: ClaudeService,
  variables: Variables,
  body: Body,
  options: Anthropic.RequestOptions,
): Promise<Events> {
  const request = { model: body.model, variables, sent: new Headers() };
  const attempt = async (): Promise<Events> => {
    const client = await service.open({
      baseURL: service.url,
      defaultHeaders: { ...withoutWorkersHeaders(), ...customHeaders(variables) },
      fetch(url, init) {
        request.sent = new Headers(init?.headers);
        return fetchFor(variables)(url, init);
      },
      // Temporal owns retries.
      maxRetries: 0,
      logLevel: 'off',
    });
    const { data, response } = await client.messages
      .create(service.fit?.(body) ?? body, options)
      .withResponse();
    const failure = await errorInPlaceOfStream(response, service.url);
    if (failure) throw new APIError(undefined, failure, undefined, response.headers);
    return data;
  };
  const events = await attempt()
    .catch((error: unknown) => {
      // Credentials can be replaced before they expire.
      if (isRefusedLogin(error) && service.forgetLogin?.()) return attempt();
      throw error;
    })
    .catch((error: unknown) => {
      throw translate(error, service, request);
    });
  return {
    controller: events.controller,
    async *[Symbol.asyncIterator]() {
      try {
        yield* events;
      } catch (error) {
        throw translate(error, service, request);
      }
    },
  };
}
