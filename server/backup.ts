import { createHash } from 'node:crypto';
import { constants, createReadStream, existsSync } from 'node:fs';
import { copyFile, mkdir, open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { DATABASE } from './temporal-command';
import { VERSION_FILE } from './versions';

/** The latest writes of a server that was killed are only in SQLite's log. */
const FILES = [DATABASE, `${DATABASE}-wal`, VERSION_FILE];

/**
 * Copies the database of a server that is not running into a new folder, which appears whole or not at all. An earlier
 * copy there is moved aside, unless it is the same.
 */
export async function copyDatabase(from: string, to: string): Promise<void> {
  const draft = `${to}.draft`;
  try {
    await rm(draft, { recursive: true, force: true });
    await mkdir(draft, { recursive: true, mode: 0o700 });
    for (const name of FILES.filter((one) => existsSync(join(from, one)))) {
      await copyFile(join(from, name), join(draft, name), constants.COPYFILE_FICLONE);
      const copy = await open(join(draft, name), 'r+');
      await copy.sync().finally(() => copy.close());
    }
    if (existsSync(to)) {
      if ((await digestOf(to)) === (await digestOf(draft))) return;
      let number = 1;
      while (existsSync(`${to}.earlier-${number}`)) number++;
      await rename(to, `${to}.earlier-${number}`);
    }
    await rename(draft, to);
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function digestOf(folder: string): Promise<string> {
  const hash = createHash('sha256');
  for (const name of FILES.filter((one) => existsSync(join(folder, one))))
    for await (const chunk of createReadStream(join(folder, name))) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
