import type { BucketSettings } from '../../storage/bucket';
import { isEphemeral } from '../../storage/ephemeral';
import { UsageError } from '../errors';
import type { Variables } from '../variables';
import { DEPLOYMENT_SETTINGS } from './schema';
import { givenByVariables, schemaOf, type Values } from './setting';

type Key = keyof typeof DEPLOYMENT_SETTINGS;

const schema = schemaOf(DEPLOYMENT_SETTINGS);

const STORAGE_VARIABLES = Object.values(DEPLOYMENT_SETTINGS).flatMap((setting) =>
  'forStorage' in setting ? setting.variable : [],
);

/** What a home shares with others. */
const SHARED = /^(TEMPORAL_(ADDRESS|PROFILE)|TENUTO_(POOL|S3_\w+|METRICS_ADDRESS))$/;

export interface DeploymentSettings extends Values<typeof DEPLOYMENT_SETTINGS> {
  /** The first one encrypts. */
  keys: Buffer<ArrayBuffer>[];
  bucket?: BucketSettings;
}

export function readDeploymentSettings(variables: Variables): DeploymentSettings {
  const given = givenByVariables(DEPLOYMENT_SETTINGS, variables).map(({ key, text }) => [key, text.trim()]);
  const { data, error } = schema.safeParse(Object.fromEntries(given));
  if (error) {
    const problems = error.issues.map(
      ({ path, message }) => `${DEPLOYMENT_SETTINGS[path[0] as Key].variable} ${message}`,
    );
    throw new UsageError(problems.join('\n'));
  }
  checkCombinations(variables);

  const { s3Url, s3Region: region, s3AccessKeyId: accessKeyId, s3SecretAccessKey: secretAccessKey } = data;
  const url = s3Url?.replace(/\/+$/, '');
  return {
    ...data,
    keys: data.keys ?? [],
    bucket: url ? { url, region, accessKeyId, secretAccessKey } : undefined,
  };
}

/** An ephemeral home joins no cluster, pool or bucket. Its steps still get those variables. */
export function engineVariables(home: string, variables: Variables): Variables {
  if (!isEphemeral(home)) return variables;
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !SHARED.test(name)));
}

function checkCombinations(variables: Variables): void {
  const requireFor = (setting: string, ...needs: string[]): void => {
    const missing = needs.filter((need) => !variables[need]);
    if (variables[setting] && missing.length > 0)
      throw new UsageError(`${setting} also needs ${missing.join(' and ')}`);
  };
  if (variables.TENUTO_S3_URL) {
    requireFor('TENUTO_S3_ACCESS_KEY_ID', 'TENUTO_S3_SECRET_ACCESS_KEY');
    requireFor('TENUTO_S3_SECRET_ACCESS_KEY', 'TENUTO_S3_ACCESS_KEY_ID');
  }
  // Any worker may take a turn, and so must be able to read its conversation.
  const cluster = variables.TEMPORAL_PROFILE ? [] : ['TEMPORAL_ADDRESS'];
  requireFor('TENUTO_POOL', ...cluster, 'TENUTO_S3_URL');
}

export function storageVariables(variables: Variables): Variables {
  return Object.fromEntries(
    Object.entries(variables).filter(([name, text]) => text && STORAGE_VARIABLES.includes(name)),
  );
}
