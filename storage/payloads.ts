import { join } from 'node:path';
import {
  type DataConverter,
  ExternalStorage,
  type Payload,
  type PayloadCodec,
  type StorageDriver,
  StorageDriverClaim,
} from '@temporalio/common';
import { temporal } from '@temporalio/proto';
import type { BlobStore } from './blobs';
import type { Cipher } from './cipher';
import { FORMATS, refuseNewer } from './format';
import { DIST } from './package';

/** In a payload's metadata, as `workflows/inline.ts` sets it. */
const INLINE_KEY = 'tenuto-inline';
const INLINE_LIMIT_BYTES = 64 * 1024;
const ENCRYPTED = 'binary/encrypted';
const CLAIM_TYPE = 'temporal.api.sdk.v1.ExternalStorageReference';

const PayloadMessage = temporal.api.common.v1.Payload;

export interface Stores {
  blobs: BlobStore;
  cipher: Cipher;
}

/** Encrypts payloads if there is a key, and keeps large ones out of history. */
export function dataConverter({ blobs, cipher }: Stores): DataConverter {
  const driver: StorageDriver = {
    name: 'tenuto',
    type: 'tenuto.blobs',
    store: ({ limiter }, payloads) =>
      Promise.all(payloads.map((one) => limiter.permit(one, () => store(blobs, one)))),
    retrieve: ({ limiter }, claims) =>
      Promise.all(claims.map((one) => limiter.permit(one, () => retrieve(blobs, one)))),
  };
  const externalStorage = new ExternalStorage({
    payloadSizeThreshold: INLINE_LIMIT_BYTES,
    drivers: [driver],
    driverSelector: (_, { metadata }) => (metadata?.[INLINE_KEY] ? null : driver),
  });
  // It is there without a key too, to say so when it meets an encrypted run.
  const codec: PayloadCodec = {
    encode: (payloads) => Promise.resolve(payloads.map((one) => encrypted(cipher, one))),
    decode: (payloads) => Promise.resolve().then(() => payloads.map((one) => decrypted(cipher, one))),
  };
  const failureConverterPath = cipher.isOn ? join(DIST, 'storage', 'failure-converter.js') : undefined;
  return { externalStorage, payloadCodecs: [codec], failureConverterPath };
}

export function encrypted(cipher: Cipher, payload: Payload): Payload {
  if (!cipher.isOn) return payload;
  const bytes = PayloadMessage.encode(payload).finish();
  const inline = payload.metadata?.[INLINE_KEY];
  return {
    metadata: { encoding: Buffer.from(ENCRYPTED), ...(inline && { [INLINE_KEY]: inline }) },
    data: cipher.encrypt(bytes, { repeatable: bytes.length >= INLINE_LIMIT_BYTES }),
  };
}

/** A payload as its sender made it, from one as history has it. */
export async function revealed({ blobs, cipher }: Stores, payload: Payload): Promise<Payload> {
  const claim = claimIn(payload);
  return decrypted(cipher, claim ? await retrieve(blobs, claim) : payload);
}

export function claimIn(payload: Payload): StorageDriverClaim | undefined {
  if (textOf(payload.metadata?.messageType) !== CLAIM_TYPE) return undefined;
  return JSON.parse(textOf(payload.data)) as StorageDriverClaim;
}

function decrypted(cipher: Cipher, payload: Payload): Payload {
  if (textOf(payload.metadata?.encoding) !== ENCRYPTED || !payload.data) return payload;
  return PayloadMessage.decode(cipher.decrypt(payload.data));
}

/** The blob is the payload's data, and the claim holds its metadata. */
async function store(blobs: BlobStore, { data, metadata }: Payload): Promise<StorageDriverClaim> {
  const entries = Object.entries(metadata ?? {}).map(([key, bytes]) => [
    key,
    Buffer.from(bytes).toString('base64'),
  ]);
  return new StorageDriverClaim({
    format: String(FORMATS.blob),
    sha256: await blobs.put(data ?? new Uint8Array()),
    metadata: JSON.stringify(entries),
  });
}

async function retrieve(blobs: BlobStore, { claimData }: StorageDriverClaim): Promise<Payload> {
  refuseNewer(`the blob ${claimData.sha256}`, Number(claimData.format), FORMATS.blob);
  const entries = JSON.parse(claimData.metadata ?? '[]') as [string, string][];
  return {
    data: await blobs.get(claimData.sha256 ?? ''),
    metadata: Object.fromEntries(entries.map(([key, text]) => [key, Buffer.from(text, 'base64')])),
  };
}

function textOf(bytes: Uint8Array | null | undefined): string {
  return Buffer.from(bytes ?? []).toString();
}
