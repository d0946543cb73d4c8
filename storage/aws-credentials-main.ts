// `findCredentials` runs this file, with the bucket's region as its argument.
import { S3Client, type S3ServiceException } from '@aws-sdk/client-s3';
import type { CredentialsReply } from './aws-credentials';

/** Some providers keep only the message of the error behind theirs. */
const PASSING =
  /\bE(CONN[A-Z]+|NOTFOUND|AI_AGAIN|TIMEDOUT|(NET|HOST)UNREACH)\b|socket hang up|Throttling|TooManyRequests/;

async function reply(region: string | undefined): Promise<CredentialsReply> {
  try {
    const found = await new S3Client({ region }).config.credentials();
    const { accessKeyId, secretAccessKey, sessionToken, expiration } = found;
    return {
      credentials: { accessKeyId, secretAccessKey, sessionToken, expiration: expiration?.toISOString() },
    };
  } catch (error) {
    const { name, message, code, $metadata } = error as Partial<S3ServiceException & NodeJS.ErrnoException>;
    const isPassing = ($metadata?.httpStatusCode ?? 0) >= 500 || PASSING.test(`${name} ${code} ${message}`);
    return { failure: { message: message || `${code ?? name}`, isPassing } };
  }
}

void reply(process.argv[2]).then((answer) => process.stdout.write(JSON.stringify(answer)));
