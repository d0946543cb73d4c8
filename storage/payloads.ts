import { type DataConverter, ExternalStorage, type Payload, StorageDriverClaim } from '@temporalio/common';
import type { BlobStore } from './blobs';

const INLINE_LIMIT_BYTES = 64 * 1024;

/** Keeps large payloads out of history. The blob is the payload's data, and the claim holds its metadata. */
export function dataConverter(blobs: BlobStore): DataConverter {
  async function store({ data, metadata }: Payload): Promise<StorageDriverClaim> {
    const entries = Object.entries(metadata ?? {}).map(([key, bytes]) => [
      key,
      Buffer.from(bytes).toString('base64'),
    ]);
    return new StorageDriverClaim({
      sha256: await blobs.put(data ?? new Uint8Array()),
      metadata: JSON.stringify(entries),
    });
  }

  async function retrieve({ claimData }: StorageDriverClaim): Promise<Payload> {
    const entries = JSON.parse(claimData.metadata ?? '[]') as [string, string][];
    return {
      data: await blobs.get(claimData.sha256 ?? ''),
      metadata: Object.fromEntries(entries.map(([key, text]) => [key, Buffer.from(text, 'base64')])),
    };
  }

  const externalStorage = new ExternalStorage({
    payloadSizeThreshold: INLINE_LIMIT_BYTES,
    drivers: [
      {
        name: 'tenuto',
        type: 'tenuto.blobs',
        store: ({ limiter }, payloads) =>
          Promise.all(payloads.map((one) => limiter.permit(one, () => store(one)))),
        retrieve: ({ limiter }, claims) =>
          Promise.all(claims.map((one) => limiter.permit(one, () => retrieve(one)))),
      },
    ],
  });
  return { externalStorage };
}
