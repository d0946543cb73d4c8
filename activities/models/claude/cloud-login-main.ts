// `CloudLogin` runs this file with a run's variables, and with the cloud as its argument.
import { fromNodeProviderChain } from '@aws-sdk/credential-providers';
import { FetchHttpHandler } from '@smithy/fetch-http-handler';
import { GoogleAuth } from 'google-auth-library';
import { awsRegion, googleProject } from '../../../project/claude-service';
import { fetchFor, NetworkError } from '../../../project/network';
import type { Variables } from '../../../project/variables';
import type { Credentials, LoginReply } from './cloud-login';

/** Some of the libraries keep only the message of the error behind theirs. */
const PASSING =
  /\bE(CONN[A-Z]+|NOTFOUND|AI_AGAIN|TIMEDOUT|(NET|HOST)UNREACH)\b|fetch failed|socket (hang up|disconnected)|Timeout|timed out|Throttling|TooManyRequests/;

const variables = process.env as Variables;

/** How the last request to AWS failed, if a later one may not. Its library reports that as a login that has ended. */
let outage: LoginReply | undefined;

const watchedFetch: typeof fetch = async (input, init) => {
  const response = await fetchFor(variables)(input, init).catch((error: Error) => {
    outage = failureOf(error);
    throw error;
  });
  const { status } = response;
  outage = isPassingStatus(status) ? { failure: `AWS answered HTTP ${status}`, isPassing: true } : undefined;
  return response;
};

function isPassingStatus(status: number): boolean {
  return status >= 500 || status === 408 || status === 429;
}

async function aws(): Promise<Credentials> {
  const requestHandler = new FetchHttpHandler({ customFetch: watchedFetch });
  const parentClientConfig = { region: awsRegion(variables) };
  const found = await fromNodeProviderChain({ clientConfig: { requestHandler }, parentClientConfig })();
  const { accessKeyId: id, secretAccessKey: secret, sessionToken, expiration } = found;
  return { id, secret, sessionToken, expiresAt: expiration?.getTime() };
}

async function google(): Promise<Credentials> {
  // Without the project, it would run `gcloud` to ask for one.
  const projectId = googleProject(variables);
  const scopes = 'https://www.googleapis.com/auth/cloud-platform';
  const client = await new GoogleAuth({ projectId, scopes }).getClient();
  const { token } = await client.getAccessToken();
  if (!token) throw new Error('Google gave no token');
  return { id: client.quotaProjectId, secret: token, expiresAt: client.credentials.expiry_date ?? undefined };
}

function failureOf(
  error: NodeJS.ErrnoException & { status?: number; $metadata?: { httpStatusCode?: number } },
): LoginReply {
  const network = NetworkError.behind(error);
  if (network) return { failure: network.message, isPassing: !network.isLasting };
  const { name, message, code, $metadata, status = $metadata?.httpStatusCode ?? 0 } = error;
  const isPassing = isPassingStatus(status) || PASSING.test(`${name} ${code} ${message}`);
  // A JSON error quotes the file, which has the secret.
  const failure = /JSON|Unexpected token/.test(message) ? 'their file is not valid JSON' : message;
  return { failure: failure || `${code ?? name}`, isPassing };
}

void (process.argv[2] === 'bedrock' ? aws() : google())
  .catch((error: Error) => outage ?? failureOf(error))
  .then((reply) => process.stdout.write(JSON.stringify(reply), () => process.exit()));
