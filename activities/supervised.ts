import { ApplicationFailure, CancelledFailure, Context, log } from '@temporalio/activity';
import {
  freeBytes,
  isFull,
  LOW_BYTES,
  type SpaceWait,
  type SpaceWaiter,
  spaceWaiter,
  waitingForSpace,
  whenThereIsSpace,
} from '../storage/disk-space';
import type { Home } from '../storage/home';
import { cancelSignal, type WorkerContext } from './context';

const HEARTBEAT_MS = 1000;
/** Each heartbeat is a write on the server, so with more activities than this every other one is left out. */
const CROWD = 20;

let running = 0;

/**
 * Heartbeats run on their own timer, so no slow call is taken for a dead worker. Only a failure that says
 * so is retried: any other error is a fault, and retrying it would look like a hung run.
 *
 * On a full disk, a durable write waits where it is, with what it has to write. Work that fails over any other
 * write is begun again, as it would be after a crash.
 */
export async function supervised<T>(
  { home }: WorkerContext,
  input: unknown,
  work: () => Promise<T>,
): Promise<T> {
  const context = Context.current();
  const caller: SpaceWaiter = { signal: cancelSignal(), waiting: 0 };
  const spool = (input as { context?: { spool?: string } } | undefined)?.context?.spool ?? '';
  const waits = new WaitReport(home, spool);
  let ticks = 0;
  const heartbeat = setInterval(() => {
    if (++ticks % 2 === 0 || running <= CROWD) context.heartbeat(waits.update(caller.waiting > 0));
  }, HEARTBEAT_MS);
  running++;
  const attempt = (): Promise<T> => {
    context.cancellationSignal.throwIfAborted();
    return work();
  };
  try {
    return await spaceWaiter.run(caller, () => whenThereIsSpace(attempt));
  } catch (error) {
    if (context.cancellationSignal.aborted) throw new CancelledFailure('detached');
    throw error instanceof ApplicationFailure
      ? error
      : ApplicationFailure.fromError(error, { nonRetryable: true });
  } finally {
    running--;
    clearInterval(heartbeat);
    waits.update(false);
  }
}

/** Tells that a step waits for room: in its spool, which may have room for a line, and in its heartbeats. */
class WaitReport {
  private wait?: SpaceWait;

  constructor(
    private readonly home: Home,
    private readonly spool: string,
  ) {}

  update(isWaiting: boolean): SpaceWait | undefined {
    if (isWaiting === (this.wait !== undefined)) return this.wait;
    const { home, spool } = this;
    try {
      const isHomeFull = isFull(home.path) || freeBytes(home.path) < LOW_BYTES;
      const reason = isHomeFull ? waitingForSpace(home.path) : 'waiting for room: a disk or a quota is full';
      this.wait = isWaiting ? { spool, reason } : undefined;
      if (spool) home.spool(spool).report({ action: this.wait?.reason });
    } catch (error) {
      log.warn('A wait for room could not be reported', { error });
    }
    return this.wait;
  }
}
