import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import { awsRegion, skipsLogin } from '../../../project/claude-service';
import type { Variables } from '../../../project/variables';
import { keyIn } from '../provider';
import { CloudLogin } from './cloud-login';
import { withCacheMark, withWebTools } from './fit';
import { gatewayToken } from './headers';
import { type ClaudeService, hostPart, urlIn } from './service';

export function bedrock(variables: Variables): ClaudeService {
  const region = hostPart(awsRegion(variables), 'an AWS region');
  const login = new CloudLogin('bedrock', variables);
  const given = (name: string): string | undefined => (variables[name] ? keyIn(variables, name) : undefined);
  const skipAuth = skipsLogin('bedrock', variables) && !variables.AWS_BEARER_TOKEN_BEDROCK;

  async function signingKeys(): Promise<{
    awsAccessKey: string;
    awsSecretKey: string;
    awsSessionToken?: string;
  }> {
    const [awsAccessKey, awsSecretKey] = [given('AWS_ACCESS_KEY_ID'), given('AWS_SECRET_ACCESS_KEY')];
    if (awsAccessKey && awsSecretKey)
      return { awsAccessKey, awsSecretKey, awsSessionToken: given('AWS_SESSION_TOKEN') };
    const { id = '', secret, sessionToken } = await login.credentials();
    return { awsAccessKey: id, awsSecretKey: secret, awsSessionToken: sessionToken };
  }

  return {
    url:
      urlIn(variables, 'ANTHROPIC_BEDROCK_BASE_URL') ??
      urlIn(variables, 'AWS_ENDPOINT_URL_BEDROCK_RUNTIME') ??
      `https://bedrock-runtime.${region}.amazonaws.com`,
    loginAdvice: 'Check your AWS credentials, and that they may invoke the model',
    async open(common) {
      const apiKey = given('AWS_BEARER_TOKEN_BEDROCK') ?? null;
      const defaultHeaders = { ...(skipAuth && gatewayToken(variables)), ...common.defaultHeaders };
      const options = { ...common, awsRegion: region, apiKey, skipAuth, defaultHeaders };
      if (apiKey || skipAuth) return new AnthropicBedrock(options);
      return new AnthropicBedrock({ ...options, ...(await signingKeys()) });
    },
    fit: (body) => withCacheMark(withWebTools(body, {})),
    forgetLogin: () => login.forget(),
  };
}
