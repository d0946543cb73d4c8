import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from './digest';
import type { Home } from './home';
import { Lock } from './lock';

/** The sign that someone on this machine follows a run. It is a lock, so it goes when their process does. */
export class FollowerMark {
  private readonly path: string;
  private lock?: Lock;

  constructor(home: Home, run: string) {
    this.path = join(home.path, 'followers', digest(run));
  }

  isHeld(): boolean {
    return Lock.isHeld(this.path);
  }

  /** Only one follower holds it. The others keep calling this, and take over when that one leaves. */
  hold(): void {
    this.lock ??= Lock.try(this.path);
  }

  holdUntilExit(): void {
    this.hold();
    process.once('exit', () => this.release());
  }

  release(): void {
    if (!this.lock) return;
    this.remove();
    this.lock.release();
    this.lock = undefined;
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }

  /** Holds it for as long as someone reads `updates`. */
  async *during<T>(updates: AsyncIterable<T>): AsyncGenerator<T> {
    try {
      this.hold();
      for await (const update of updates) {
        this.hold();
        yield update;
      }
    } finally {
      this.release();
    }
  }
}
