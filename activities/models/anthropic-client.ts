import Anthropic from '@anthropic-ai/sdk';
import type { Variables } from '../../project/variables';
import { keyIn, ServiceError } from './provider';

const DEFAULT_URL = 'https://api.anthropic.com';

/** The way to Claude that the run's variables choose. */
export interface AnthropicClient {
  send(
    body: Anthropic.MessageCreateParamsStreaming,
    options: Anthropic.RequestOptions,
  ): Promise<AsyncIterable<Anthropic.RawMessageStreamEvent> & { controller: AbortController }>;
  origin: string;
}

export function anthropicClient(variables: Variables): AnthropicClient {
  const baseURL = variables.ANTHROPIC_BASE_URL || DEFAULT_URL;
  if (!/^https?:\/\//.test(baseURL) || !URL.canParse(baseURL)) {
    throw new ServiceError('fatal', 'ANTHROPIC_BASE_URL is not an http or https URL');
  }
  // Temporal owns retries.
  const client = new Anthropic({ apiKey: keyIn(variables, 'ANTHROPIC_API_KEY'), baseURL, maxRetries: 0 });
  return { send: (body, options) => client.messages.create(body, options), origin: new URL(baseURL).origin };
}
