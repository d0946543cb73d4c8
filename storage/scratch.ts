import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn } from './files';

const KEEP_MS = 7 * 24 * 60 * 60_000;
const CLOSED = '.closed';
const PROGRAMS = '.programs';

/** A run's folder for what its agents need only for a while. It is all that they see of the home. */
export class Scratch {
  readonly temp: string;
  readonly cache: string;
  /** What Tenuto leaves for agents. They cannot change it, so it is safe to write here. */
  readonly provided: string;
  /** What agent programs keep for the run. It lies beside the folder, since each may see only its own part. */
  readonly programs: string;

  constructor(readonly path: string) {
    this.temp = join(path, '.tmp');
    this.cache = join(path, '.cache');
    this.provided = join(path, '.provided');
    this.programs = `${path}${PROGRAMS}`;
  }

  create(): this {
    for (const folder of [this.provided, this.temp]) mkdirSync(folder, { recursive: true });
    rmSync(`${this.path}${CLOSED}`, { force: true });
    return this;
  }

  /** The agents' own files stay for a week, for `logs`. */
  async close(): Promise<void> {
    if (namesIn(this.path).length === 0) return;
    writeFileSync(`${this.path}${CLOSED}`, '');
    await Promise.all([this.temp, this.cache].map(discard));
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

/** A folder that an agent made read-only must not fail a run. */
function discard(path: string): Promise<boolean> {
  return rm(path, { recursive: true, force: true }).then(
    () => true,
    () => false,
  );
}
