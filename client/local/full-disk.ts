import { UsageError } from '../../project/errors';
import { NO_FEATURES } from '../../project/features';
import { Workspace } from '../../project/workspace';
import { fullDisk, isDiskFull, isFull } from '../../storage/disk-space';

/** What to say in place of an error that a full disk caused. The server's own errors do not name it. */
export function fullDiskBehind(error: unknown): string | undefined {
  const home = homePath();
  if (home && !(error instanceof UsageError) && isFull(home))
    return `${fullDisk(home)}. Open runs wait, and go on once there is room`;
  return isDiskFull(error) ? `the disk is full (${(error as Error).message})` : undefined;
}

function homePath(): string | undefined {
  try {
    return new Workspace({}, NO_FEATURES).homePath;
  } catch {
    // The error at hand may be about just that.
    return undefined;
  }
}
