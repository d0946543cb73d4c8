import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { chmod, lstat, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from './digest';
import { namesIn, writeDurably } from './files';

const KEEP_MS = 7 * 24 * 60 * 60_000;
const CLOSED = '.closed';
const PROGRAMS = '.programs';

/** A run's folder for what its agents need only for a while. It is all that they see of the home. */
export class Scratch {
  readonly temp: string;
  /** Package managers' caches. Each folder in it is opened to the commands that may use it. */
  readonly cache: string;
  /** What Tenuto leaves for agents. They cannot change it, so it is safe to write here. */
  readonly provided: string;
  /** What agent programs keep for the run. It lies beside the folder, since each may see only its own part. */
  readonly programs: string;

  constructor(readonly path: string) {
    this.temp = join(path, '.tmp');
    this.provided = join(path, '.provided');
    this.cache = join(this.provided, 'cache');
    this.programs = `${path}${PROGRAMS}`;
  }

  create(): this {
    for (const folder of [this.provided, this.temp]) mkdirSync(folder, { recursive: true });
    rmSync(`${this.path}${CLOSED}`, { force: true });
    return this;
  }

  /** The path of a file with this text, which agents can read. */
  async provide(name: string, text: string): Promise<string> {
    const path = join(this.provided, `${name}-${digest(text, 12)}`);
    if (!existsSync(path)) await writeDurably(path, text);
    return path;
  }

  /** The agents' own files stay for a week, for `logs`. */
  async close(): Promise<void> {
    if (namesIn(this.path).length === 0) return;
    writeFileSync(`${this.path}${CLOSED}`, '');
    await Promise.all([this.temp, this.cache].map(discard));
  }

  /** Makes a folder that `removeExpired` takes a week after the last such call. */
  static keepAWhile(path: string): string {
    mkdirSync(path, { recursive: true });
    writeFileSync(`${path}${CLOSED}`, '');
    return path;
  }

  static async removeExpired(folder: string): Promise<void> {
    for (const name of namesIn(folder).filter((one) => one.endsWith(CLOSED))) {
      const mark = join(folder, name);
      const closedAt = statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (Date.now() - closedAt <= KEEP_MS) continue;
      const { path, programs } = new Scratch(mark.slice(0, -CLOSED.length));
      if ((await discard(programs)) && (await discard(path))) await discard(mark);
    }
  }
}

/** A folder that cannot be removed must not fail a run. */
export function discard(path: string): Promise<boolean> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true });
  return remove()
    .catch(() => unlock(path).then(remove))
    .then(
      () => true,
      () => false,
    );
}

/** Go makes the folders of its cache read-only. No link is followed. */
async function unlock(folder: string): Promise<void> {
  if (!(await lstat(folder)).isDirectory()) return;
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    // The removal that failed may still be at work on other folders.
    if (entry.isDirectory()) await unlock(join(folder, entry.name)).catch(() => undefined);
  }
}
