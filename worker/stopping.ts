import type { Worker } from '@temporalio/worker';
import { log } from './logger';

/** For `tenuto down`, an upgrade and Ctrl-C, where somebody is waiting. */
export const QUICK_STOP_MS = 5000;

/**
 * Returns the function that stops the workers. They take nothing new and detach from their jobs, which live
 * on. Model requests in flight have `withinMs` to finish.
 */
export function stopper(
  workers: Worker[],
  drainMs: number,
  stopping: AbortController,
): (reason: string, withinMs: number) => void {
  function stop(reason: string, withinMs: number): void {
    log.info({ reason, withinMs }, 'Stopping');
    stopping.abort();
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
    setTimeout(() => {
      log.warn('Stopped with work in flight. The next worker will do it again');
      process.exit(0);
    }, withinMs);
  }
  process.on('SIGTERM', () => stop('SIGTERM', drainMs));
  process.on('SIGINT', () => stop('SIGINT', QUICK_STOP_MS));
  return stop;
}
