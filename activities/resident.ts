import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import type { Home } from '../storage/home';
import type { WorkerContext } from './context';

export interface ResidentContext extends WorkerContext {
  /** Connected to the worker's server, with its encryption. */
  client: Client;
  taskQueue: string;
  /** Fires when the worker begins to stop. */
  signal: AbortSignal;
  warn: (error: unknown, message: string) => void;
  /** Waits until no other worker of this home works under this name, and then does `work`. */
  exclusively: <T>(name: string, work: () => Promise<T>) => Promise<T>;
}

/** A loop that a feature runs in every project's worker. It is started again if it throws, and not if it returns. */
export type Resident = (context: ResidentContext) => Promise<void>;

/** The file of the lock that `exclusively` takes. */
export function residentLock(home: Home, name: string): string {
  return join(home.path, 'residents', `${name}.lock`);
}
