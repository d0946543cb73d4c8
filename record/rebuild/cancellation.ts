import { AsyncLocalStorage } from 'node:async_hooks';
import type { Cancellable } from '../../interpreter';

// These stand for Temporal's cancellation scopes.

const scopes = new AsyncLocalStorage<Promise<never>>();

/** Rejects when the work that calls it is cancelled. */
export function cancellation(): Promise<never> {
  return scopes.getStore() ?? new Promise(() => undefined);
}

export function nonCancellable<T>(work: () => Promise<T>): Promise<T> {
  return scopes.run(new Promise(() => undefined), work);
}

export function cancellable<T>(work: () => Promise<T>): Cancellable<T> {
  let cancel = (): void => undefined;
  const own = new Promise<never>((_, reject) => (cancel = () => reject(new Error('cancelled'))));
  const cancelled = Promise.race([own, cancellation()]);
  cancelled.catch(() => undefined);
  return { result: scopes.run(cancelled, work), cancel };
}
