import { globalAgent as httpAgent } from 'node:http';
import { globalAgent as httpsAgent } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  type S3ClientConfig,
  type S3ServiceException,
} from '@aws-sdk/client-s3';
import { ApplicationFailure } from '@temporalio/common';
import { CredentialsError, findCredentials } from './aws-credentials';
import { StorageError } from './errors';
import type { ObjectStore, StoredObject } from './object-store';

export interface BucketSettings {
  url: string;
  region?: string;
  /** Without these two, the AWS SDK finds the credentials. */
  accessKeyId?: string;
  secretAccessKey?: string;
}

type Send<T> = (s3: S3Client, options: { abortSignal: AbortSignal }) => Promise<T>;

/** Keeps clean-up away from whatever else the bucket holds. */
const PREFIX = 'tenuto/';
const PAUSES_MS = [200, 1000, 3000];
const REQUEST_TIMEOUT_MS = 120_000;
/** Node's codes for a certificate that it does not trust, and for a server that speaks no TLS. */
const BAD_TLS = /CERT|UNABLE_TO_VERIFY|WRONG_VERSION_NUMBER|EPROTO/;
const REGION_IN_HOST = /[.-]([a-z]{2}(?:-[a-z]+)+-\d+)\.(?:vpce\.)?amazonaws\.com(?:\.cn)?$/;
const OWN_KEYS = 'TENUTO_S3_ACCESS_KEY_ID and TENUTO_S3_SECRET_ACCESS_KEY';

export const OUTAGE_PAUSE_MS = 10_000;
/** The type of a failure that no waiting mends, such as a wrong key. */
export const BUCKET_REFUSAL = 'BucketRefusal';

/** A bucket of any S3-compatible service. An object's address is the bucket's URL, followed by its key. */
export class BucketStore implements ObjectStore {
  readonly location: string;
  private client?: S3Client;

  /** The search for credentials runs with `variables`. */
  constructor(
    private readonly settings: BucketSettings,
    private readonly variables: Record<string, string>,
  ) {
    this.location = `${settings.url}/${PREFIX.slice(0, -1)}`;
  }

  read(key: string): Promise<Uint8Array | undefined> {
    return this.request(async (s3, options) => {
      const object = await s3.send(new GetObjectCommand(this.locate(key)), options).catch(unlessAbsent);
      return object?.Body?.transformToByteArray();
    });
  }

  async write(key: string, Body: Uint8Array): Promise<void> {
    await this.request((s3, options) =>
      s3.send(new PutObjectCommand({ ...this.locate(key), Body }), options),
    );
  }

  renew(): Promise<boolean> {
    return Promise.resolve(false);
  }

  /** Only a bucket can be listed, and a URL does not show where the bucket ends and a prefix begins. */
  async list(prefix = ''): Promise<StoredObject[]> {
    const { origin, pathname } = new URL(this.settings.url);
    const segments = pathname.split('/').filter(Boolean);
    for (let end = segments.length; end >= 0; end--) {
      const bucket = [origin, ...segments.slice(0, end)].join('/');
      const folder = [...segments.slice(end).map(decodeURIComponent), PREFIX].join('/');
      const objects = await this.listIn(bucket, folder, prefix);
      if (objects) return objects;
    }
    return [];
  }

  async storedAt(key: string): Promise<number | undefined> {
    return (await this.list(key)).find((item) => item.key === key)?.storedAt;
  }

  async remove(key: string): Promise<void> {
    await this.request((s3, options) =>
      s3.send(new DeleteObjectCommand(this.locate(key)), options).catch(unlessAbsent),
    );
  }

  private locate(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.settings.url, Key: PREFIX + key };
  }

  /** Absent if `Bucket` is not the URL of a bucket. */
  private async listIn(Bucket: string, folder: string, prefix: string): Promise<StoredObject[] | undefined> {
    const objects: StoredObject[] = [];
    let ContinuationToken: string | undefined;
    do {
      const input = { Bucket, Prefix: folder + prefix, ContinuationToken };
      const page = await this.request((s3, options) => {
        const listing = s3.send(new ListObjectsV2Command(input), options);
        return input.ContinuationToken ? listing : listing.catch(unlessAbsent);
      });
      if (!page?.Name && !page?.Contents && !ContinuationToken) return undefined;
      for (const { Key = '', Size = 0, LastModified = new Date() } of page?.Contents ?? [])
        objects.push({ key: Key.slice(folder.length), bytes: Size, storedAt: LastModified.getTime() });
      ContinuationToken = page?.NextContinuationToken;
    } while (ContinuationToken);
    return objects;
  }

  /** A short outage is sat out here, so that a turn that is paid for is not lost. Temporal waits out the rest. */
  private async request<T>(send: Send<T>): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const s3 = (this.client ??= quietClient(clientConfig(this.settings, this.variables)));
      try {
        return await send(s3, { abortSignal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
      } catch (error) {
        const { isPassing, reason } = classify(error as Error, this.settings);
        const message = `cannot use the bucket at ${this.settings.url}: ${reason}`;
        const cause = new StorageError(message);
        if (!isPassing) {
          // The client remembers its credentials, and a profile may have new ones by the next request.
          this.client = undefined;
          throw ApplicationFailure.create({ message, cause, type: BUCKET_REFUSAL, nonRetryable: true });
        }
        const pause = PAUSES_MS[attempt];
        if (pause === undefined)
          throw ApplicationFailure.create({
            message,
            cause,
            type: 'Waiting',
            nextRetryDelay: OUTAGE_PAUSE_MS,
          });
        await sleep(pause);
      }
    }
  }
}

export function isOutage(error: unknown): error is ApplicationFailure {
  return (
    error instanceof ApplicationFailure && error.type === 'Waiting' && error.cause instanceof StorageError
  );
}

/** It names every choice that the SDK would take from AWS settings, since those may be meant for other work. */
function clientConfig(settings: BucketSettings, variables: Record<string, string>): S3ClientConfig {
  const { url, accessKeyId, secretAccessKey } = settings;
  const { origin, hostname } = new URL(url);
  const keys = accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey } : undefined;
  const region =
    settings.region || REGION_IN_HOST.exec(hostname)?.[1] || (!keys && variables.AWS_REGION) || 'us-east-1';
  return {
    region,
    credentials: keys ?? (() => findCredentials(variables, region)),
    endpoint: origin,
    bucketEndpoint: true,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    defaultsMode: 'standard',
    maxAttempts: 1,
    // Many services refuse these headers.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    expectContinueHeader: false,
    // Node's own agents are the ones that follow NODE_USE_ENV_PROXY.
    requestHandler: { httpAgent, httpsAgent, socketTimeout: REQUEST_TIMEOUT_MS },
  };
}

/** On Node 20, a new client warns on stderr that later versions of the SDK will need Node 22. */
function quietClient(config: S3ClientConfig): S3Client {
  const name = 'AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED';
  if (name in process.env) return new S3Client(config);
  process.env[name] = 'true';
  try {
    return new S3Client(config);
  } finally {
    delete process.env[name];
  }
}

function statusOf(error: unknown): number | undefined {
  return (error as Partial<S3ServiceException>).$metadata?.httpStatusCode;
}

function unlessAbsent(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

function classify(error: Error, { accessKeyId }: BucketSettings): { isPassing: boolean; reason: string } {
  if (error instanceof CredentialsError) {
    const { isPassing, message } = error;
    const advice = `. Set ${OWN_KEYS}, or AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY`;
    return { isPassing, reason: `no credentials (${message})${isPassing ? '' : advice}` };
  }
  const status = statusOf(error);
  // With a status of success, the answer broke off.
  if (status === undefined || status < 300) {
    const reason = (error as NodeJS.ErrnoException).code ?? error.message;
    return { isPassing: !BAD_TLS.test(reason), reason };
  }
  const { Code: code } = error as { Code?: string };
  // S3 sends a `RequestTimeout` as a 400, and an expired token too.
  const isPassing =
    (status >= 500 && status !== 501) || [408, 409, 429].includes(status) || code === 'RequestTimeout';
  const advice =
    [401, 403].includes(status) || code?.endsWith('Token')
      ? `${accessKeyId ? OWN_KEYS : 'your AWS credentials'}, and what they may do`
      : 'TENUTO_S3_URL and TENUTO_S3_REGION';
  const said = code ? `${code} (HTTP ${status})` : `HTTP ${status}`;
  return { isPassing, reason: isPassing ? said : `${said}. Check ${advice}` };
}
