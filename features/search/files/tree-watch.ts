import { readdirSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { Inotify } from './inotify';

/** No event tells of a write through a hard link from elsewhere, so a watch is believed only for so long. */
const TRUSTED_MS = 60_000;
/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. On others, another machine may write with no event. */
const LOCAL_TYPES = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];

/** On Linux, tells a process that searches again and again which files to look at. */
export class TreeWatch {
  private inotify?: Inotify;
  private startedAt = 0;
  private calls = 0;
  private canWatch = process.platform === 'linux';

  constructor(
    private readonly root: string,
    private readonly skipped: string[],
  ) {}

  /** Those that have changed since the last call, from the root. Nothing if any may have. */
  changedFiles(): Set<string> | undefined {
    const isTrusted = Date.now() - this.startedAt < TRUSTED_MS;
    const changed = isTrusted ? this.inotify?.changedFiles() : undefined;
    if (changed) return changed;
    const wasWatching = this.inotify !== undefined;
    this.close();
    // A command searches only once. Nor is it worth watching anew for each search while folders keep changing.
    if (wasWatching) this.calls = 0;
    if (this.calls++ > 0 && this.canWatch) this.start();
    return undefined;
  }

  close(): void {
    this.inotify?.close();
    this.inotify = undefined;
  }

  private start(): void {
    this.startedAt = Date.now();
    try {
      this.inotify = Inotify.open();
      this.canWatch = this.inotify !== undefined && this.watchAll(this.inotify);
      if (!this.canWatch) this.close();
    } catch {
      // A folder has just vanished, or cannot be read.
      this.close();
    }
  }

  private watchAll(inotify: Inotify): boolean {
    const prefixes = [''];
    for (const prefix of prefixes) {
      const folder = join(this.root, prefix);
      if (!LOCAL_TYPES.includes(statfsSync(folder).type)) return false;
      // The watch comes first, so a folder that is made meanwhile is either listed or told of.
      if (!inotify.watch(folder, prefix)) return false;
      for (const entry of readdirSync(folder, { withFileTypes: true }))
        if (entry.isDirectory() && !this.skipped.includes(entry.name))
          prefixes.push(`${prefix}${entry.name}/`);
    }
    return true;
  }
}
