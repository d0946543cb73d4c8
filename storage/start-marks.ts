import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { namesIn } from './files';

const KEEP_MS = 90 * 24 * 60 * 60_000;

/** What each run has begun, noted apart from its spool. Without it, a lost folder would look like a new one. */
export class StartMarks {
  constructor(private readonly folder: string) {}

  has(name: string): boolean {
    return existsSync(this.pathOf(name));
  }

  add(name: string): void {
    const path = this.pathOf(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '');
  }

  /** Those of runs that have long been quiet, and whose spools are gone. */
  async removeExpired(spools: string): Promise<void> {
    for (const run of namesIn(this.folder)) {
      const path = join(this.folder, run);
      const lastStart = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (Date.now() - lastStart > KEEP_MS && !existsSync(join(spools, run)))
        await rm(path, { recursive: true, force: true });
    }
  }

  private pathOf(name: string): string {
    const [run = '', ...rest] = name.split('/');
    return join(this.folder, run, rest.join('.'));
  }
}
