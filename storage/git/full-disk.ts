import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { freeBytes, isDiskFull, whenThereIsSpace } from '../disk-space';
import { GitError } from './git';

/** Git frees a little as it fails, such as its lock on the index. */
const NEARLY_NONE = 4 * 1024 * 1024;
const SAYS_SO = /(No space left on device|Disk quota exceeded|Out of diskspace)$/m;

/**
 * If git failed for lack of room, this marks its error as a full disk's, so that an activity starts again. Git often
 * gives no cause. It waits for room first, since each try would otherwise delete a checkout and fill the disk anew.
 */
export async function markIfDiskIsFull(error: unknown): Promise<void> {
  if (!(error instanceof GitError) || isDiskFull(error)) return;
  const { folder, message } = error;
  const isFull = (): boolean => folder !== undefined && existsSync(folder) && freeBytes(folder) < NEARLY_NONE;
  if (folder === undefined || !(isFull() || SAYS_SO.test(message))) return;
  Object.assign(error, { errno: -constants.errno.ENOSPC });
  await whenThereIsSpace(() => {
    if (isFull()) throw error;
  });
}
