import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../storage/files';
import { Lock } from '../../storage/lock';

/** A younger file may not have its lock yet. */
const STALE_MS = 60_000;

export interface Hold {
  name: string;
  usd: number;
  release: () => void;
}

/**
 * The money that requests under way may still cost, in all workers of a home. Each hold is an empty file, named for its
 * time and amount. It counts while it is locked, so a worker that dies holds nothing.
 */
export class Holds {
  private readonly own = new Set<string>();

  constructor(private readonly folder: string) {}

  place(usd: number): Hold {
    const name = [Date.now(), usd, randomUUID()].join('_');
    const path = join(this.folder, name);
    const lock = Lock.try(path);
    // Another worker was looking at the new file just then. It is cleared away later.
    if (!lock) return this.place(usd);
    this.own.add(name);
    const release = (): void => {
      this.own.delete(name);
      rmSync(path, { force: true });
      lock.release();
    };
    return { name, usd, release };
  }

  /** The sum of those whose names are `counted`. Names sort by time. */
  usd(counted: (name: string) => boolean = () => true): number {
    let sum = 0;
    for (const name of namesIn(this.folder).filter(counted)) {
      const [at = 0, usd = 0] = name.split('_').map(Number);
      const path = join(this.folder, name);
      if (this.own.has(name) || Lock.isHeld(path)) sum += usd;
      else if (Date.now() - at > STALE_MS) rmSync(path, { force: true });
    }
    return sum;
  }
}
