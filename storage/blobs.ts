import { LRUCache } from 'lru-cache';
import type { Cipher } from './cipher';
import { StorageError } from './errors';
import { FORMATS, refuseNewer } from './format';
import type { ObjectStore } from './object-store';

/** Content, stored under its hash. It goes to the first store, and the others still serve what they have. */
export class BlobStore {
  /** Each turn of an agent reads its whole conversation again. */
  private readonly recent = new LRUCache<string, string>({
    maxSize: 32_000_000,
    sizeCalculation: (text) => text.length + 200,
  });

  constructor(
    readonly stores: [ObjectStore, ...ObjectStore[]],
    private readonly cipher: Cipher,
  ) {}

  async put(content: Uint8Array): Promise<string> {
    const hash = this.cipher.hash(content);
    const [store] = this.stores;
    // Clean-up spares what is recent, since no history may name it yet.
    if (!(await store.renew(keyOf(hash)))) await store.write(keyOf(hash), this.cipher.encrypt(content));
    return hash;
  }

  async get(hash: string): Promise<Buffer> {
    for (const store of this.stores) {
      const content = await store.read(keyOf(hash));
      if (content) return this.cipher.decrypt(content);
    }
    throw new StorageError(
      `the blob ${hash} is not in ${this.stores[0].location}. Is TENUTO_S3_URL as it was for this run?`,
    );
  }

  async putJson(value: unknown): Promise<string> {
    const text = JSON.stringify({ format: FORMATS.blob, value });
    const hash = await this.put(Buffer.from(text));
    this.recent.set(hash, text);
    return hash;
  }

  async getJson<T>(hash: string): Promise<T> {
    const text = this.recent.get(hash) ?? (await this.get(hash)).toString();
    this.recent.set(hash, text);
    const { format, value } = JSON.parse(text) as { format: number; value: T };
    refuseNewer(`the blob ${hash}`, format, FORMATS.blob);
    return value;
  }
}

function keyOf(hash: string): string {
  if (!/^[0-9a-f]{64}$/.test(hash)) throw new Error(`not the hash of a blob: ${hash}`);
  return `${hash.slice(0, 2)}/${hash.slice(2)}`;
}

/** Absent for a key that is not a blob's. */
export function hashOf(key: string): string | undefined {
  return /^[0-9a-f]{2}\/[0-9a-f]{62}$/.test(key) ? key.replace('/', '') : undefined;
}
