import { closeSync, readFileSync, readSync } from 'node:fs';
import { libcFunction } from '../../../storage/libc';

const NONBLOCK_CLOEXEC = 0x80800;
/** A file is written, closed, changed, made, moved or removed, or the folder itself is. No link is followed. */
const CHANGES = 0xfce | 0x3000000;
const IS_FOLDER = 0x40000000;
/** An event has a watch, a mask, a cookie and the length of its name. */
const HEADER_BYTES = 16;

const init = libcFunction('int inotify_init1(int)');
const addWatch = libcFunction('int inotify_add_watch(int, const char *, unsigned int)');

/** How many more watches this process takes. The user's editor draws on the same supply. */
let watchesLeft = Math.min(20_000, Number(readFileSync('/proc/sys/fs/inotify/max_user_watches', 'utf8')) / 4);

/** Linux's own queue of changes. Unlike `fs.watch`, it has each change once that is made, and says if it lost any. */
export class Inotify {
  private readonly folders = new Map<number, string>();
  private readonly buffer = Buffer.alloc(64 * 1024);

  private constructor(private readonly fd: number) {}

  /** Nothing if this user has as many as Linux allows. */
  static open(): Inotify | undefined {
    const fd = init(NONBLOCK_CLOEXEC) as number;
    return fd < 0 ? undefined : new Inotify(fd);
  }

  /** The names of the folder's files will start with `prefix`. False if it cannot be watched. */
  watch(folder: string, prefix: string): boolean {
    const watch = watchesLeft >= 1 ? (addWatch(this.fd, folder, CHANGES) as number) : -1;
    if (watch < 0 || this.folders.has(watch)) return false;
    this.folders.set(watch, prefix);
    watchesLeft--;
    return true;
  }

  /** The files that have changed since the last call. Nothing if a folder has, or if that is not known. */
  changedFiles(): Set<string> | undefined {
    const { buffer } = this;
    const files = new Set<string>();
    for (let length; (length = this.read()) > 0;) {
      for (let at = 0; at < length;) {
        const [prefix, mask] = [this.folders.get(buffer.readInt32LE(at)), buffer.readUInt32LE(at + 4)];
        const end = at + HEADER_BYTES + buffer.readUInt32LE(at + 12);
        const [name] = buffer.toString('utf8', at + HEADER_BYTES, end).split('\0');
        if (prefix === undefined || !name || mask & IS_FOLDER) return undefined;
        files.add(prefix + name);
        at = end;
      }
    }
    return files;
  }

  close(): void {
    watchesLeft += this.folders.size;
    closeSync(this.fd);
  }

  private read(): number {
    try {
      return readSync(this.fd, this.buffer);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return 0;
      throw error;
    }
  }
}
