import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { ifPresent } from './files';

const POLL_MS = 50;

/**
 * A lock that the kernel frees when its last holder dies. A child that inherits `fd` holds it too, so
 * "is that process alive?" is "is its lock held?", which no reboot or reused process id can fool.
 */
export class Lock {
  private constructor(readonly fd: number) {}

  static try(path: string): Lock | undefined {
    mkdirSync(dirname(path), { recursive: true });
    const fd = openSync(path, 'a');
    if (tryLock(fd)) return new Lock(fd);
    closeSync(fd);
    return undefined;
  }

  static async acquire(path: string, signal?: AbortSignal): Promise<Lock> {
    for (;;) {
      const lock = Lock.try(path);
      if (lock) return lock;
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  static async during<T>(path: string, work: (lock: Lock) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const lock = await Lock.acquire(path, signal);
    try {
      return await work(lock);
    } finally {
      lock.release();
    }
  }

  static isHeld(path: string): boolean {
    const fd = ifPresent(() => openSync(path, 'r'));
    if (fd === undefined) return false;
    const free = tryLock(fd, { shared: true });
    closeSync(fd);
    return !free;
  }

  release(): void {
    closeSync(this.fd);
  }
}
