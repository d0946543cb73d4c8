import { whyUnreadable } from '../interpreter/journal/entry';
import type { BlobStore } from '../storage/blobs';
import { StorageError } from '../storage/errors';
import { type Chunk, type Packed, unpack } from './chunks';
import type { RunRecord } from './run-record';

interface Stored extends Omit<RunRecord, 'carried'> {
  head: Packed[0];
  /** The hashes of its chunks. */
  segments: string[];
}

/** Returns the record's hash. A chunk is stored as its payload was, so most are there already. */
export async function saveRecord(
  blobs: BlobStore,
  record: Omit<RunRecord, 'carried'>,
  [head, ...parts]: Packed,
): Promise<string> {
  const segments = await Promise.all(parts.map((chunk) => blobs.put(Buffer.from(JSON.stringify(chunk)))));
  return blobs.putJson({ ...record, head, segments } satisfies Stored);
}

export async function loadRecord(blobs: BlobStore, hash: string): Promise<RunRecord> {
  const { head, segments, ...record } = await blobs.getJson<Stored>(hash);
  const unreadable = whyUnreadable(head.journal);
  if (unreadable) throw new StorageError(`${record.id} cannot be read: ${unreadable}`);
  const parts = segments.map(async (one) => JSON.parse((await blobs.get(one)).toString()) as Chunk);
  return { ...record, carried: unpack([head, ...(await Promise.all(parts))]) };
}
