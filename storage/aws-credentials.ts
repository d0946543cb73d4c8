import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { DIST } from './package';

type Variables = Record<string, string>;

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
}

/** What `aws-credentials-main.ts` prints. */
export type CredentialsReply =
  | { credentials: Omit<Credentials, 'expiration'> & { expiration?: string } }
  | { failure: { message: string; isPassing: boolean } };

const MAIN = join(DIST, 'storage', 'aws-credentials-main.js');
const TIMEOUT_MS = 120_000;

export class CredentialsError extends Error {
  constructor(
    message: string,
    /** Whether the service that issues them is only away. */
    readonly isPassing: boolean,
  ) {
    super(message);
  }
}

export function awsVariables(variables: Variables): Variables {
  return Object.fromEntries(
    Object.entries(variables).filter(([name, text]) => text && name.startsWith('AWS_')),
  );
}

/**
 * Asks the AWS SDK's chain of providers. The chain reads only `process.env`, which must not gain the variables of
 * `.env` or of a library's caller, so it runs in a process of its own.
 */
export async function findCredentials(env: Variables, region: string): Promise<Credentials> {
  const options = { env, timeout: TIMEOUT_MS };
  const { stdout } = await promisify(execFile)(process.execPath, [MAIN, region], options).catch(
    ({ killed, stderr }: { killed?: boolean; stderr?: string }) => {
      throw new CredentialsError(killed ? 'the search for them timed out' : `${stderr?.trim()}`, !!killed);
    },
  );
  const reply = JSON.parse(stdout) as CredentialsReply;
  if ('failure' in reply) throw new CredentialsError(reply.failure.message, reply.failure.isPassing);
  const { expiration, ...credentials } = reply.credentials;
  return { ...credentials, expiration: expiration ? new Date(expiration) : undefined };
}
