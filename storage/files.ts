import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fstatSync,
  fsync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { whenThereIsSpace } from './disk-space';

/** Readers see the old content or the new, also after a power cut. In an activity, it waits out a full disk. */
export function writeDurably(path: string, content: string | Uint8Array): Promise<void> {
  return whenThereIsSpace(async () => {
    const draft = `${path}.${randomUUID()}.tmp`;
    mkdirSync(dirname(path), { recursive: true });
    const fd = openSync(draft, 'w', 0o600);
    try {
      // Only the flush waits for the disk. Handing the rest to another thread would cost more than doing it.
      writeFileSync(fd, content);
      await promisify(fsync)(fd);
      renameSync(draft, path);
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    } finally {
      closeSync(fd);
    }
  });
}

export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

export function readText(path: string): string | undefined {
  return ifPresent(() => readFileSync(path, 'utf8'));
}

/** Up to `length` bytes from `start`, which counts from the end if it is negative. */
export function readBytes(path: string, start: number, length: number): Buffer {
  const fd = ifPresent(() => openSync(path, 'r'));
  if (fd === undefined) return Buffer.alloc(0);
  try {
    const { size } = fstatSync(fd);
    const position = start < 0 ? Math.max(0, size + start) : start;
    const bytes = Buffer.alloc(Math.max(0, Math.min(length, size - position)));
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, position));
  } finally {
    closeSync(fd);
  }
}

/** For files that Tenuto itself wrote. */
export function readJson<T>(path: string): T | undefined {
  const text = readText(path);
  return text === undefined ? undefined : (JSON.parse(text) as T);
}

export function namesIn(folder: string): string[] {
  return ifPresent(() => readdirSync(folder)) ?? [];
}
