import { AnthropicFoundry } from '@anthropic-ai/foundry-sdk';
import type { Variables } from '../../../project/variables';
import { keyIn } from '../provider';
import { gatewayToken } from './headers';
import { type ClaudeService, hostPart, urlIn } from './service';

const LOGINS = ['ANTHROPIC_FOUNDRY_AUTH_TOKEN', 'ANTHROPIC_FOUNDRY_API_KEY'];

export function foundry(variables: Variables): ClaudeService {
  const resource = (): string => hostPart(variables.ANTHROPIC_FOUNDRY_RESOURCE ?? '', 'a Foundry resource');
  const name = LOGINS.find((one) => variables[one]);
  const secret = name && keyIn(variables, name);
  // Its SDK wants a key even where a gateway needs none, and takes what is undefined from the worker's variables.
  const login =
    secret && name === 'ANTHROPIC_FOUNDRY_AUTH_TOKEN'
      ? { apiKey: '', azureADTokenProvider: () => Promise.resolve(secret) }
      : { apiKey: secret ?? 'none' };
  const viaGateway = secret ? undefined : { 'x-api-key': null, ...gatewayToken(variables) };
  return {
    url:
      urlIn(variables, 'ANTHROPIC_FOUNDRY_BASE_URL') ??
      `https://${resource()}.services.ai.azure.com/anthropic`,
    loginAdvice: `Check ${name ?? 'ANTHROPIC_AUTH_TOKEN'}`,
    open: ({ defaultHeaders, ...options }) =>
      Promise.resolve(
        new AnthropicFoundry({
          ...options,
          ...login,
          resource: null,
          defaultHeaders: { ...viaGateway, ...defaultHeaders },
        }),
      ),
  };
}
