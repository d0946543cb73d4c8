import { join } from 'node:path';
import { type Cloud, vertexOrigin } from '../../../project/claude-service';
import type { Openings, Setup } from './needs';

export const GOOGLE_LOGIN = 'https://oauth2.googleapis.com';

/** The variables by which each cloud's libraries log in. */
export const CLOUD_VARIABLES: Record<Cloud, RegExp> = {
  bedrock: /^AWS_/,
  vertex:
    /^(GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_\w+|VERTEX_\w+)|GCLOUD_PROJECT|CLOUD_ML_REGION|VERTEX_\w+)$/,
  foundry:
    /^(ANTHROPIC_FOUNDRY_\w+|AZURE_(CLIENT_\w+|TENANT_ID|AUTHORITY_HOST|FEDERATED_TOKEN_FILE|TOKEN_CREDENTIALS))$/,
};

export function bedrock({ variables, home }: Setup, baseUrl?: string): Openings {
  const region = variables.AWS_REGION || variables.AWS_DEFAULT_REGION || 'us-east-1';
  const [runtime = '', ...others] = ['bedrock-runtime', 'bedrock', 'sts', 'oidc', 'portal.sso'].map(
    (service) => `https://${service}.${region}.amazonaws.com`,
  );
  const hasKey = variables.AWS_BEARER_TOKEN_BEDROCK || variables.AWS_ACCESS_KEY_ID;
  const moved = ['AWS_CONFIG_FILE', 'AWS_SHARED_CREDENTIALS_FILE', 'AWS_WEB_IDENTITY_TOKEN_FILE'];
  return {
    services: [baseUrl || variables.AWS_ENDPOINT_URL_BEDROCK_RUNTIME || runtime, ...others],
    readable: hasKey ? [] : [join(home, '.aws'), ...moved.flatMap((name) => variables[name] || [])],
  };
}

export function vertex({ variables, home }: Setup, regions: string[], baseUrl?: string): Openings {
  const gcloud = variables.CLOUDSDK_CONFIG || join(home, '.config', 'gcloud');
  return {
    services: [
      ...(baseUrl ? [baseUrl] : regions.map(vertexOrigin)),
      ...[GOOGLE_LOGIN, 'https://www.googleapis.com', 'https://sts.googleapis.com'],
    ],
    readable: [
      variables.GOOGLE_APPLICATION_CREDENTIALS || join(gcloud, 'application_default_credentials.json'),
    ],
  };
}
