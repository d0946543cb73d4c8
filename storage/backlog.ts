import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDiskFull } from './disk-space';

const RETRY_MS = 500;

interface Write {
  bytes: Buffer;
  replaces: boolean;
}

/** What is still to be written to each file. */
const backlog = new Map<string, Write>();

/**
 * Writes to a log now or, on a full disk, once there is room. So a log never breaks off the paid request that
 * it tells of. What is waiting goes with the process.
 */
export function writeSoon(path: string, content: string | Buffer, how: 'append' | 'replace'): void {
  const write = { bytes: Buffer.from(content), replaces: how === 'replace' };
  const earlier = backlog.get(path);
  if (!earlier) flush(path, write);
  else if (write.replaces) Object.assign(earlier, write);
  else earlier.bytes = Buffer.concat([earlier.bytes, write.bytes]);
}

function flush(path: string, write: Write): void {
  backlog.delete(path);
  try {
    mkdirSync(dirname(path), { recursive: true });
    const fd = openSync(path, write.replaces ? 'w' : 'a');
    write.replaces = false;
    try {
      while (write.bytes.length > 0) write.bytes = write.bytes.subarray(writeSync(fd, write.bytes));
    } finally {
      closeSync(fd);
    }
  } catch (error) {
    if (!isDiskFull(error)) throw error;
    backlog.set(path, write);
    setTimeout(() => retry(path, write), RETRY_MS).unref();
  }
}

function retry(path: string, write: Write): void {
  try {
    flush(path, write);
  } catch (error) {
    process.emitWarning(`part of ${path} is lost: ${(error as Error).message}`);
  }
}
