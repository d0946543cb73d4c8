import { isAbsolute } from 'node:path';
import { isAlias, type ListPrice, modelId, priceOf, withoutContextMark } from './models';
import type { Price } from './settings/types';
import { namesFromDotenv, type Variables } from './variables';

// Where the built-in agent reaches Claude. The variables are Claude Code's, so that one set-up serves both.

export type Cloud = 'bedrock' | 'vertex' | 'foundry';

export const CLOUD_NAMES: Record<Cloud, string> = {
  bedrock: 'Amazon Bedrock',
  vertex: 'Vertex AI',
  foundry: 'Microsoft Foundry',
};

/** Bedrock and Vertex AI charge this much more for a request that stays in one region or group of regions. */
const REGIONAL_PREMIUM = 1.1;
const CLOUD_CREDENTIALS = /^(AWS_(?!(DEFAULT_)?REGION$|\w*BEDROCK)|AZURE_|GOOGLE_APPLICATION_CREDENTIALS$)/;
/** By the start of an AWS region's name. */
const INFERENCE_PROFILES = { 'us-gov-': 'us-gov', 'us-': 'us', 'eu-': 'eu', 'ap-': 'apac' };

export function isOn(value: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(value?.trim() ?? '');
}

export function cloudOf(variables: Variables): Cloud | undefined {
  const clouds = Object.keys(CLOUD_NAMES) as Cloud[];
  return clouds.find((cloud) => isOn(variables[`CLAUDE_CODE_USE_${cloud.toUpperCase()}`]));
}

/**
 * A cloud's credentials in `.env` are usually those of the project's own application. They are for the model service
 * only if `.env` is also what chooses the cloud.
 */
export function withoutAppCredentials(variables: Variables): Variables {
  const fromDotenv = namesFromDotenv(variables);
  if (
    fromDotenv.some(
      (name) => /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)$/.test(name) && isOn(variables[name]),
    )
  )
    return variables;
  const isApps = (name: string): boolean => CLOUD_CREDENTIALS.test(name) && fromDotenv.includes(name);
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !isApps(name)));
}

/** A gateway in front of the cloud holds the credentials. */
export function skipsLogin(cloud: Cloud, variables: Variables): boolean {
  return isOn(variables[`CLAUDE_CODE_SKIP_${cloud.toUpperCase()}_AUTH`]);
}

/** What the variables lack for the built-in agent to reach Claude. */
export function lackForClaude(variables: Variables): string | undefined {
  const unset = (name: string, ...others: string[]): string | undefined =>
    [name, ...others].some((one) => variables[one]) ? undefined : `${name} is not set`;
  const cloud = cloudOf(variables);
  if (!cloud) return unset('ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN');
  const { GOOGLE_APPLICATION_CREDENTIALS: file } = withoutAppCredentials(variables);
  const lack = {
    bedrock: unset('AWS_REGION', 'AWS_DEFAULT_REGION'),
    vertex:
      unset('ANTHROPIC_VERTEX_PROJECT_ID', 'GOOGLE_CLOUD_PROJECT', 'GCLOUD_PROJECT') ??
      // The sandbox can keep agents from a file only if it knows where that is.
      (file && !isAbsolute(file)
        ? 'GOOGLE_APPLICATION_CREDENTIALS is not set to an absolute path'
        : undefined),
    foundry:
      unset('ANTHROPIC_FOUNDRY_RESOURCE', 'ANTHROPIC_FOUNDRY_BASE_URL') ??
      (skipsLogin(cloud, variables)
        ? undefined
        : unset('ANTHROPIC_FOUNDRY_API_KEY', 'ANTHROPIC_FOUNDRY_AUTH_TOKEN')),
  }[cloud];
  return lack && `for ${CLOUD_NAMES[cloud]}, ${lack}`;
}

/** The same, with what to do about it. */
export function whyNoClaude(variables: Variables): string | undefined {
  const lack = lackForClaude(variables);
  return lack && `${lack}. Export it, or put it in the project's .env file`;
}

export function awsRegion({ AWS_REGION, AWS_DEFAULT_REGION }: Variables): string {
  return AWS_REGION || AWS_DEFAULT_REGION || '';
}

export function googleProject(variables: Variables): string | undefined {
  return variables.ANTHROPIC_VERTEX_PROJECT_ID || variables.GOOGLE_CLOUD_PROJECT || variables.GCLOUD_PROJECT;
}

export function vertexOrigin(region: string): string {
  if (region === 'global') return 'https://aiplatform.googleapis.com';
  return `https://${region.includes('-') ? `${region}-aiplatform` : `aiplatform.${region}.rep`}.googleapis.com`;
}

/** One model can have a region of its own, as in VERTEX_REGION_CLAUDE_5_6_OPUS or VERTEX_REGION_CLAUDE_HAIKU_5_5. */
export function vertexRegion(model: string, variables: Variables): string {
  const [, family, ...version] = listName(model).toUpperCase().split('-');
  const names = [[family, ...version].join('_'), [...version, family].join('_')];
  const own = names.map((name) => variables[`VERTEX_REGION_CLAUDE_${name}`]).find(Boolean);
  return own || variables.CLOUD_ML_REGION || 'us-east5';
}

/** The id by which the service in use knows a model. */
export function serviceModel(name: string, variables: Variables): string {
  const alias = withoutContextMark(name).toUpperCase();
  const pinned = isAlias(name) && variables[`ANTHROPIC_DEFAULT_${alias}_MODEL`]?.trim();
  const id = withoutContextMark(pinned || modelId(name));
  const cloud = cloudOf(variables);
  if (!/^claude-[a-z\d-]+$/.test(id)) return id;
  if (cloud === 'vertex') return id.replace(/-(\d{8})$/, '@$1');
  if (cloud !== 'bedrock') return id;
  const region = awsRegion(variables);
  const [, nearest = 'global'] =
    Object.entries(INFERENCE_PROFILES).find(([start]) => region.startsWith(start)) ?? [];
  const profile = variables.ANTHROPIC_BEDROCK_REGION_PREFIX || nearest;
  return `${profile}.anthropic.${id.replace(/-\d{8}$/, '$&-v1:0')}`;
}

/** What the service in use charges for the model that it knows by this id. A price in the settings stands as it is. */
export function servicePrice(id: string, overrides: Record<string, Price>, variables: Variables): ListPrice {
  const cloud = cloudOf(variables);
  const own = [id, listName(id)].find((name) => Object.keys(overrides).map(modelId).includes(name));
  const price = priceOf(own ?? listName(id), overrides);
  const isRegional =
    (cloud === 'bedrock' && !/(^|\/)global\./.test(id)) ||
    (cloud === 'vertex' && vertexRegion(id, variables) !== 'global');
  if (own || !isRegional) return price;
  const { input, output, cacheRead = input } = price;
  return {
    ...price,
    input: input * REGIONAL_PREMIUM,
    output: output * REGIONAL_PREMIUM,
    cacheRead: cacheRead * REGIONAL_PREMIUM,
  };
}

/** Anthropic's own name for a cloud's model. */
export function listName(id: string): string {
  return id.replace(/^(.*[./])?anthropic\./, '').replace(/(-v\d+(:\d+)?|@\w+)$/, '');
}
