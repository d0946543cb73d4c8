// Replaces each file with several names, in the folders that it is given, by a copy. It runs in a sandbox.
import { constants, copyFileSync, lstatSync, readdirSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';

/** An install is at work there, or the sandbox keeps commands from writing there. */
const HARMLESS = ['ENOENT', 'EROFS', 'EBUSY', 'EACCES', 'EPERM'];

function separate(path: string): void {
  try {
    const stats = lstatSync(path);
    if (stats.isDirectory()) for (const name of readdirSync(path)) separate(join(path, name));
    if (!stats.isFile() || stats.nlink === 1) return;
    const copy = `${path}.tenuto-copy`;
    copyFileSync(path, copy, constants.COPYFILE_FICLONE);
    utimesSync(copy, stats.atime, stats.mtime);
    renameSync(copy, path);
  } catch (error) {
    if (!HARMLESS.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

process.argv.slice(2).forEach(separate);
