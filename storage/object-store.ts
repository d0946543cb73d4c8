import { existsSync } from 'node:fs';
import { readFile, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { writeDurably } from './files';

export interface StoredObject {
  key: string;
  bytes: number;
  storedAt: number;
}

/** Bytes under keys: a folder, or a bucket. */
export interface ObjectStore {
  readonly location: string;
  read(key: string): Promise<Uint8Array | undefined>;
  write(key: string, content: Uint8Array): Promise<void>;
  /** Makes an item count as stored just now. False if it has to be written for that. */
  renew(key: string): Promise<boolean>;
  list(prefix?: string): Promise<StoredObject[]>;
  storedAt(key: string): Promise<number | undefined>;
  remove(key: string): Promise<void>;
}

export class FolderStore implements ObjectStore {
  constructor(readonly location: string) {}

  read(key: string): Promise<Uint8Array | undefined> {
    return readFile(join(this.location, key)).catch(unlessAbsent);
  }

  write(key: string, content: Uint8Array): Promise<void> {
    return writeDurably(join(this.location, key), content);
  }

  async renew(key: string): Promise<boolean> {
    const [path, now] = [join(this.location, key), new Date()];
    return existsSync(path) && ((await utimes(path, now, now).then(() => true, unlessAbsent)) ?? false);
  }

  async list(prefix = ''): Promise<StoredObject[]> {
    const items: StoredObject[] = [];
    for (const key of await glob(`${prefix}**`, { cwd: this.location })) {
      const stats = await stat(join(this.location, key)).catch(unlessAbsent);
      if (stats) items.push({ key, bytes: stats.size, storedAt: stats.mtimeMs });
    }
    return items;
  }

  async storedAt(key: string): Promise<number | undefined> {
    return (await stat(join(this.location, key)).catch(unlessAbsent))?.mtimeMs;
  }

  remove(key: string): Promise<void> {
    return rm(join(this.location, key), { force: true });
  }
}

function unlessAbsent(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}
