import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { writeDurably } from './files';

/** Content, stored under its SHA-256. */
export class BlobStore {
  /** Each turn of an agent reads its whole conversation again. */
  private readonly recent = new LRUCache<string, string>({
    maxSize: 32_000_000,
    sizeCalculation: (text) => text.length + 200,
  });

  constructor(private readonly folder: string) {}

  async put(content: Uint8Array): Promise<string> {
    const hash = createHash('sha256').update(content).digest('hex');
    const path = this.pathOf(hash);
    if (!existsSync(path)) await writeDurably(path, content);
    return hash;
  }

  get(hash: string): Promise<Buffer> {
    return readFile(this.pathOf(hash));
  }

  putJson(value: unknown): Promise<string> {
    return this.put(Buffer.from(JSON.stringify(value)));
  }

  async getJson<T>(hash: string): Promise<T> {
    const text = this.recent.get(hash) ?? (await this.get(hash)).toString();
    this.recent.set(hash, text);
    return JSON.parse(text) as T;
  }

  private pathOf(hash: string): string {
    if (!/^[0-9a-f]{64}$/.test(hash)) throw new Error(`not the hash of a blob: ${hash}`);
    return join(this.folder, hash.slice(0, 2), hash.slice(2));
  }
}
