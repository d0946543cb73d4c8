import type Anthropic from '@anthropic-ai/sdk';
import type { ClientOptions } from '@anthropic-ai/sdk';
import type { Variables } from '../../../project/variables';
import { ServiceError } from '../provider';

export type Body = Anthropic.MessageCreateParamsStreaming;

/** One of the services that run Claude, set up by a run's variables. */
export interface ClaudeService {
  url: string;
  /** What to check when it refuses the login. */
  loginAdvice: string;
  open(options: CommonOptions): Promise<{ messages: Pick<Anthropic.Messages, 'create'> }>;
  /** Leaves out of a request what the service does not take. */
  fit?(body: Body): Body;
  /** Drops the credentials that are kept for it. Returns whether new ones might do better. */
  forgetLogin?(): boolean;
}

export type CommonOptions = Pick<ClientOptions, 'baseURL' | 'fetch' | 'maxRetries' | 'logLevel'> & {
  defaultHeaders: Record<string, string | null | undefined>;
};

export function urlIn(variables: Variables, name: string): string | undefined {
  const url = variables[name]?.trim();
  if (!url) return undefined;
  if (!/^https?:\/\//.test(url) || !URL.canParse(url))
    throw new ServiceError('fatal', `${name} is not an http or https URL`);
  if (new URL(url).username || new URL(url).password)
    throw new ServiceError('fatal', `${name} has a user or a password. Put it in ANTHROPIC_CUSTOM_HEADERS`);
  return url;
}

/** A region or a resource becomes part of the host that gets the credentials. */
export function hostPart(text: string, what: string): string {
  if (/^[a-z\d-]+$/i.test(text)) return text;
  throw new ServiceError('fatal', `\`${text}\` is not the name of ${what}`);
}
