import { constants, existsSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Lock } from '../../../storage/lock';

const POLL_MS = 10;
/** The pipe is not there, or has lost its reader. */
const CLOSED = ['ENOENT', 'ENXIO', 'EPIPE'];

/** The last write to each job, so that texts do not mingle. */
const writes = new Map<string, Promise<unknown>>();

/** Adds to a job's input or, without `text`, ends it. The supervisor holds the pipes open, so any host can. */
export function writeInput(spool: string, text: string | undefined): Promise<boolean> {
  const written = (writes.get(spool) ?? Promise.resolve()).then(() => write(spool, text));
  const latest: Promise<unknown> = written
    .catch(() => undefined)
    .then(() => writes.get(spool) === latest && writes.delete(spool));
  writes.set(spool, latest);
  return written;
}

async function write(spool: string, text: string | undefined): Promise<boolean> {
  const has = (name: string): boolean => existsSync(join(spool, name));
  const isRunning = (): boolean => Lock.isHeld(join(spool, 'job.lock'));
  while (has('stdin.open') && !has('stdin.ready') && isRunning()) await sleep(POLL_MS);
  if (!isRunning()) return false;
  let pipe: Socket | undefined;
  try {
    const path = join(spool, text === undefined ? 'stdin.end' : 'stdin.more');
    const fd = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
    await new Promise<void>((resolve, reject) => {
      pipe = new Socket({ fd, readable: false }).on('error', reject);
      pipe.write(text ?? '\n', (error) => (error ? reject(error) : resolve()));
    });
    return true;
  } catch (error) {
    if (CLOSED.includes((error as NodeJS.ErrnoException).code ?? '')) return false;
    throw error;
  } finally {
    pipe?.destroy();
  }
}
