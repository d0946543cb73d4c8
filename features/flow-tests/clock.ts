import { AsyncLocalStorage } from 'node:async_hooks';
import type { Cancellable, Execution } from '../../interpreter';
import { compareOrders } from '../../interpreter/journal/entry';

interface Waiter {
  due: number;
  order: number[];
  isCancelled: () => boolean;
  resolve: () => void;
  reject: (error: Error) => void;
}

/**
 * Time in a flow test. Steps take none and end one by one in source order, and a timer fires as soon as
 * nothing else can move. So every run of a test goes the same way.
 */
export class Clock {
  private now = 0;
  private isTicking = false;
  private readonly waiters: Waiter[] = [];
  private readonly scopes = new AsyncLocalStorage<() => boolean>();

  /** Resolves when this execution is next, and rejects if it is cancelled first. */
  waitFor({ order }: Execution, afterMs = 0): Promise<void> {
    return new Promise((resolve, reject) => {
      this.waiters.push({ due: this.now + afterMs, order, isCancelled: this.scope(), resolve, reject });
      if (!this.isTicking) this.tickWhenIdle();
    });
  }

  cancellable<T>(work: () => Promise<T>): Cancellable<T> {
    const isOuterCancelled = this.scope();
    let cancelled = false;
    return {
      result: this.scopes.run(() => cancelled || isOuterCancelled(), work),
      cancel: () => (cancelled = true),
    };
  }

  nonCancellable<T>(work: () => Promise<T>): Promise<T> {
    return this.scopes.run(() => false, work);
  }

  private scope(): () => boolean {
    return this.scopes.getStore() ?? (() => false);
  }

  /** An immediate runs only after every promise that can settle has done so. */
  private tickWhenIdle(): void {
    this.isTicking = true;
    setImmediate(() => this.tick());
  }

  private tick(): void {
    const next = this.waiters
      .sort(
        (a, b) => Number(b.isCancelled()) - Number(a.isCancelled()) || a.due - b.due || compareOrders(a, b),
      )
      .shift();
    this.isTicking = false;
    if (!next) return;
    this.tickWhenIdle();
    if (next.isCancelled()) return next.reject(new Error('cancelled'));
    this.now = next.due;
    next.resolve();
  }
}
