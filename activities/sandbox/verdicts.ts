import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Permission, subjectOf, type Verdict } from '../../protocol/permissions';
import { digest } from '../../storage/digest';
import { namesIn, readJson, writeDurably } from '../../storage/files';

const POLL_MS = 100;

/** What people have allowed or refused one run. It is a folder, so that a proxy needs no worker to read it. */
export class Verdicts {
  constructor(readonly folder: string) {}

  read(permission: Permission): Verdict | undefined {
    return readJson<Verdict>(this.fileOf(permission));
  }

  write(permission: Permission, verdict: Verdict): Promise<void> {
    return writeDurably(this.fileOf(permission), JSON.stringify(verdict));
  }

  /**
   * Waits up to `ms` for an answer. Once a wait has been in vain, `mark` notes that, and later ones with that mark end
   * at once, until a person answers anything.
   */
  async waitFor(permission: Permission, ms: number, mark: string, signal?: AbortSignal): Promise<void> {
    const answers = (): number => namesIn(this.folder).filter((name) => name.endsWith('.json')).length;
    if (readJson<number>(mark) === answers()) return;
    for (
      const deadline = Date.now() + ms;
      !this.read(permission);
      await sleep(POLL_MS, undefined, { signal })
    )
      // Without the mark, the next wait is only longer.
      if (Date.now() >= deadline) return writeDurably(mark, String(answers())).catch(() => undefined);
  }

  private fileOf(permission: Permission): string {
    return join(this.folder, `${digest(subjectOf(permission), 32)}.json`);
  }
}
