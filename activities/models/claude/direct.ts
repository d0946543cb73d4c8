import Anthropic from '@anthropic-ai/sdk';
import type { Variables } from '../../../project/variables';
import { keyIn } from '../provider';
import { type ClaudeService, urlIn } from './service';

const ANTHROPIC_URL = 'https://api.anthropic.com';

/** Anthropic's own service, or a gateway that speaks as it does. */
export function direct(variables: Variables): ClaudeService {
  const url = urlIn(variables, 'ANTHROPIC_BASE_URL') ?? ANTHROPIC_URL;
  const { ANTHROPIC_API_KEY: hasKey, ANTHROPIC_AUTH_TOKEN: hasToken } = variables;
  // A token is a gateway's. With both, a gateway gets each in its own header, as from Claude Code.
  const usesToken = hasToken && (!hasKey || new URL(url).origin !== ANTHROPIC_URL);
  const name = usesToken ? 'ANTHROPIC_AUTH_TOKEN' : 'ANTHROPIC_API_KEY';
  const secret = keyIn(variables, name);
  const key = usesToken && hasKey ? { 'x-api-key': keyIn(variables, 'ANTHROPIC_API_KEY') } : undefined;
  return {
    url,
    loginAdvice: `Check ${name}${key ? ' and ANTHROPIC_API_KEY' : ''}`,
    open: ({ defaultHeaders, ...options }) =>
      Promise.resolve(
        new Anthropic({
          ...options,
          ...(usesToken ? { authToken: secret } : { apiKey: secret }),
          defaultHeaders: { ...key, ...defaultHeaders },
        }),
      ),
  };
}
