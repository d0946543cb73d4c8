import { join } from 'node:path';
import { type Permission, subjectOf, type Verdict } from '../../protocol/permissions';
import { digest } from '../../storage/digest';
import { readJson, writeDurably } from '../../storage/files';

/** What people have allowed or refused one run. It is a folder, so that a proxy needs no worker to read it. */
export class Verdicts {
  constructor(readonly folder: string) {}

  read(permission: Permission): Verdict | undefined {
    return readJson<Verdict>(this.fileOf(permission));
  }

  write(permission: Permission, verdict: Verdict): Promise<void> {
    return writeDurably(this.fileOf(permission), JSON.stringify(verdict));
  }

  private fileOf(permission: Permission): string {
    return join(this.folder, `${digest(subjectOf(permission), 32)}.json`);
  }
}
