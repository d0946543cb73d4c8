import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure } from '@temporalio/common';
import type { S3mini, S3ServiceError } from 's3mini';
import { StorageError } from './errors';
import type { ObjectStore, StoredObject } from './object-store';

export interface BucketSettings {
  url: string;
  region?: string;
  accessKeyId?: string;
  secretAccessKey?: string;
}

/** Keeps clean-up away from whatever else the bucket holds. */
const PREFIX = 'tenuto/';
const PAUSES_MS = [200, 1000, 3000];
const REQUEST_TIMEOUT_MS = 120_000;
/** Node's codes for a certificate that it does not trust, and for a server that speaks no TLS. */
const BAD_TLS = /CERT|UNABLE_TO_VERIFY|WRONG_VERSION_NUMBER/;

export const OUTAGE_PAUSE_MS = 10_000;
/** The type of a failure that no waiting mends, such as a wrong key. */
export const BUCKET_REFUSAL = 'BucketRefusal';

/** A bucket of any S3-compatible service. */
export class BucketStore implements ObjectStore {
  readonly location: string;
  private client?: Promise<S3mini>;

  constructor(private readonly settings: BucketSettings) {
    this.location = `${settings.url}/${PREFIX.slice(0, -1)}`;
  }

  async read(key: string): Promise<Uint8Array | undefined> {
    const content = await this.request((s3) => s3.getObjectArrayBuffer(PREFIX + key));
    return content ? new Uint8Array(content) : undefined;
  }

  async write(key: string, content: Uint8Array): Promise<void> {
    await this.request(async (s3) => (await s3.putObject(PREFIX + key, content)).arrayBuffer());
  }

  renew(): Promise<boolean> {
    return Promise.resolve(false);
  }

  async list(prefix = ''): Promise<StoredObject[]> {
    const objects = await this.request((s3) => s3.listObjects('/', PREFIX + prefix));
    return (objects ?? []).map(({ Key, Size, LastModified }) => ({
      key: Key.slice(PREFIX.length),
      bytes: Number(Size),
      storedAt: new Date(LastModified).getTime(),
    }));
  }

  async storedAt(key: string): Promise<number | undefined> {
    return (await this.list(key)).find((item) => item.key === key)?.storedAt;
  }

  async remove(key: string): Promise<void> {
    await this.request((s3) => s3.deleteObject(PREFIX + key));
  }

  /** A short outage is sat out here, so that a turn that is paid for is not lost. Temporal waits out the rest. */
  private async request<T>(send: (s3: S3mini) => Promise<T>): Promise<T> {
    const { url, region = 'us-east-1', accessKeyId = '', secretAccessKey = '' } = this.settings;
    const access = { region, accessKeyId, secretAccessKey };
    this.client ??= import('s3mini').then(
      ({ S3mini }) => new S3mini({ ...access, endpoint: url, requestAbortTimeout: REQUEST_TIMEOUT_MS }),
    );
    const s3 = await this.client;
    for (let attempt = 0; ; attempt++) {
      try {
        return await send(s3);
      } catch (error) {
        const { passing, reason } = troubleIn(error as Error);
        const message = `cannot use the bucket at ${url}: ${reason}`;
        const cause = new StorageError(message);
        if (!passing)
          throw ApplicationFailure.create({ message, cause, type: BUCKET_REFUSAL, nonRetryable: true });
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

function troubleIn(error: Error): { passing: boolean; reason: string } {
  const { status, code = '' } = error as Partial<S3ServiceError>;
  if (status === undefined) {
    const root = (error.cause ?? error) as NodeJS.ErrnoException;
    // A timeout's code is a number.
    const reason = [code, root.code].find((one) => one && typeof one === 'string') ?? root.message;
    return { passing: !BAD_TLS.test(reason), reason };
  }
  // S3 sends a `RequestTimeout` as a 400.
  const passing =
    (status >= 500 && status !== 501) || [408, 409, 429].includes(status) || code === 'RequestTimeout';
  const advice = [401, 403].includes(status)
    ? 'TENUTO_S3_ACCESS_KEY_ID and TENUTO_S3_SECRET_ACCESS_KEY, and what they may do'
    : 'TENUTO_S3_URL and TENUTO_S3_REGION';
  const said = code === 'Unknown' ? `HTTP ${status}` : `${code} (HTTP ${status})`;
  return { passing, reason: passing ? said : `${said}. Check ${advice}` };
}
