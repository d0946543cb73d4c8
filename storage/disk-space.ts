import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** With more than this free, no write of Tenuto's can be waiting for room, unless over a quota. */
export const LOW_BYTES = 512 * 1024 * 1024;

const RETRY_MS = 500;
const PROBE_BYTES = 64 * 1024;
const { ENOSPC, EDQUOT } = constants.errno;

/** Whoever would rather wait for room than fail: an activity, but not a command that a person typed. */
export interface SpaceWaiter {
  signal: AbortSignal;
  /** How many of its writes are waiting. */
  waiting: number;
}

/** The heartbeat of an activity that waits for room, since its spool cannot say so. */
export interface SpaceWait {
  spool: string;
  reason: string;
}

export const spaceWaiter = new AsyncLocalStorage<SpaceWaiter>();

export function isDiskFull(error: unknown): boolean {
  const { errno, cause } = (error ?? {}) as NodeJS.ErrnoException;
  // By number, since Node has no name for EDQUOT.
  return errno === -ENOSPC || errno === -EDQUOT || (cause !== undefined && isDiskFull(cause));
}

/** Repeats `write` for as long as the disk is full, if the caller is a `spaceWaiter`. */
export async function whenThereIsSpace<T>(write: () => T | Promise<T>): Promise<T> {
  const caller = spaceWaiter.getStore();
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!caller || !isDiskFull(error)) throw error;
    }
    caller.waiting++;
    await sleep(RETRY_MS, undefined, { signal: caller.signal }).finally(() => caller.waiting--);
  }
}

/** Throws what a write would throw. Only a real one shows a quota. */
export function requireSpace(folder: string): void {
  const probe = join(folder, `room.${randomUUID()}.tmp`);
  try {
    writeFileSync(probe, Buffer.alloc(PROBE_BYTES, 1));
  } finally {
    rmSync(probe, { force: true });
  }
}

export function isFull(folder: string): boolean {
  try {
    requireSpace(folder);
    return false;
  } catch (error) {
    return isDiskFull(error);
  }
}

export function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

export function waitingForSpace(home: string): string {
  return `waiting for room: ${fullDisk(home)}`;
}

export function fullDisk(home: string): string {
  return `the disk that holds ${home} is full`;
}
