import { constants } from 'node:fs';
import { lstat, readdir, readlink } from 'node:fs/promises';

/** Which of these real paths a process of this user has open for writing. Only Linux tells. */
export async function beingWritten(paths: Set<string>): Promise<Set<string>> {
  const written = new Set<string>();
  for (const pid of (await readdir('/proc').catch(() => [])).filter((name) => /^\d+$/.test(name))) {
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
    const looks = descriptors.map(async (fd) => {
      const link = `/proc/${pid}/fd/${fd}`;
      const path = await readlink(link);
      // The link's own permissions show how the file was opened.
      if (paths.has(path) && (await lstat(link)).mode & constants.S_IWUSR) written.add(path);
    });
    await Promise.allSettled(looks);
  }
  return written;
}
