import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { PassThroughClient } from 'google-auth-library';
import { googleProject, skipsLogin, vertexOrigin, vertexRegion } from '../../../project/claude-service';
import type { Variables } from '../../../project/variables';
import { CloudLogin } from './cloud-login';
import { withCacheMark, withWebTools } from './fit';
import { gatewayToken } from './headers';
import { type ClaudeService, hostPart, urlIn } from './service';

export function vertex(variables: Variables, model: string): ClaudeService {
  const region = hostPart(vertexRegion(model, variables), 'a Google Cloud region');
  const login = new CloudLogin('vertex', variables);

  async function loginHeaders(): Promise<Record<string, string | undefined>> {
    if (skipsLogin('vertex', variables)) return gatewayToken(variables);
    const { secret, id } = await login.credentials();
    return { authorization: `Bearer ${secret}`, 'x-goog-user-project': id };
  }

  return {
    url: urlIn(variables, 'ANTHROPIC_VERTEX_BASE_URL') ?? `${vertexOrigin(region)}/v1`,
    loginAdvice: 'Check your Google credentials, and that the project may use the model',
    open: async ({ defaultHeaders, ...options }) =>
      new AnthropicVertex({
        ...options,
        region,
        projectId: googleProject(variables),
        // With no client, it would look for the worker's own credentials.
        authClient: new PassThroughClient(),
        defaultHeaders: { ...(await loginHeaders()), ...defaultHeaders },
      }),
    fit: (body) => withCacheMark(withWebTools(body, { web_search: 'web_search_20250305' })),
    forgetLogin: () => login.forget(),
  };
}
